// name: Five-point stencil, blocked
// group: Stencils
// order: 330
// teaches: Sweeping the grid in strips makes the rows short again, whatever cols is. Choose the
// teaches: block so that four of its rows fit the cache you aim at.
// sizes: rows=4000 cols=6000 block=500
// after: five_point_double

#define MIN(a, b) ((a) < (b) ? (a) : (b))

void jacobi(int rows, int cols, int block,
    const double now[rows][cols],
    double next[rows][cols]) {
  for (int s = 1; s < cols-1; s += block) {
    int end = MIN(s + block, cols - 1);
    for (int i = 1; i < rows - 1; i++)
      for (int j = s; j < end; j++)
        next[i][j] = 0.2 * (now[i][j]
          + now[i-1][j] + now[i+1][j]
          + now[i][j-1] + now[i][j+1]);
  }
}
