#include "common.cuh"

KERNEL fft(int h, int span, const float2* __restrict__ src, float2* __restrict__ dst) {
    int id = global_id();
    if (id >= h) return;
    int pos = id & (span - 1);
    float2 u = src[id], b = src[id + h];
    float s, c;
    sincosf(-3.14159265f * pos / span, &s, &c);
    float2 v = {b.x * c - b.y * s, b.x * s + b.y * c};
    int o = (id - pos) * 2 + pos;
    dst[o] = {u.x + v.x, u.y + v.y};
    dst[o + span] = {u.x - v.x, u.y - v.y};
}
