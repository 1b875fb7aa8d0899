// CUB's side of each case in `src/cases.rs`. With a null `scratch`, each only sets `bytes`.
#include <cub/cub.cuh>

struct Arrays {
    unsigned* keys;
    unsigned* values;
    const unsigned char* flags;
    // Twice as long as the keys. A case that gives a number leaves it in the first element.
    unsigned* spare;
    int n;
    cudaStream_t stream;
};

#define CASE(name) extern "C" int name(void* scratch, size_t& bytes, const Arrays& a)

// Four passes end in the buffers that they started from.
CASE(case_sort) {
    cub::DoubleBuffer<unsigned> keys(a.keys, a.spare);
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, a.n, 0, 32, a.stream);
}

CASE(case_sort_pairs) {
    cub::DoubleBuffer<unsigned> keys(a.keys, a.spare), values(a.values, a.spare + a.n);
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, a.n, 0, 32, a.stream);
}

CASE(case_inclusive_scan) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, a.keys, a.values, a.n, a.stream);
}

CASE(case_sum) { return cub::DeviceReduce::Sum(scratch, bytes, a.keys, a.spare, a.n, a.stream); }

CASE(case_max) { return cub::DeviceReduce::Max(scratch, bytes, a.keys, a.spare, a.n, a.stream); }

CASE(case_arg_max) {
    return cub::DeviceReduce::ArgMax(scratch, bytes, a.keys, a.spare + 1, a.spare, a.n, a.stream);
}

CASE(case_select) {
    return cub::DeviceSelect::Flagged(scratch, bytes, a.keys, a.flags, a.values, a.spare, a.n,
                                      a.stream);
}

CASE(case_histogram) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, a.keys, a.spare, 257, 0ll, 1ll << 32,
                                               a.n, a.stream);
}
