// name: Mirror in a local copy
// group: Pipelines
// order: 711
// teaches: The dependence is still there, but its cycle now passes through on-chip memory.
// teaches: That takes a few cycles where global memory takes hundreds.
// after: mirror

#define LENGTH 128

kernel void mirror(
    global int *restrict cells) {
  local int near[LENGTH + 1];
  for (int k = 0; k <= LENGTH; k++)
    near[k] = cells[k];
  for (int k = 0; k < LENGTH; k++)
    near[LENGTH - k] = near[k];
  for (int k = 0; k <= LENGTH; k++)
    cells[k] = near[k];
}
