\ Tensor cores, and the copies that feed them. Fragments are cells, laid out as in PTX.

\# Tensor cores

\\ Loads an 8 × 8 matrix of 16-bit elements from shared memory, two to a lane, as PTX's `ldmatrix`
\\ does. Lanes 0 to 7 give the rows' addresses; every lane's must be valid and a multiple of 16.
\\ Needs sm_75.
\\ given: block 32
\\ given: shared A u16[32,8]
\\ example: 8 0 DO  LANE-ID 8 * I +  A LANE-ID I AT!  LOOP  BARRIER  A LANE-ID 0 AT LDMATRIX-X1 -> $10000
CODE LDMATRIX-X1 ( addr -- x0 )

\\ As `LDMATRIX-X1`, but transposes each matrix.
\\ given: block 32
\\ given: shared A u16[32,8]
\\ example: 8 0 DO  LANE-ID 8 * I +  A LANE-ID I AT!  LOOP  BARRIER  A LANE-ID 0 AT LDMATRIX-X1-TRANS -> $80000
CODE LDMATRIX-X1-TRANS ( addr -- x0 )

\\ As `LDMATRIX-X1`, for 2 matrices, whose rows come from lanes 0 to 15.
\\ given: block 32
\\ given: shared A u16[32,8]
\\ example: 8 0 DO  LANE-ID 8 * I +  A LANE-ID I AT!  LOOP  BARRIER  A LANE-ID 0 AT LDMATRIX-X2 -> $10000 $410040
CODE LDMATRIX-X2 ( addr -- x0 x1 )

\\ As `LDMATRIX-X2`, but transposes each matrix.
\\ given: block 32
\\ given: shared A u16[32,8]
\\ example: 8 0 DO  LANE-ID 8 * I +  A LANE-ID I AT!  LOOP  BARRIER  A LANE-ID 0 AT LDMATRIX-X2-TRANS -> $80000 $480040
CODE LDMATRIX-X2-TRANS ( addr -- x0 x1 )

\\ As `LDMATRIX-X1`, for 4 matrices, whose rows come from lanes 0 to 31.
\\ given: block 32
\\ given: shared A u16[32,8]
\\ example: 8 0 DO  LANE-ID 8 * I +  A LANE-ID I AT!  LOOP  BARRIER  A LANE-ID 0 AT LDMATRIX-X4 -> $10000 $410040 $810080 $C100C0
CODE LDMATRIX-X4 ( addr -- x0 x1 x2 x3 )

\\ As `LDMATRIX-X4`, but transposes each matrix.
\\ given: block 32
\\ given: shared A u16[32,8]
\\ example: 8 0 DO  LANE-ID 8 * I +  A LANE-ID I AT!  LOOP  BARRIER  A LANE-ID 0 AT LDMATRIX-X4-TRANS -> $80000 $480040 $880080 $C800C0
CODE LDMATRIX-X4-TRANS ( addr -- x0 x1 x2 x3 )

\\ The warp multiplies a 16 × 16 matrix by a 16 × 8, both of packed f16 pairs, and adds a 16 × 8 of
\\ f32s. Needs sm_80.
\\ given: block 32
\\ example: 1.0 1.0 PACK-F16 DUP 2DUP 2DUP  0.0 1.0 2.0 3.0 MMA-M16N8K16-F16 -> 16.0 17.0 18.0 19.0
CODE MMA-M16N8K16-F16 ( a0 a1 a2 a3 b0 b1 r0 r1 r2 r3 -- r4 r5 r6 r7 )

\\ As `MMA-M16N8K16-F16`, for bf16 pairs.
\\ given: block 32
\\ example: 1.0 1.0 PACK-BF16 DUP 2DUP 2DUP  0.0 1.0 2.0 3.0 MMA-M16N8K16-BF16 -> 16.0 17.0 18.0 19.0
CODE MMA-M16N8K16-BF16 ( a0 a1 a2 a3 b0 b1 r0 r1 r2 r3 -- r4 r5 r6 r7 )

\\ As `MMA-M16N8K16-F16`, for a 16 × 8 and an 8 × 8 matrix with one float to a cell, of which only
\\ the tf32 bits count.
\\ given: block 32
\\ example: 2.0 DUP 2DUP 2DUP  0.0 1.0 2.0 3.0 MMA-M16N8K8-TF32 -> 32.0 33.0 34.0 35.0
CODE MMA-M16N8K8-TF32 ( a0 a1 a2 a3 b0 b1 r0 r1 r2 r3 -- r4 r5 r6 r7 )

\\ As `MMA-M16N8K16-F16`, for a 16 × 32 and a 32 × 8 matrix with four i8s to a cell, and sums of
\\ i32s, which wrap.
\\ given: block 32
\\ example: $0102FF01 DUP 2DUP 2DUP  0 1 2 -60 MMA-M16N8K32-S8 -> 56 57 58 -4
CODE MMA-M16N8K32-S8 ( a0 a1 a2 a3 b0 b1 n0 n1 n2 n3 -- n4 n5 n6 n7 )

\\ Rounds to the nearest tf32, ties away from zero. Needs sm_80.
\\ example: 2049.0 F>TF32 -> 2050.0
CODE F>TF32 ( r1 -- r2 )

\\ Starts to copy `n2` bytes from `addr1` in a parameter to `addr2` in a shared array, and to fill
\\ the rest of `n1` bytes with zeros. `n1` is the constant 4, 8 or 16, to which both addresses are
\\ aligned, and `n2` is from 0 to `n1`. Needs sm_80.
\\ given: param G i64[2]
\\ given: shared A i64[2]
\\ example: 7 8 G 2!  G A 16 8 COPY-ASYNC  COPY-COMMIT 0 COPY-WAIT  A 2@ -> 0 8
CODE COPY-ASYNC ( addr1 addr2 n1 n2 -- )

\\ Makes a group of the copies that the thread has started since the last.
\\ given: param G i64[1]
\\ given: shared A i64
\\ example: 7 G !  G A 8 8 COPY-ASYNC  COPY-COMMIT 0 COPY-WAIT  A @ -> 7
CODE COPY-COMMIT ( -- )

\\ Waits until at most `n`, a constant, of the thread's groups are unfinished. Other threads see
\\ the data after a `BARRIER`.
\\ given: param G i64[1]
\\ given: shared A i64
\\ example: 7 G !  G A 8 8 COPY-ASYNC  COPY-COMMIT COPY-COMMIT 1 COPY-WAIT  A @ -> 7
CODE COPY-WAIT ( n -- )
