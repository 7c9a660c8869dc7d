// name: STREAM add
// group: Streams
// order: 120
// teaches: Two streams are read and one is written for a single flop. Few loops stand further to
// teaches: the left of the ridge.

void add(long n, double *a,
         const double *b,
         const double *c) {
  for (long i = 0; i < n; i++)
    a[i] = b[i] + c[i];
}
