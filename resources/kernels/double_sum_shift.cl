// name: Sum through a shift register
// group: Pipelines
// order: 731
// teaches: Twelve partial sums are interleaved, so each addition has twelve iterations in which to end.
// teaches: The terms are added in another order, which can change the rounding.
// sizes: n=100000
// after: double_sum

#define STAGES 12

kernel void sum(
    global const double *restrict x,
    global double *restrict out, int n) {
  double part[STAGES + 1];
  #pragma unroll
  for (int s = 0; s < STAGES; s++)
    part[s] = 0;

  for (int i = 0; i < n; i++) {
    part[STAGES] = part[0] + x[i];
    #pragma unroll
    for (int s = 0; s < STAGES; s++)
      part[s] = part[s + 1];
  }

  double total = 0;
  #pragma unroll
  for (int s = 0; s < STAGES; s++)
    total += part[s];
  *out = total;
}
