// name: 27-point stencil
// group: Stencils
// order: 360
// teaches: It needs the same three planes as the seven-point stencil and does almost four times
// teaches: the flops. That moves it towards the ridge, and puts the load on L1.

void box(int m, int n,
    const double a[m][n][n],
    double b[m][n][n]) {
  for (int k = 1; k < m - 1; k++)
  for (int j = 1; j < n - 1; j++)
  for (int i = 1; i < n - 1; i++) {
    double faces =
        a[k-1][j][i] + a[k][j-1][i]
      + a[k][j][i-1] + a[k][j][i+1]
      + a[k][j+1][i] + a[k+1][j][i];
    double edges =
        a[k-1][j-1][i] + a[k-1][j][i-1]
      + a[k-1][j][i+1] + a[k-1][j+1][i]
      + a[k][j-1][i-1] + a[k][j-1][i+1]
      + a[k][j+1][i-1] + a[k][j+1][i+1]
      + a[k+1][j-1][i] + a[k+1][j][i-1]
      + a[k+1][j][i+1] + a[k+1][j+1][i];
    double corners =
        a[k-1][j-1][i-1] + a[k-1][j-1][i+1]
      + a[k-1][j+1][i-1] + a[k-1][j+1][i+1]
      + a[k+1][j-1][i-1] + a[k+1][j-1][i+1]
      + a[k+1][j+1][i-1] + a[k+1][j+1][i+1];
    b[k][j][i] = 0.32 * a[k][j][i]
      + 0.05 * faces + 0.025 * edges
      + 0.01 * corners;
  }
}
