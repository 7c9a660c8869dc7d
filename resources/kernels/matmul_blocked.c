// name: Blocked matrix product
// group: Matrices
// order: 230
// teaches: Each block is used many times while it sits in a cache, so the intensity grows with
// teaches: the block size. It belongs to the code and the machine, not to the algorithm.
// sizes: n=2000 block=50
// after: matmul_naive

#define MIN(a, b) ((a) < (b) ? (a) : (b))

void matmul(int n, int block,
            const double a[n][n],
            const double b[n][n],
            double c[n][n]) {
  for (int ii = 0; ii < n; ii += block)
  for (int jj = 0; jj < n; jj += block)
  for (int kk = 0; kk < n; kk += block) {
    int ie = MIN(ii + block, n);
    int je = MIN(jj + block, n);
    int ke = MIN(kk + block, n);
    for (int i = ii; i < ie; i++)
      for (int k = kk; k < ke; k++)
        for (int j = jj; j < je; j++)
          c[i][j] += a[i][k] * b[k][j];
  }
}
