// name: Horner polynomial
// group: Compute
// order: 510
// teaches: The degree sets the flops and leaves the DRAM bytes alone. Slide it to move the kernel
// teaches: up the slope, over the ridge and along the roof.
// sizes: degree=16

void horner(long n, int degree,
            const double *c,
            const double *x, double *y) {
  for (long i = 0; i < n; i++) {
    double p = c[degree];
    for (int k = degree - 1; k >= 0; k--)
      p = p * x[i] + c[k];
    y[i] = p;
  }
}
