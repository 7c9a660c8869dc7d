// name: Running total
// group: Pipelines
// order: 700
// teaches: One total passes through both loops, so on an FPGA a row cannot start until the one
// teaches: before has drained: a serial region. Short rows pay the most.
// sizes: n=128

kernel void running_total(
    global const int *restrict matrix,
    global const int *restrict bias,
    global int *restrict out, int n) {
  int total = 0;
  for (int row = 0; row < n; row++) {
    for (int col = 0; col < n; col++)
      total += matrix[row * n + col];
    total += bias[row];
  }
  *out = total;
}
