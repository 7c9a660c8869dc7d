// name: Copy, pointers may overlap
// group: Pipelines
// order: 720
// teaches: Nothing says that the two pointers do not alias. So on an FPGA each load
// teaches: waits for the store before it.
// sizes: n=100000

kernel void copy(global const float *from,
                 global float *to, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i];
}
