// name: Five-point stencil
// group: Stencils
// order: 300
// teaches: Each point takes 5 flops and reads 20 bytes: 0.25 flop/byte, counting loads only.
// teaches: While three rows stay in a cache, four of the five reads never reach DRAM.
// sizes: rows=4000 cols=6000

void temperature_step(int rows, int cols,
    const float now[rows][cols],
    float next[rows][cols]) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < cols - 1; j++)
      next[i][j] = 0.25f * (now[i][j]
        + now[i-1][j] + now[i+1][j]
        + now[i][j-1] + now[i][j+1]);
}
