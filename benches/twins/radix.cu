#include "common.cuh"

typedef unsigned u32;

KERNEL radix(int shift, u32* __restrict__ dst, const u32* __restrict__ src,
             const u32* __restrict__ offsets, int n) {
    __shared__ u32 counts[8][256];
    int t = threadIdx.x, id = blockIdx.x * 256 + t, lane = t % 32, warp = t / 32;
    for (int i = 0; i < 8; i++) counts[i][t] = 0;
    __syncthreads();
    bool live = id < n;
    u32 key = live ? src[id] : 0, digit = key >> shift & 255, same = __ballot_sync(~0u, live);
    for (int i = 0; i < 8; i++) {
        bool bit = digit >> i & 1;
        u32 b = __ballot_sync(~0u, bit);
        same &= bit ? b : ~b;
    }
    int rank = __popc(same & ((1u << lane) - 1));
    if (live && rank == 0) counts[warp][digit] = __popc(same);
    __syncthreads();
    u32 sum = offsets[t * gridDim.x + blockIdx.x];
    for (int i = 0; i < 8; i++) {
        u32 c = counts[i][t];
        counts[i][t] = sum;
        sum += c;
    }
    __syncthreads();
    if (live) dst[counts[warp][digit] + rank] = key;
}
