// name: Vector triad
// group: Streams
// order: 140
// teaches: Four streams feed two flops: 16 bytes a flop as written. Write-allocate makes that 20,
// teaches: which you can switch off to compare.

void vector_triad(long n, double *a,
                  const double *b,
                  const double *c,
                  const double *d) {
  for (long i = 0; i < n; i++)
    a[i] = b[i] + c[i] * d[i];
}
