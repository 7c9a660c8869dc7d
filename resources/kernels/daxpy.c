// name: DAXPY
// group: Streams
// order: 150
// teaches: The loop reads y before it writes it, so write-allocate costs nothing extra.
// teaches: Arithmetic and operational intensity are both 1/12.

void daxpy(long n, double a,
           const double *restrict x,
           double *restrict y) {
  for (long i = 0; i < n; i++)
    y[i] += a * x[i];
}
