// name: Prefix sum
// group: Irregular
// order: 420
// teaches: Every element needs the one before it, so this loop can use neither SIMD nor a second
// teaches: core. Its ceiling is one addition for each latency of the adder.

void prefix_sum(long n, double *a) {
  for (long i = 1; i < n; i++)
    a[i] += a[i - 1];
}
