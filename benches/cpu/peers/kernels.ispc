// Each kernel as one would write it for a CPU in ISPC: no blocks, tiles or barriers.

// The signature of `Entry` in `src/library.rs`: scalars, two inputs and an output.
#define KERNEL(name, In, first, second, Out, output)                                               \
    export void peer_##name(uniform const double scalars[], uniform const In first[],              \
                            uniform const In second[], uniform Out output[])

KERNEL(saxpy, float, x, unused, float, y) {
    uniform int n = scalars[0];
    uniform float a = scalars[1];
    foreach (i = 0 ... n) y[i] += a * x[i];
}

static inline uniform float total(uniform const float x[], uniform int n) {
    float sum = 0;
    foreach (i = 0 ... n) sum += x[i];
    return reduce_add(sum);
}

KERNEL(sum, float, x, unused, float, sum) { *sum += total(x, scalars[0]); }

KERNEL(blocksum, float, x, unused, float, sums) {
    uniform int blocks = scalars[0];
    for (uniform int b = 0; b < blocks; b++) sums[b] = total(x + b * 1024, 1024);
}

KERNEL(softmax, float, x, unused, float, y) {
    uniform int rows = scalars[0];
    for (uniform int row = 0; row < rows; row++, x += 1024, y += 1024) {
        float peaks = -1e38f, sums = 0;
        foreach (i = 0 ... 1024) peaks = max(peaks, x[i]);
        uniform float peak = reduce_max(peaks);
        foreach (i = 0 ... 1024) {
            float e = exp(x[i] - peak);
            y[i] = e;
            sums += e;
        }
        uniform float scale = 1 / reduce_add(sums);
        foreach (i = 0 ... 1024) y[i] *= scale;
    }
}

#define STEP(x, west, east)                                                                        \
    out[x] = (north[x] + south[x] + (here[west] + here[east]) - 4 * here[x]) * rate + here[x]

KERNEL(stencil, float, here, unused, float, out) {
    uniform int w = scalars[0], h = scalars[1];
    uniform float rate = scalars[2];
    for (uniform int y = 0; y < h; y++, here += w, out += w) {
        uniform const float *uniform north = y > 0 ? here - w : here;
        uniform const float *uniform south = y + 1 < h ? here + w : here;
        STEP(0, 0, 1);
        foreach (x = 1 ... w - 1) STEP(x, x - 1, x + 1);
        STEP(w - 1, w - 2, w - 1);
    }
}

KERNEL(mandelbrot, float, unused, also_unused, int, steps) {
    uniform int w = scalars[0], h = scalars[1], limit = scalars[2];
    uniform double pitch = scalars[3];
    for (uniform int row = 0; row < h; row++) {
        foreach (column = 0 ... w) {
            double cx = column * pitch - 2, cy = row * pitch - 1.5d, x = 0, y = 0;
            int n = 0;
            for (; n < limit; n++) {
                if (x * x + y * y > 4) break;
                unmasked {
                    double next = x * x - y * y + cx;
                    y = (x + x) * y + cy;
                    x = next;
                }
            }
            steps[row * w + column] = n;
        }
    }
}

KERNEL(nbody, float, bodies, unused, float, pulls) {
    uniform int n = scalars[0];
    foreach (i = 0 ... n) {
        float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
        float ax = 0, ay = 0, az = 0;
        for (uniform int j = 0; j < n; j++) {
            float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
            float near = rsqrt(0.01f + dx * dx + dy * dy + dz * dz);
            float strength = near * near * (near * bodies[4 * j + 3]);
            ax += dx * strength;
            ay += dy * strength;
            az += dz * strength;
        }
        pulls[4 * i] = ax;
        pulls[4 * i + 1] = ay;
        pulls[4 * i + 2] = az;
        pulls[4 * i + 3] = 0;
    }
}

KERNEL(histogram, uint8, data, unused, int, counts) {
    uniform int n = scalars[0];
    for (uniform int i = 0; i < n; i++) counts[data[i]]++;
}

// Four rows by one gang of columns stay in registers.
KERNEL(sgemm, float, A, B, float, C) {
    uniform int rows = scalars[0], cols = scalars[1], inner = scalars[2];
    foreach (j = 0 ... cols) {
        for (uniform int i = 0; i < rows; i += 4) {
            float c[4] = {0, 0, 0, 0};
            for (uniform int k = 0; k < inner; k++) {
                float b = B[k * cols + j];
                for (uniform int r = 0; r < 4; r++) c[r] += A[(i + r) * inner + k] * b;
            }
            for (uniform int r = 0; r < 4; r++) C[(i + r) * cols + j] = c[r];
        }
    }
}

KERNEL(matvec, float, m, x, float, y) {
    uniform int rows = scalars[0];
    for (uniform int row = 0; row < rows; row++, m += 768) {
        float sum = 0;
        foreach (i = 0 ... 768) sum += m[i] * x[i];
        y[row] = reduce_add(sum);
    }
}
