// name: STREAM triad
// group: Streams
// order: 130
// teaches: This is the usual benchmark for memory bandwidth. It does twice the flops of the add
// teaches: on the same bytes, so its GFLOP/s double and its time does not change.

void triad(long n, double s, double *a,
           const double *b,
           const double *c) {
  for (long i = 0; i < n; i++)
    a[i] = b[i] + s * c[i];
}
