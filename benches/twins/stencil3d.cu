#include "common.cuh"

KERNEL stencil3d(int nx, int ny, int nz, const float* __restrict__ u, float* __restrict__ v) {
    int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y,
        z = blockIdx.z * blockDim.z + threadIdx.z;
    auto at = [&](int x, int y, int z) { return u[(z * ny + y) * nx + x]; };
    if (x >= 1 && x < nx - 1 && y >= 1 && y < ny - 1 && z >= 1 && z < nz - 1)
        v[(z * ny + y) * nx + x] = (at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) +
                                    at(x, y + 1, z) + at(x, y, z - 1) + at(x, y, z + 1)) *
                                       0.1f +
                                   at(x, y, z) * 0.4f;
}
