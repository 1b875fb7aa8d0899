#include "common.cuh"

typedef unsigned long long u64;
typedef unsigned __int128 u128;
__device__ inline u64 mac(u64 acc, u64 x, u64 y, u64& carry) {
    u128 t = (u128)x * y + acc + carry;
    carry = t >> 64;
    return t;
}

KERNEL mont256(int n, const u64* __restrict__ a, const u64* __restrict__ b, u64* __restrict__ r) {
    const u64 P[4] = {0x3c208c16d87cfd47, 0x97816a916871ca8d, 0xb85045b68181585d,
                      0x30644e72e131a029};
    int id = global_id();
    if (id >= n) return;
    u64 t[5] = {}, d[4];
    for (int i = 0; i < 4; i++) {
        u64 bi = b[id * 4 + i], carry = 0;
        for (int j = 0; j < 4; j++) t[j] = mac(t[j], a[id * 4 + j], bi, carry);
        t[4] = carry;
        carry = 0;
        u64 m = t[0] * 0x87d20782e4866389;
        mac(t[0], m, P[0], carry);
        for (int j = 1; j < 4; j++) t[j - 1] = mac(t[j], m, P[j], carry);
        t[3] = t[4] + carry;
    }
    u64 borrow = 0;
    for (int j = 0; j < 4; j++) {
        u64 diff = t[j] - P[j];
        d[j] = diff - borrow;
        borrow = (t[j] < P[j]) | (diff < borrow);
    }
    for (int j = 0; j < 4; j++) r[id * 4 + j] = borrow ? t[j] : d[j];
}
