\ Hopper's tensor cores, and the copies that feed them. All but `HOPPER?` and `CLUSTER-SIZE`
\ need sm_90a.

\# Hopper

\\ Whether the source is being compiled for sm_90a. A source that asks is compiled both ways.
\\ example: HOPPER? 0= HOPPER? OR -> -1
CODE HOPPER? ( -- flag )

\\ The blocks in the kernel's `cluster`, or 1.
\\ example: CLUSTER-SIZE -> 1
CODE CLUSTER-SIZE ( -- n )

CODE (warpgroups) ( -- n )

\\ The position in its block of the thread's warpgroup, which is four warps.
\\ given: block 256
\\ example: WARPGROUP-ID BLOCK-SUM -> 128
: WARPGROUP-ID ( -- n )
  \ The shuffle tells the assembler that all lanes agree.
  TID-X 7 RSHIFT 0 SHFL  (warpgroups) 1- UMIN ;

\\ Waits for the warpgroup, and orders its memory accesses.
\\ given: block 128
\\ given: shared A i32[128]
\\ example: TID-X A TID-X TH!  WARPGROUP-BARRIER  A 127 TH@ -> 127
CODE WARPGROUP-BARRIER ( -- )

CODE (consumer-registers) ( n -- )
CODE (producer-registers) ( n -- )

\\ Runs `xt1` in the first warpgroup and `xt2` in the others, whose threads get `n` registers each.
\\ The first keeps what is left, so this should end the kernel.
\\ given: block 384
\\ example: [: 1 ;] [: 2 ;] 232 SPECIALIZE -> 1
: SPECIALIZE ( i*x xt1 xt2 n -- j*x )
  { producer consumer count -- }
  WARPGROUP-ID IF  count (consumer-registers) consumer EXECUTE
  ELSE  count (producer-registers) producer EXECUTE  THEN ;

\\ The address of an element of tile `n` of a shared array that is declared with `swizzle`. At a
\\ multiple of 8 rows, and of the swizzle's width, it also names the tile from there on.
\\ given: shared T f16[2,8,64] swizzle 128
\\ example: T 1 2 8 TILE-AT T - -> 1328
CODE TILE-AT ( addr1 n1 n2 n3 -- addr2 )

\\ The rows and the columns of each tile of such an array.
\\ given: shared T f16[2,8,64] swizzle 128
\\ example: T TILE-SHAPE -> 8 64
CODE TILE-SHAPE ( addr -- n1 n2 )

\\ Matrix `n` of a map with three extents.
\\ given: block 128
\\ given: param G i64[2,2,4]
\\ given: map M G box 8,4
\\ given: shared T i64[8,4] swizzle 32
\\ given: ring R 1 readers 1
\\ example: R [: DROP  M 1 PLANE 0 0 T TILE@ ;] RING-FILL  R RING-TAKE  T 0 TH@ -> 0 0
: PLANE ( addr1 n -- addr2 )  + ;

CODE (begin-fill) ( addr -- n )
CODE (end-fill) ( -- )

\\ In the block's first thread, waits until a ring's next stage is free, and runs `xt ( stage -- )`
\\ to start its loads. Other threads do nothing.
\\ given: block 128
\\ given: ring R 2 readers 1
\\ example: R [: DROP ;] RING-FILL  R RING-TAKE -> 0
: RING-FILL ( addr xt -- )
  { ring xt -- }
  TID-X 0= IF  ring (begin-fill) xt EXECUTE (end-fill)  THEN ;

\\ Waits until the loads of the thread's next stage have landed, and gives the stage.
\\ given: block 128
\\ given: ring R 2 readers 1
\\ example: 2 0 DO  R [: DROP ;] RING-FILL  LOOP  R RING-TAKE  R RING-TAKE -> 0 1
CODE RING-TAKE ( addr -- n )

