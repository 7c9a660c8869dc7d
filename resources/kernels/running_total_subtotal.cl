// name: Running total, with subtotals
// group: Pipelines
// order: 701
// teaches: Each row starts its own subtotal from zero, so nothing that leaves the inner loop comes
// teaches: back into it. The serial region is gone, and the rows overlap.
// sizes: n=128
// after: running_total

kernel void running_total(
    global const int *restrict matrix,
    global const int *restrict bias,
    global int *restrict out, int n) {
  int total = 0;
  for (int row = 0; row < n; row++) {
    int subtotal = 0;
    for (int col = 0; col < n; col++)
      subtotal += matrix[row * n + col];
    total += subtotal + bias[row];
  }
  *out = total;
}
