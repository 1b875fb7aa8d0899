// Causal flash attention. The harness defines SIZE, QUERIES, WARP_QUERIES and KEYS as it does for
// the Forth kernel.
#include "tiles.cuh"

constexpr unsigned THREADS = 32 * QUERIES / WARP_QUERIES;
constexpr int LANE_ROWS = WARP_QUERIES / 8;

using Queries = Tile<QUERIES, SIZE>;
using Keys = Tile<KEYS, SIZE>;
using Scores = float[WARP_QUERIES / 16][KEYS / 8][4];
using Output = float[WARP_QUERIES / 16][SIZE / 8][4];

// Combines a value across the four lanes that share a row.
template <typename Combine>
__device__ inline float across_row(float value, Combine combine) {
    value = combine(value, __shfl_xor_sync(0xffffffff, value, 1));
    return combine(value, __shfl_xor_sync(0xffffffff, value, 2));
}

template <typename Sums>
__device__ inline void scale_rows(Sums& sums, const float* factors) {
    each_pair(sums, [&](float* pair, int row, int) {
        pair[0] *= factors[row / 8];
        pair[1] *= factors[row / 8];
    });
}

// Turns a step's scores into weights, and rescales the output so far to match.
__device__ inline void weigh(Scores& scores, Output& output, float* peaks, float* totals) {
    const float slope = 1.44269504f / sqrtf(SIZE);
    float fading[LANE_ROWS];
#pragma unroll
    for (int n = 0; n < LANE_ROWS; n++) fading[n] = peaks[n];
    each_pair(scores, [&](float* pair, int row, int) {
        peaks[row / 8] = fmaxf(peaks[row / 8], fmaxf(pair[0], pair[1]));
    });
#pragma unroll
    for (int n = 0; n < LANE_ROWS; n++) {
        peaks[n] = across_row(peaks[n], [](float a, float b) { return fmaxf(a, b); });
        fading[n] = exp2f((fading[n] - peaks[n]) * slope);
        totals[n] *= fading[n];
    }
    each_pair(scores, [&](float* pair, int row, int) {
        pair[0] = exp2f((pair[0] - peaks[row / 8]) * slope);
        pair[1] = exp2f((pair[1] - peaks[row / 8]) * slope);
        totals[row / 8] += pair[0] + pair[1];
    });
    scale_rows(output, fading);
}

KERNEL __launch_bounds__(THREADS)
attention(int heads, int n, const half* __restrict__ q, const half* __restrict__ k,
          const half* __restrict__ v, half* __restrict__ o) {
    constexpr unsigned STAGE_BYTES = 2 * Keys::BYTES;
    const unsigned lane = threadIdx.x % 32, queries = dynamic_shared();
    const unsigned stages = queries + Queries::BYTES;
    // Later queries have more keys to go through, so they start first.
    const int top = (gridDim.y - 1 - blockIdx.y) * QUERIES, head = blockIdx.x * n * SIZE;
    const int warp_top = threadIdx.x / 32 * WARP_QUERIES;

    const Copier<Queries, THREADS> copy_q;
    const Copier<Keys, THREADS> copy;
    const int mine = head + copy.row * SIZE + copy.col;
    copy_q.start(queries, q + (mine + top * SIZE), SIZE, n - top - copy.row, true);
    auto fetch = [&](int first, unsigned stage) {
        int start = mine + first * SIZE, rows_left = n - first - copy.row;
        copy.start(stage, k + start, SIZE, rows_left, true);
        copy.start(stage + Keys::BYTES, v + start, SIZE, rows_left, true);
        commit_copies();
    };

    const unsigned mine_q = Queries::offset(warp_top + lane % 16, lane / 16 * 8);
    const unsigned mine_k = Keys::offset(lane % 8 + lane / 16 * 8, lane & 8);
    const unsigned mine_v = Keys::offset(lane % 16, lane / 16 * 8);
    Output output = {};
    float peaks[LANE_ROWS], totals[LANE_ROWS] = {};
#pragma unroll
    for (int i = 0; i < LANE_ROWS; i++) peaks[i] = -INFINITY;

    fetch(0, stages);
    unsigned turn = 0;
#pragma unroll 1
    for (int first = 0; first < min(top + QUERIES, n); first += KEYS) {
        const unsigned keys = stages + turn, values = keys + Keys::BYTES;
        turn ^= STAGE_BYTES;
        wait_for_copies<0>();
        __syncthreads();
        fetch(first + KEYS, stages + turn);

        Scores scores = {};
        add_product<half, SIZE>(
            scores,
            [&](auto& x, int row, int col) {
                load_fragments(x, queries + Queries::moved(mine_q, row, col));
            },
            [&](auto& x, int col, int key) {
                load_fragments(x, keys + Keys::moved(mine_k, key, col));
            });
        if (int lead = top + warp_top - first; lead < KEYS) {
            lead += (int)(lane / 4) - (int)(lane % 4 * 2);
            each_pair(scores, [&](float* pair, int row, int col) {
                if (col - row > lead) pair[0] = -INFINITY;
                if (col + 1 - row > lead) pair[1] = -INFINITY;
            });
        }
        weigh(scores, output, peaks, totals);
        add_product<half, KEYS>(
            output,
            [&](auto& x, int row, int key) {
#pragma unroll
                for (int i = 0; i < 4; i++) {
                    const float* pair = &scores[row / 16][key / 8 + i / 2][i % 2 * 2];
                    x[i] = Ops<half>::pack(pair[0], pair[1]);
                }
            },
            [&](auto& x, int key, int col) {
                load_fragments_transposed(x, values + Keys::moved(mine_v, key, col));
            });
    }
    wait_for_copies<0>();

#pragma unroll
    for (int i = 0; i < LANE_ROWS; i++) {
        totals[i] = 1.0f / across_row(totals[i], [](float a, float b) { return a + b; });
    }
    scale_rows(output, totals);
    store_sums(output, o + head, n, SIZE, top + warp_top, 0);
}
