// name: Blocked transpose
// group: Matrices
// order: 250
// teaches: A small tile of each matrix stays in L1 until its lines are used up. The loads and
// teaches: stores are those of the plain transpose; only their order differs.
// sizes: block=32
// after: transpose

#define MIN(a, b) ((a) < (b) ? (a) : (b))

void transpose(int n, int block,
               const double a[n][n],
               double b[n][n]) {
  for (int ii = 0; ii < n; ii += block)
  for (int jj = 0; jj < n; jj += block) {
    int ie = MIN(ii + block, n);
    int je = MIN(jj + block, n);
    for (int i = ii; i < ie; i++)
      for (int j = jj; j < je; j++)
        b[j][i] = a[i][j];
  }
}
