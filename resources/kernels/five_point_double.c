// name: Five-point stencil, double
// group: Stencils
// order: 320
// teaches: A level that holds three rows and the output row is fed 24 bytes a point, and one that
// teaches: does not is fed 40. Slide cols to find where each layer condition fails.
// sizes: rows=4000 cols=6000

void jacobi(int rows, int cols,
    const double now[rows][cols],
    double next[rows][cols]) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < cols - 1; j++)
      next[i][j] = 0.2 * (now[i][j]
        + now[i-1][j] + now[i+1][j]
        + now[i][j-1] + now[i][j+1]);
}
