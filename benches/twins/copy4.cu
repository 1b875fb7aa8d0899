#include "common.cuh"

KERNEL copy4(int n, const float4* __restrict__ x, float4* __restrict__ y) {
    int id = global_id();
    if (id >= n) return;
    float4 v = x[id];
    y[id] = {v.x, v.y, v.z, v.w * 2.0f};
}
