// name: Lattice Boltzmann (D2Q9)
// group: Stencils
// order: 390
// teaches: A cell takes 91 flops, yet the kernel is bound by bandwidth on most
// teaches: machines. No value is used twice, so caches and blocking cannot help a single sweep.

static double relax(double f, double w,
    double speed, double rest) {
  return 0.4 * f + w * (rest
    + speed * (3.0 + 4.5 * speed));
}

void stream_collide(int rows, int cols,
    const double a[9][rows][cols],
    double b[9][rows][cols]) {
  for (int y = 1; y < rows - 1; y++)
  for (int x = 1; x < cols - 1; x++) {
    double f0 = a[0][y][x];
    double f1 = a[1][y][x-1];
    double f2 = a[2][y-1][x];
    double f3 = a[3][y][x+1];
    double f4 = a[4][y+1][x];
    double f5 = a[5][y-1][x-1];
    double f6 = a[6][y-1][x+1];
    double f7 = a[7][y+1][x+1];
    double f8 = a[8][y+1][x-1];
    double rho = f0 + f1 + f2 + f3 + f4
      + f5 + f6 + f7 + f8;
    double u = (f1 - f3 + f5 - f6
      - f7 + f8) / rho;
    double v = (f2 - f4 + f5 + f6
      - f7 - f8) / rho;
    double rest = 1 - 1.5 * (u*u + v*v);
    double w1 = 0.6 / 9 * rho;
    double w2 = 0.25 * w1;
    b[0][y][x] = 0.4 * f0 + 4 * w1 * rest;
    b[1][y][x] = relax(f1, w1, u, rest);
    b[2][y][x] = relax(f2, w1, v, rest);
    b[3][y][x] = relax(f3, w1, -u, rest);
    b[4][y][x] = relax(f4, w1, -v, rest);
    b[5][y][x] = relax(f5, w2,
                       u + v, rest);
    b[6][y][x] = relax(f6, w2,
                       v - u, rest);
    b[7][y][x] = relax(f7, w2,
                       -u - v, rest);
    b[8][y][x] = relax(f8, w2,
                       u - v, rest);
  }
}
