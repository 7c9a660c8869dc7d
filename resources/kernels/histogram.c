// name: Histogram
// group: Irregular
// order: 410
// teaches: There are no flops, and the updated counter is data-dependent. A few bins stay in
// teaches: L1; with millions of them and a random pattern, each update moves a whole line.
// sizes: bins=256

void histogram(long n, int bins,
               const int *bin,
               int count[bins]) {
  for (long i = 0; i < n; i++)
    count[bin[i]] += 1;
}
