// name: Seven-point stencil
// group: Stencils
// order: 350
// teaches: In three dimensions full reuse needs whole planes in a cache, not rows. With it the
// teaches: intensity is 0.33, or 0.5 without write-allocate.

void seven_point(int m, int n,
    double c0, double c1,
    const double in[m][n][n],
    double out[m][n][n]) {
  for (int k = 1; k < m - 1; k++)
  for (int j = 1; j < n - 1; j++)
  for (int i = 1; i < n - 1; i++)
    out[k][j][i] = c0 * in[k][j][i] + c1 *
      ( in[k-1][j][i] + in[k+1][j][i]
      + in[k][j-1][i] + in[k][j+1][i]
      + in[k][j][i-1] + in[k][j][i+1]);
}
