// name: Gauss-Seidel sweep
// group: Stencils
// order: 380
// teaches: Updating in place saves the second array and its write-allocate. But each point waits
// teaches: for its left neighbour, so a chain of latencies holds it far below the roof.

void gauss_seidel(int rows, int cols,
    double u[rows][cols]) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < cols - 1; j++)
      u[i][j] = 0.25 *
        ( u[i-1][j] + u[i+1][j]
        + u[i][j-1] + u[i][j+1]);
}
