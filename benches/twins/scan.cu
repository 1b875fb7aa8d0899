#include "common.cuh"

typedef unsigned u32;
typedef unsigned long long u64;

KERNEL scan(u32* __restrict__ dst, const u32* __restrict__ src, volatile u64* status, u32* ticket,
            int n) {
    __shared__ u32 tile, before, warps[8];
    int tid = threadIdx.x, lane = tid % 32, warp = tid / 32;
    if (tid == 0) tile = atomicAdd(ticket, 1);
    __syncthreads();
    int me = tile, idx = me * 256 + tid;
    u32 total = idx < n ? src[idx] : 0;
    for (int d = 1; d < 32; d *= 2) {
        u32 o = __shfl_up_sync(~0u, total, d);
        if (lane >= d) total += o;
    }
    if (lane == 31) warps[warp] = total;
    __syncthreads();
    for (int w = 0; w < 7; w++)
        if (w < warp) total += warps[w];
    if (tid == 255) {
        status[me] = 1ull << 32 | total;
        u32 sum = 0;
        for (int t = me - 1; t >= 0; t--) {
            u64 s;
            while ((s = status[t]) == 0) {
            }
            sum += (u32)s;
            if (s >> 32 == 2) break;
        }
        status[me] = 2ull << 32 | (sum + total);
        before = sum;
    }
    __syncthreads();
    if (idx < n) dst[idx] = total + before;
}
