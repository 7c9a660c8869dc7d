// name: N-body forces
// group: Compute
// order: 520
// teaches: Every body acts on every other, so the flops grow as n squared and the data as n. The
// teaches: square root and the division count as one flop each but keep it well below the peak.
// sizes: n=20000

#include <math.h>

void forces(int n, const float p[4][n],
            float a[3][n]) {
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      float dx = p[0][j] - p[0][i];
      float dy = p[1][j] - p[1][i];
      float dz = p[2][j] - p[2][i];
      float r2 = dx*dx + dy*dy + dz*dz
        + 1e-6f;
      float s = p[3][j] / (r2 * sqrtf(r2));
      ax += s * dx;
      ay += s * dy;
      az += s * dz;
    }
    a[0][i] = ax;
    a[1][i] = ay;
    a[2][i] = az;
  }
}
