// name: Three taps
// group: Pipelines
// order: 750
// teaches: No iteration needs another. But an on-chip memory has two ports, and three reads do not
// teaches: fit through them in one cycle.
// sizes: n=4096

kernel void three_taps(
    local const int *restrict cell,
    global int *restrict y, int n) {
  for (int i = 2; i < n; i++)
    y[i] = cell[i - 2] + cell[i - 1]
         + cell[i];
}
