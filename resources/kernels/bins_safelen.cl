// name: Bins, with safelen
// group: Pipelines
// order: 741
// teaches: safelen promises that iterations fewer than 128 apart are independent. That is time enough
// teaches: for a load, an addition and a store.
// sizes: n=100000
// after: bins

#define BINS 128

kernel void bins(
    global const float *restrict x,
    global float *restrict out, int n) {
  local float bin[BINS];
  for (int b = 0; b < BINS; b++)
    bin[b] = 0;
  #pragma ivdep safelen(BINS)
  for (int j = 0; j < n; j++)
    bin[j % BINS] += x[j];
  for (int b = 0; b < BINS; b++)
    out[b] = bin[b];
}
