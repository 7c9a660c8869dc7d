// name: Mirror in place
// group: Pipelines
// order: 710
// teaches: The load and the store move in opposite directions. So an FPGA schedule assumes that
// teaches: each load needs the store just before it, and waits for global memory twice.

#define LENGTH 128

kernel void mirror(
    global int *restrict cells) {
  for (int k = 0; k < LENGTH; k++)
    cells[LENGTH - k] = cells[k];
}
