// name: Transpose
// group: Matrices
// order: 240
// teaches: One of the two matrices is always accessed by columns. Try n = 4096 beside n =
// teaches: 4000: at a power of two, a column maps to a few cache sets.

void transpose(int n,
               const double a[n][n],
               double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j][i] = a[i][j];
}
