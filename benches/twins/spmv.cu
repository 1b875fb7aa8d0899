#include "common.cuh"

KERNEL spmv(float* __restrict__ y, const int* __restrict__ ptr, const int* __restrict__ col,
            const float* __restrict__ val, const float* __restrict__ x, int rows) {
    int id = global_id();
    if (id >= rows) return;
    float sum = 0;
    for (int i = ptr[id]; i < ptr[id + 1]; i++) sum += val[i] * x[col[i]];
    y[id] = sum;
}
