// name: Nine-point stencil
// group: Stencils
// order: 340
// teaches: The four corners lie in rows that the five-point stencil already holds. They add flops
// teaches: and loads, but no DRAM traffic.

void blur(int rows, int cols,
    const double a[rows][cols],
    double b[rows][cols]) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < cols - 1; j++)
      b[i][j] = 0.25 * a[i][j]
        + 0.125 * (a[i-1][j] + a[i+1][j]
          + a[i][j-1] + a[i][j+1])
        + 0.0625 * (a[i-1][j-1]
          + a[i-1][j+1] + a[i+1][j-1]
          + a[i+1][j+1]);
}
