// name: Naive matrix product
// group: Matrices
// order: 210
// teaches: The inner loop traverses a column of b and takes one element from each cache line.
// teaches: Once b outgrows the caches, it is fetched again for every row of c.
// sizes: n=2000

void matmul(int n, const double a[n][n],
            const double b[n][n],
            double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
