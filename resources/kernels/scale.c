// name: STREAM scale
// group: Streams
// order: 110
// teaches: One multiplication is added to a copy. It takes the same time as the copy,
// teaches: because the core is waiting for memory anyway.

void scale(long n, double s, double *a,
           const double *b) {
  for (long i = 0; i < n; i++)
    a[i] = s * b[i];
}
