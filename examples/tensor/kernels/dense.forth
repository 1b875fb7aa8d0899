INCLUDE warpforth/product.forth
INCLUDE warpforth/hopper-product.forth

\ A layer of a neural network: C = GELU(A·B + BIAS).
\! kernel dense
\! param ROWS i32
\! param COLS i32
\! param INNER i32
\! param A f16[ROWS,INNER] in
\! param B f16[INNER,COLS] in
\! param BIAS f32[COLS] in
\! param C f16[ROWS,COLS] out
\! math fast

\ Below -20 the result is 0, which the formula would miss for minus infinity.
: gelu ( r -- r' )
  -20.0 FMAX { x -- }
  x x F* 0.035677408 F* 0.79788456 F+  x F* FTANH  x 0.5 F* TUCK F* F+ ;

: activate ( r row col -- r' )  NIP BIAS SWAP TH@ F+ gelu ;

HOPPER? [IF]
  \! map A-MAP A box WIDE_ROWS,64
  \! map B-MAP B multicast box 64,WIDE_COLS
  \! map C-MAP C box 64,STORE_COLS
  \! shared A-SLABS f16[RING_STAGES,WIDE_ROWS,64] swizzle 128
  \! shared B-SLABS f16[RING_STAGES,64,WIDE_COLS] swizzle 128
  \! shared C-TILES f16[CONSUMERS,64,STORE_COLS] swizzle 128
  \! ring SLABS RING_STAGES readers CONSUMERS
  \! private SUMS f32[1,WIDE_COLS/2]
  \! block 128*(CONSUMERS+1)
  \! grid CLUSTER*(ROWS/WIDE_ROWS/CLUSTER)*(COLS/WIDE_COLS)
  \! cluster CLUSTER
  \! persistent

  A-MAP A-SLABS  B-MAP B-SLABS  C-MAP C-TILES  SLABS  ROWS COLS INNER
  SUMS  ' PACK-F16  ' activate persistent-product
[ELSE]
  \! shared A-SLABS f16[STAGES*TILE_ROWS,SLAB] align 128
  \! shared B-SLABS f16[STAGES*SLAB,TILE_COLS] align 128
  \! private SUMS f32[PATCH_ROWS/16,PATCH_COLS/2]
  \! block 32*(TILE_ROWS/PATCH_ROWS)*(TILE_COLS/PATCH_COLS)
  \! grid COLS/TILE_COLS,ROWS/TILE_ROWS
  \! pad COLS,INNER to 8

  A A-SLABS  B B-SLABS  ROWS COLS INNER  SUMS  ' MMA-M16N8K16-F16 multiply
  SUMS  C ROWS COLS  ' activate finish
[THEN]
