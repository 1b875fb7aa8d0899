#include <cuda_fp16.h>

#include "common.cuh"

constexpr int PAGE = 16, WARPS = 4;

// A row of 64 halves is one `half2` for each lane.
KERNEL __launch_bounds__(32 * WARPS)
    paged(int heads, int kvh, int pages, int maxp, const int* __restrict__ lens,
          const int* __restrict__ table, const half2* __restrict__ q, const half2* __restrict__ kc,
          const half2* __restrict__ vc, half* __restrict__ o, int seqs) {
    __shared__ float part[WARPS][64], peaks[WARPS], sums[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int qrow = blockIdx.y * heads + blockIdx.x, kvhead = blockIdx.x / (heads / kvh);
    float2 query = __half22float2(q[qrow * 32 + lane]);
    float m = -1e30f, l = 0, a0 = 0, a1 = 0;
    int n = lens[blockIdx.y];
#pragma unroll 1
    for (unsigned t = warp; t < n; t += WARPS) {
        size_t row = ((size_t)table[blockIdx.y * maxp + t / PAGE] * PAGE + t % PAGE) * kvh + kvhead;
        float2 k = __half22float2(kc[row * 32 + lane]);
        float s = warp_sum(k.x * query.x + k.y * query.y) * 0.125f;
        float m2 = fmaxf(m, s), fade = __expf(m - m2), w = __expf(s - m2);
        float2 v = __half22float2(vc[row * 32 + lane]);
        a0 = a0 * fade + v.x * w;
        a1 = a1 * fade + v.y * w;
        l = l * fade + w;
        m = m2;
    }
    if (lane == 0) peaks[warp] = m;
    __syncthreads();
    float fade = __expf(m - fmaxf(fmaxf(peaks[0], peaks[1]), fmaxf(peaks[2], peaks[3])));
    if (lane == 0) sums[warp] = l * fade;
    __syncthreads();
    float share = fade / (sums[0] + sums[1] + sums[2] + sums[3]);
    part[warp][2 * lane] = a0 * share;
    part[warp][2 * lane + 1] = a1 * share;
    __syncthreads();
    int d = threadIdx.x;
    if (d < 64) o[qrow * 64 + d] = __float2half(part[0][d] + part[1][d] + part[2][d] + part[3][d]);
}
