// name: Reordered matrix product
// group: Matrices
// order: 220
// teaches: Swapping two loops makes the inner one traverse rows, so each cache line is used
// teaches: whole. The flops are the same, and b is still read once for every row of c.
// sizes: n=2000
// after: matmul_naive

void matmul(int n, const double a[n][n],
            const double b[n][n],
            double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}
