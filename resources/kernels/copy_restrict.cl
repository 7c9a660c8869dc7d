// name: Copy, with restrict
// group: Pipelines
// order: 721
// teaches: restrict promises that the pointers never overlap. The assumed dependence goes, and an
// teaches: element is copied in every cycle.
// sizes: n=100000
// after: copy_aliased

kernel void copy(
    global const float *restrict from,
    global float *restrict to, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i];
}
