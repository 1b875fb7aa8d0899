INCLUDE warpforth/product.forth
INCLUDE warpforth/hopper-product.forth

\ C = SCALE·A·Bᵀ, for 8-bit operands. B has a row for each column of C, as tensor cores need.
\! kernel gemm-f8
\! const OPERAND f8e4m3
\! param ROWS i32
\! param COLS i32
\! param INNER i32
\! param SCALE f32
\! param A OPERAND[ROWS,INNER] in
\! param B OPERAND[COLS,INNER] in
\! param C bf16[ROWS,COLS] out

: scaled ( r row col -- r' )  2DROP SCALE F* ;

HOPPER? [IF]
  \! map A-MAP A box WIDE_ROWS,128
  \! map B-MAP B multicast box 128,128
  \! map C-MAP C box 64,128
  \! shared A-SLABS OPERAND[RING_STAGES,WIDE_ROWS,128] swizzle 128
  \! shared B-SLABS OPERAND[RING_STAGES,128,128] swizzle 128
  \! shared C-TILES bf16[CONSUMERS,64,128] swizzle 128
  \! ring SLABS RING_STAGES readers CONSUMERS
  \! private SUMS f32[1,64]
  \! private PARTS f32[1,64]
  \! block 128*(CONSUMERS+1)
  \! grid CLUSTER*(ROWS/WIDE_ROWS/CLUSTER)*(COLS/128)
  \! cluster CLUSTER
  \! persistent

  : load-tile { top left -- }
    INNER A-SLABS [: { k -- }
      SLABS [: { stage -- }
        A-MAP top k   A-SLABS stage 0 0 TILE-AT TILE@
        B-MAP left k  B-SLABS stage 0 0 TILE-AT TILE@
      ;] RING-FILL
    ;] each-slab ;

  \ Tensor cores keep fewer bits of an 8-bit product's sums than f32 has, so they sum one slab only.
  : add-slab ( k -- )
    DROP  PARTS  A-SLABS B-SLABS SLABS RING-TAKE operands  FALSE WGMMA-TRANS
    0 WGMMA-WAIT  SLABS RING-RELEASE
    64 0 UNROLLED DO  SUMS I TH@ PARTS I TH@ F+  SUMS I TH!  LOOP ;

  : make-tile { top left -- }
    SUMS clear-sums  INNER A-SLABS ['] add-slab each-slab
    SUMS ['] PACK-BF16  C-MAP C-TILES  ROWS COLS  top left  ['] scaled finish-tile ;

  [: TID-X 0= IF  ROWS COLS 128 ['] load-tile each-tile  THEN ;]
  [: ROWS COLS 128 ['] make-tile each-tile ;]  specialize-product
[ELSE]
  \ Other tensor cores take the operands as f16, which holds them exactly.
  \! shared A-SLAB f16[TILE_ROWS,SLAB] align 128
  \! shared B-SLAB f16[TILE_COLS,SLAB] align 128
  \! private SUMS f32[PATCH_ROWS/16,PATCH_COLS/2]
  \! block 32*(TILE_ROWS/PATCH_ROWS)*(TILE_COLS/PATCH_COLS)
  \! grid COLS/TILE_COLS,ROWS/TILE_ROWS

  INNER 0 +DO
    A ROWS INNER  top I   A-SLAB SLAB  TILE_ROWS copy-elements
    B COLS INNER  left I  B-SLAB SLAB  TILE_COLS copy-elements
    BARRIER
    SUMS SLAB
    [: { row col -- }  A-SLAB SLAB  patch-top row +   col  left-fragment ;]
    [: { row col -- }  B-SLAB SLAB  patch-left col +  row  transposed-fragments ;]
    ' MMA-M16N8K16-F16 add-product
    BARRIER
  SLAB +LOOP
  SUMS  C ROWS COLS  ' scaled finish
[THEN]
