#include "common.cuh"

KERNEL lbm(int w, int h, float omega, const float* __restrict__ src, float* __restrict__ dst) {
    const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const float WT[9] = {0.44444444f, 0.11111111f, 0.11111111f, 0.11111111f, 0.11111111f,
                         0.02777778f, 0.02777778f, 0.02777778f, 0.02777778f};
    int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    float f[9], rho = 0, ux = 0, uy = 0;
    for (int i = 0; i < 9; i++) {
        f[i] = src[(i * h + (y - CY[i] + h) % h) * w + (x - CX[i] + w) % w];
        rho += f[i];
        ux += f[i] * CX[i];
        uy += f[i] * CY[i];
    }
    ux /= rho;
    uy /= rho;
    float base = 1.0f - (ux * ux + uy * uy) * 1.5f;
    for (int i = 0; i < 9; i++) {
        float cu = (CX[i] * ux + CY[i] * uy) * 3.0f;
        dst[i * h * w + y * w + x] =
            (WT[i] * rho * (base + cu + cu * cu * 0.5f) - f[i]) * omega + f[i];
    }
}
