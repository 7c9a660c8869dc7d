// name: STREAM copy
// group: Streams
// order: 100
// teaches: A copy does no flops, so only bandwidth can bound it. Each element moves 24 bytes, not
// teaches: 16, because the cache reads a line before it overwrites it.

void copy(long n, double *a,
          const double *b) {
  for (long i = 0; i < n; i++)
    a[i] = b[i];
}
