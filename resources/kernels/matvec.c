// name: Matrix-vector product
// group: Matrices
// order: 200
// teaches: The vector is used again for every row, so it comes from a cache. The matrix is used
// teaches: once, which holds the intensity at 1/4 at any large size.

void matvec(int n, const double a[n][n],
            const double x[n],
            double y[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i][j] * x[j];
}
