// name: Radius-4 wave stencil
// group: Stencils
// order: 370
// teaches: This 25-point star needs nine planes in a cache for full reuse, which only small grids
// teaches: allow. Sweep n to see rows and then planes fall out of each level.

void wave(int m, int n, double c0,
    double c1, double c2,
    double c3, double c4,
    const double speed[m][n][n],
    const double v[m][n][n],
    double u[m][n][n]) {
  for (int k = 4; k < m - 4; k++)
  for (int j = 4; j < n - 4; j++)
  for (int i = 4; i < n - 4; i++) {
    double lap = c0 * v[k][j][i]
      + c1*(v[k][j][i-1] + v[k][j][i+1])
      + c1*(v[k][j-1][i] + v[k][j+1][i])
      + c1*(v[k-1][j][i] + v[k+1][j][i])
      + c2*(v[k][j][i-2] + v[k][j][i+2])
      + c2*(v[k][j-2][i] + v[k][j+2][i])
      + c2*(v[k-2][j][i] + v[k+2][j][i])
      + c3*(v[k][j][i-3] + v[k][j][i+3])
      + c3*(v[k][j-3][i] + v[k][j+3][i])
      + c3*(v[k-3][j][i] + v[k+3][j][i])
      + c4*(v[k][j][i-4] + v[k][j][i+4])
      + c4*(v[k][j-4][i] + v[k][j+4][i])
      + c4*(v[k-4][j][i] + v[k+4][j][i]);
    u[k][j][i] = 2.0 * v[k][j][i]
      - u[k][j][i] + speed[k][j][i] * lap;
  }
}
