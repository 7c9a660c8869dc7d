// name: Sum
// group: Streams
// order: 180
// teaches: One addition for each load leaves the multipliers idle. Allow sums to be reordered and
// teaches: the chain of additions stops being a ceiling.

double sum(long n, const double *x) {
  double total = 0;
  for (long i = 0; i < n; i++)
    total += x[i];
  return total;
}
