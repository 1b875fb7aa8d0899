#include "common.cuh"

KERNEL distance(int n, int axes, const float* __restrict__ points,
                const float* __restrict__ centre, float* __restrict__ out) {
    int id = global_id();
    if (id >= n) return;
    float sum = 0;
    for (int i = 0; i < axes; i++) {
        float apart = points[i * n + id] - centre[i];
        sum += apart * apart;
    }
    out[id] = sum;
}

KERNEL argmax(int cols, int rows, const int* __restrict__ x, int* __restrict__ out) {
    int id = global_id();
    if (id >= cols) return;
    int best = INT_MIN, row = 0;
    for (int i = 0; i < rows; i++) {
        int value = x[i * cols + id];
        if (value > best) best = value, row = i;
    }
    out[id] = row;
}

KERNEL horner(const float* __restrict__ x, const float* __restrict__ c, float* __restrict__ out,
              int n, int terms) {
    int id = global_id();
    if (id >= n) return;
    float sum = 0;
    for (int i = terms - 1; i >= 0; i--) sum = sum * x[id] + c[i];
    out[id] = sum;
}
