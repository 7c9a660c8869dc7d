// name: Three taps, in registers
// group: Pipelines
// order: 751
// teaches: Two of the three cells were read in earlier iterations. Kept in registers, they leave
// teaches: one read for each iteration.
// sizes: n=4096
// after: three_taps

kernel void three_taps(
    local const int *restrict cell,
    global int *restrict y, int n) {
  int older = cell[0];
  int old = cell[1];
  for (int i = 2; i < n; i++) {
    int now = cell[i];
    y[i] = older + old + now;
    older = old;
    old = now;
  }
}
