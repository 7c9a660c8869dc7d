// name: Dot product
// group: Streams
// order: 170
// teaches: The sum stays in a register, so the loop only reads. Each addition waits for the one
// teaches: before, which matters once the vectors fit in a cache.

double dot(long n, const double *x,
           const double *y) {
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}
