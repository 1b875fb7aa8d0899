// The Forth kernels' own algorithms and block shapes. Local memory stands in for shuffles.
// Each takes its scalars, then its inputs, then its output.

#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define IN(type) global const type *restrict
#define OUT(type) global type *restrict
#define TREE(at, lane, width, op) \
    for (int d = width / 2; d > 0; d /= 2) { \
        SYNC; \
        if (lane < d) (at)[lane] = op((at)[lane], (at)[lane + d]); \
    } \
    SYNC
#define ADD(a, b) (a + b)

kernel void saxpy(int n, float a, IN(float) x, OUT(float) y) {
    size_t i = get_global_id(0);  // The grid is exact: a test of n would slow PoCL.
    y[i] += a * x[i];
}

kernel void sum(int n, IN(float4) x, global int *total) {
    local float parts[256];
    int t = get_local_id(0);
    float4 s = 0;
    #pragma unroll
    for (int k = 0; k < 4; k++) s += x[get_group_id(0) * 1024 + k * 256 + t];
    parts[t] = s.x + s.y + s.z + s.w;
    TREE(parts, t, 256, ADD);
    if (t == 0) {
        int old;
        do old = *total;
        while (atomic_cmpxchg(total, old, as_int(as_float(old) + parts[0])) != old);
    }
}

kernel void blocksum(int blocks, IN(float) x, OUT(float) sums) {
    local float parts[256];
    size_t t = get_local_id(0), i = get_group_id(0) * 1024 + t;
    parts[t] = x[i] + x[i + 256] + x[i + 512] + x[i + 768];
    TREE(parts, t, 256, ADD);
    if (t == 0) sums[get_group_id(0)] = parts[0];
}

kernel void softmax(int rows, IN(float4) x, OUT(float4) y) {
    local float peaks[4][32], totals[4][32];
    int t = get_local_id(0), w = get_local_id(1), at = (get_group_id(0) * 4 + w) * 256 + t;
    float4 v[8], m = -INFINITY, s = 0;
    for (int k = 0; k < 8; k++) m = fmax(m, v[k] = x[at + 32 * k]);
    peaks[w][t] = fmax(fmax(m.x, m.y), fmax(m.z, m.w));
    TREE(peaks[w], t, 32, fmax);
    for (int k = 0; k < 8; k++) s += v[k] = exp(v[k] - peaks[w][0]);
    totals[w][t] = s.x + s.y + s.z + s.w;
    TREE(totals[w], t, 32, ADD);
    float scale = 1 / totals[w][0];
    for (int k = 0; k < 8; k++) y[at + 32 * k] = v[k] * scale;
}

kernel void stencil(int w, int h, float rate, IN(float) old, OUT(float) out) {
    int x = get_global_id(0), y = get_global_id(1);
    float c = old[y * w + x];
    float around = old[max(y - 1, 0) * w + x] + old[min(y + 1, h - 1) * w + x]
                 + (old[y * w + max(x - 1, 0)] + old[y * w + min(x + 1, w - 1)]);
    out[y * w + x] = (around - 4 * c) * rate + c;
}

kernel void mandelbrot(int w, int h, int limit, double pitch, OUT(int) steps) {
    int column = get_global_id(0), row = get_global_id(1), n = 0;
    if (column >= w || row >= h) return;
    double cx = column * pitch - 2, cy = row * pitch - 1.5, x = 0, y = 0;
    for (; n < limit && x * x + y * y <= 4; n++) {
        double next = x * x - y * y + cx;
        y = (x + x) * y + cy;
        x = next;
    }
    steps[row * w + column] = n;
}

kernel void nbody(int n, IN(float4) bodies, OUT(float4) pulls) {
    local float4 tile[256];
    int i = get_global_id(0), t = get_local_id(0);
    float4 me = i < n ? bodies[i] : 0;
    float ax = 0, ay = 0, az = 0;
    for (int start = 0; start < n; start += 256) {
        tile[t] = start + t < n ? bodies[start + t] : 0;
        SYNC;
        for (int j = 0; j < 256; j++) {
            float4 b = tile[j];
            float dx = b.x - me.x, dy = b.y - me.y, dz = b.z - me.z;
            float near = rsqrt(0.01f + dx * dx + dy * dy + dz * dz);
            float s = near * near * (near * b.w);
            ax += dx * s; ay += dy * s; az += dz * s;
        }
        SYNC;
    }
    if (i < n) pulls[i] = (float4)(ax, ay, az, 0);
}

kernel void histogram(int n, IN(uint4) data, global uint *counts) {
    local uint bins[256];
    int t = get_local_id(0);
    bins[t] = 0;
    SYNC;
    for (int i = get_global_id(0); i < n / 16; i += get_global_size(0)) {
        uint4 v = data[i];
        for (int s = 0; s < 32; s += 8) {
            atomic_inc(bins + (v.x >> s & 255)); atomic_inc(bins + (v.y >> s & 255));
            atomic_inc(bins + (v.z >> s & 255)); atomic_inc(bins + (v.w >> s & 255));
        }
    }
    SYNC;
    atomic_add(counts + t, bins[t]);
}

// 128 × 128 to a block and 8 × 8 to a thread, with one slab of 8.
kernel void sgemm(int rows, int cols, int inner, IN(float) A, IN(float) B, OUT(float) C) {
    local float as[8][132], bs[8][128];
    int t = get_local_id(0), top = get_group_id(1) * 128, left = get_group_id(0) * 128;
    int down = (t / 64 * 4 + t / 8 % 4) * 4, across = (t / 32 % 2 * 8 + t % 8) * 4;
    float8 c[8];
    for (int r = 0; r < 8; r++) c[r] = 0;
    for (int start = 0; start < inner; start += 8) {
        for (int k = 0; k < 4; k++)
            as[t % 2 * 4 + k][t / 2] = A[(top + t / 2) * inner + start + t % 2 * 4 + k];
        vstore4(vload4(0, B + (start + t / 32) * cols + left + t % 32 * 4), t % 32, bs[t / 32]);
        SYNC;
        #pragma unroll
        for (int k = 0; k < 8; k++) {
            float8 b = (float8)(vload4(0, bs[k] + across), vload4(0, bs[k] + across + 64));
            #pragma unroll
            for (int r = 0; r < 8; r++) c[r] += as[k][down + r / 4 * 64 + r % 4] * b;
        }
        SYNC;
    }
    for (int r = 0; r < 8; r++) {
        global float *to = C + (top + down + r / 4 * 64 + r % 4) * cols + left + across;
        vstore4(c[r].lo, 0, to); vstore4(c[r].hi, 0, to + 64);
    }
}

kernel void matvec(int rows, IN(float4) m, IN(float4) x, OUT(float) y) {
    local float parts[8][32];
    int t = get_local_id(0), w = get_local_id(1), row = get_group_id(0) * 8 + w;
    float4 s = 0;
    #pragma unroll
    for (int k = 0; k < 6; k++) s += m[row * 192 + 32 * k + t] * x[32 * k + t];
    parts[w][t] = s.x + s.y + s.z + s.w;
    TREE(parts[w], t, 32, ADD);
    if (t == 0) y[row] = parts[w][0];
}
