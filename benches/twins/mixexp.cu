#include "common.cuh"

KERNEL mixexp(float beta, const float* __restrict__ x, double* total, int n) {
    double sum = 0;
    for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) sum += expf(x[i] * beta);
    for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
