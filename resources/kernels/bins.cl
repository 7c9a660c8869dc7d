// name: Bins in turn
// group: Pipelines
// order: 740
// teaches: A bin is updated only every 128 iterations. An FPGA schedule cannot see that in a
// teaches: remainder, and assumes that the very next iteration needs it.
// sizes: n=100000

#define BINS 128

kernel void bins(
    global const float *restrict x,
    global float *restrict out, int n) {
  local float bin[BINS];
  for (int b = 0; b < BINS; b++)
    bin[b] = 0;
  for (int j = 0; j < n; j++)
    bin[j % BINS] += x[j];
  for (int b = 0; b < BINS; b++)
    out[b] = bin[b];
}
