// name: Convolution
// group: Compute
// order: 500
// teaches: Each pixel comes from DRAM once and is used for every weight of the filter. Widen the
// teaches: filter and the kernel crosses the ridge.
// sizes: k=5

void convolve(int rows, int cols, int k,
    const float w[k][k],
    const float in[rows][cols],
    float out[rows][cols]) {
  for (int i = 0; i <= rows - k; i++)
  for (int j = 0; j <= cols - k; j++) {
    float sum = 0;
    for (int y = 0; y < k; y++)
      for (int x = 0; x < k; x++)
        sum += w[y][x] * in[i+y][j+x];
    out[i][j] = sum;
  }
}
