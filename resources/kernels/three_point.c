// name: Three-point stencil
// group: Stencils
// order: 310
// teaches: In one dimension the neighbours share a cache line or two. Reuse never fails, so the
// teaches: traffic is that of a copy at every size.

void smooth(long n, const double *now,
            double *next) {
  for (long i = 1; i < n - 1; i++)
    next[i] = 0.5 * now[i]
      + 0.25 * (now[i-1] + now[i+1]);
}
