// name: Sum of doubles
// group: Pipelines
// order: 730
// teaches: Each addition needs the result of the one before. So the latency of the adder sets the
// teaches: rate, however much bandwidth is left.
// sizes: n=100000

kernel void sum(
    global const double *restrict x,
    global double *restrict out, int n) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += x[i];
  *out = total;
}
