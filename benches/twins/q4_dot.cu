#include <cuda_fp16.h>
#include <stdint.h>

#include "common.cuh"

struct Block {
    half scale;
    uint8_t nibbles[16];
};

// Blocks are aligned to only two bytes.
__device__ inline int word_at(const void* bytes, int index) {
    auto halves = (const uint16_t*)bytes;
    return halves[2 * index] | halves[2 * index + 1] << 16;
}

KERNEL __launch_bounds__(32)
    q4_dot(int rows, int nb, const Block* __restrict__ w, const int* __restrict__ xq,
           const float2* __restrict__ xd, float* __restrict__ y) {
    int part = threadIdx.x & 1;
    float sum = 0;
    w += (size_t)blockIdx.x * nb;
#pragma unroll 1
    for (int b = threadIdx.x >> 1; b < nb; b += 16) {
        int dot = 0;
        for (int i = 0; i < 2; i++) {
            int v = word_at(w[b].nibbles, part * 2 + i);
            dot = __dp4a(v & 0x0f0f0f0f, xq[b * 8 + part * 2 + i], dot);
            dot = __dp4a((v >> 4) & 0x0f0f0f0f, xq[b * 8 + part * 2 + i + 4], dot);
        }
        float2 ds = xd[b];
        sum += __half2float(w[b].scale) * (dot * ds.x - 4 * ds.y);
    }
    sum = warp_sum(sum);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}
