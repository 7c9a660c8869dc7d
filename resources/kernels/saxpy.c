// name: SAXPY
// group: Streams
// order: 160
// teaches: The result goes to a third array, so a store moves its bytes twice. The code shows 12
// teaches: bytes an element and the memory bus carries 16.

void saxpy(long n, float a,
           const float *x,
           const float *y, float *z) {
  for (long i = 0; i < n; i++)
    z[i] = a * x[i] + y[i];
}