\\ The warp is done with the oldest stage that it holds, which is free once all its readers are.
\\ given: block 128
\\ given: ring R 1 readers 1
\\ example: 0  3 0 DO  R [: DROP ;] RING-FILL  R RING-TAKE +  R RING-RELEASE  LOOP -> 0
CODE RING-RELEASE ( addr -- )

\\ Inside `RING-FILL`, starts to load a map's box at row `n1` and column `n2` into a tile, with zeros
\\ past the map's edges.
\\ given: block 128
\\ given: param G i64[4,4]
\\ given: map M G box 8,4
\\ given: shared T i64[8,4] swizzle 32
\\ given: ring R 1 readers 1
\\ example: R [: DROP  M -2 0 T TILE@ ;] RING-FILL  R RING-TAKE DROP  T 0 TH@ -> 0
CODE TILE@ ( addr1 n1 n2 addr2 -- )

\\ The thread starts to store a tile into a map's box at row `n1` and column `n2`, as far as the
\\ map's edges.
\\ given: block 128
\\ given: param G i64[4,4]
\\ given: map M G box 8,4
\\ given: shared T i64[8,4] swizzle 32
\\ example: 7 T LANE-ID TH!  TILE-FENCE BARRIER  TID-X 0= IF  T M 0 0 TILE!  THEN  T 9 TH@ -> 7
CODE TILE! ( addr1 addr2 n1 n2 -- )

\\ Waits until at most `n`, a constant, of the thread's `TILE!`s are still reading their tiles.
\\ given: block 128
\\ example: 0 TILE-WAIT 1 -> 1
CODE TILE-WAIT ( n -- )

\\ Lets `TILE!` and `WGMMA` see what the thread has written to shared memory, and a later `TILE@`
\\ overwrite what it has used. It goes before the barrier.
\\ given: block 128
\\ example: TILE-FENCE 1 -> 1
CODE TILE-FENCE ( -- )

\\ The inverse of `LDMATRIX-X4`.
\\ given: block 128
\\ given: shared A u16[128,8]
\\ example: 1 2 3 4 A TID-X 0 AT STMATRIX-X4  BARRIER  A 8 0 AT@ -> 2
CODE STMATRIX-X4 ( x0 x1 x2 x3 addr -- )

\\ The inverse of `LDMATRIX-X4-TRANS`.
\\ given: block 128
\\ given: shared A u16[128,8]
\\ example: 1 2 3 4 A TID-X 0 AT STMATRIX-X4-TRANS  BARRIER  A 8 1 AT@ -> 2
CODE STMATRIX-X4-TRANS ( x0 x1 x2 x3 addr -- )

\\ The warpgroup starts to multiply 64 rows of A, at `addr2`, by the tile B, at `addr3`. The product
\\ is added to the sums at `addr1` or, if the flag is false, replaces them.
\\ given: block 128
\\ given: shared T f16[64,16] swizzle 32
\\ given: private S f32[1,8]
\\ example: 1024 TID-X DO  2.0 T I TH!  128 +LOOP  TILE-FENCE BARRIER  S T T FALSE WGMMA  0 WGMMA-WAIT  S 0 TH@ -> 64.0
CODE WGMMA ( addr1 addr2 addr3 flag -- )

\\ As `WGMMA`, with the transpose of the tile B. Only this takes 8-bit elements.
\\ given: block 128
\\ given: shared T i8[64,32] swizzle 32
\\ given: private S i32[1,8]
\\ example: 2048 TID-X DO  -3 T I TH!  128 +LOOP  TILE-FENCE BARRIER  S T T FALSE WGMMA-TRANS  0 WGMMA-WAIT  S 0 TH@ -> 288
CODE WGMMA-TRANS ( addr1 addr2 addr3 flag -- )

\\ Waits until at most `n`, a constant, of the warpgroup's products are unfinished. Until then their
\\ sums and operands must be left alone.
\\ given: block 128
\\ example: 0 WGMMA-WAIT 1 -> 1
CODE WGMMA-WAIT ( n -- )
