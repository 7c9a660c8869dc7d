// name: Strided sum
// group: Streams
// order: 190
// teaches: Memory moves whole cache lines, however little of each is used. Raise the stride and
// teaches: the operational intensity falls while the arithmetic intensity is unchanged.
// sizes: stride=8

double strided_sum(long n, long stride,
                   const double *x) {
  double total = 0;
  for (long i = 0; i < n; i++)
    total += x[i * stride];
  return total;
}
