// name: Sparse matrix-vector (CSR)
// group: Irregular
// order: 400
// teaches: Each non-zero brings 12 bytes for 2 flops, so the intensity is 1/6 at best. How close
// teaches: it comes depends on where the column indices point: change the indirect pattern.

void spmv(int n, const int *start,
          const int *column,
          const double *value,
          const double x[n], double y[n]) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    int end = start[i + 1];
    for (int k = start[i]; k < end; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

// Before a timed run: gives each row
// k_trips non-zeros.
void setup(int n, int k_trips,
           int *start) {
  for (int i = 0; i <= n; i++)
    start[i] = i * k_trips;
}
