\ Where a thread is, and how it meets others.

\# Threads

\\ The thread's position in its block along x.
\\ given: block 4,3,2
\\ example: TID-X BLOCK-SUM -> 36
CODE TID-X ( -- n )

\\ The thread's position in its block along y.
\\ given: block 4,3,2
\\ example: TID-Y BLOCK-SUM -> 24
CODE TID-Y ( -- n )

\\ The thread's position in its block along z.
\\ given: block 4,3,2
\\ example: TID-Z BLOCK-SUM -> 12
CODE TID-Z ( -- n )

\\ The block's position in the grid along x.
\\ example: BID-X -> 0
CODE BID-X ( -- n )

\\ The block's position in the grid along y.
\\ example: BID-Y -> 0
CODE BID-Y ( -- n )

\\ The block's position in the grid along z.
\\ example: BID-Z -> 0
CODE BID-Z ( -- n )

\\ The number of threads in a block along x.
\\ given: block 4,3,2
\\ example: BDIM-X -> 4
CODE BDIM-X ( -- n )

\\ The number of threads in a block along y.
\\ given: block 4,3,2
\\ example: BDIM-Y -> 3
CODE BDIM-Y ( -- n )

\\ The number of threads in a block along z.
\\ given: block 4,3,2
\\ example: BDIM-Z -> 2
CODE BDIM-Z ( -- n )

\\ The number of blocks along x.
\\ example: GDIM-X -> 1
CODE GDIM-X ( -- n )

\\ The number of blocks along y.
\\ example: GDIM-Y -> 1
CODE GDIM-Y ( -- n )

\\ The number of blocks along z.
\\ example: GDIM-Z -> 1
CODE GDIM-Z ( -- n )

\\ Under `threads`, the row-major index. Otherwise the same as `GLOBAL-X`.
\\ given: block 4
\\ example: GLOBAL-ID BLOCK-SUM -> 6
CODE GLOBAL-ID ( -- n )

\\ Under `threads`, the index along x. Otherwise `BID-X BDIM-X * TID-X +`.
\\ given: block 4,2
\\ example: GLOBAL-X BLOCK-SUM -> 12
CODE GLOBAL-X ( -- n )

\\ Under `threads`, the index along y. Otherwise `BID-Y BDIM-Y * TID-Y +`.
\\ given: block 4,2
\\ example: GLOBAL-Y BLOCK-SUM -> 4
CODE GLOBAL-Y ( -- n )

\\ Under `threads`, the index along z. Otherwise `BID-Z BDIM-Z * TID-Z +`.
\\ given: block 2,1,4
\\ example: GLOBAL-Z BLOCK-SUM -> 12
CODE GLOBAL-Z ( -- n )

\\ Waits until every thread of the block is here, and shows each the others' writes.
\\ given: block 64
\\ given: shared A i32[64]
\\ example: TID-X A TID-X TH!  BARRIER  A 63 TH@ -> 63
CODE BARRIER ( -- )

\# Warps

\\ The thread's position in its warp. A warp is 32 consecutive threads of a block, in row-major
\\ order.
\\ given: block 34
\\ example: LANE-ID BLOCK-SUM -> 497
CODE LANE-ID ( -- n )

\\ The warp's position in its block.
\\ given: block 34
\\ example: WARP-ID BLOCK-SUM -> 2
: WARP-ID ( -- n )  thread-rank 5 RSHIFT ;

\\ As `BARRIER`, for the warp. Every lane must take part in this and the other warp words.
\\ given: block 32
\\ given: shared A i32[32]
\\ example: TID-X A TID-X TH!  WARP-BARRIER  A 31 TH@ -> 31
CODE WARP-BARRIER ( -- )

\\ The `x1` of lane `n` modulo 32, or its own if there is none.
\\ given: block 32
\\ example: LANE-ID 10 * 7 SHFL -> 70
CODE SHFL ( x1 n -- x2 )

\\ The `x1` of the lane `n` lower, or its own if there is none.
\\ given: block 32
\\ example: LANE-ID 2 SHFL-UP  7 SHFL -> 5
CODE SHFL-UP ( x1 n -- x2 )

\\ The `x1` of the lane `n` higher, or its own if there is none.
\\ given: block 32
\\ example: LANE-ID 2 SHFL-DOWN -> 2
CODE SHFL-DOWN ( x1 n -- x2 )

\\ The `x1` of the lane whose number is this lane's xor `n`, or its own if there is none.
\\ given: block 32
\\ example: LANE-ID 16 SHFL-XOR -> 16
CODE SHFL-XOR ( x1 n -- x2 )

\\ A bit for each lane, set if its cell is not zero.
\\ given: block 32
\\ example: LANE-ID 3 < BALLOT -> 7
CODE BALLOT ( flag -- x )

\\ Whether any lane's cell is not zero.
\\ given: block 32
\\ example: LANE-ID 9 = ANY? -> -1
CODE ANY? ( flag1 -- flag2 )

\\ Whether no lane's cell is zero.
\\ given: block 32
\\ example: LANE-ID 32 < ALL?  LANE-ID 9 <> ALL? -> -1 0
CODE ALL? ( flag1 -- flag2 )

: block-threads ( -- n )  BDIM-X BDIM-Y * BDIM-Z * ;
: thread-rank ( -- n )  TID-Z BDIM-Y * TID-Y + BDIM-X * TID-X + ;
