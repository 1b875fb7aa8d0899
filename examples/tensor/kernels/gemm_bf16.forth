INCLUDE warpforth/product.forth
INCLUDE warpforth/hopper-product.forth

\ C = A·B, in bf16.
\! kernel gemm-bf16
\! param ROWS i32
\! param COLS i32
\! param INNER i32
\! param A bf16[ROWS,INNER] in
\! param B bf16[INNER,COLS] in
\! param C bf16[ROWS,COLS] out

HOPPER? [IF]
  \! map A-MAP A box WIDE_ROWS,64
  \! map B-MAP B multicast box 64,WIDE_COLS
  \! map C-MAP C box 64,STORE_COLS
  \! shared A-SLABS bf16[RING_STAGES,WIDE_ROWS,64] swizzle 128
  \! shared B-SLABS bf16[RING_STAGES,64,WIDE_COLS] swizzle 128
  \! shared C-TILES bf16[CONSUMERS,64,STORE_COLS] swizzle 128
  \! ring SLABS RING_STAGES readers CONSUMERS
  \! private SUMS f32[1,WIDE_COLS/2]
  \! block 128*(CONSUMERS+1)
  \! grid CLUSTER*(ROWS/WIDE_ROWS/CLUSTER)*(COLS/WIDE_COLS)
  \! cluster CLUSTER
  \! persistent

  A-MAP A-SLABS  B-MAP B-SLABS  C-MAP C-TILES  SLABS  ROWS COLS INNER
  SUMS  ' PACK-BF16  ' 2DROP persistent-product
[ELSE]
  \! shared A-SLABS bf16[STAGES*TILE_ROWS,SLAB] align 128
  \! shared B-SLABS bf16[STAGES*SLAB,TILE_COLS] align 128
  \! private SUMS f32[PATCH_ROWS/16,PATCH_COLS/2]
  \! block 32*(TILE_ROWS/PATCH_ROWS)*(TILE_COLS/PATCH_COLS)
  \! grid COLS/TILE_COLS,ROWS/TILE_ROWS
  \! pad COLS,INNER to 8

  A A-SLABS  B B-SLABS  ROWS COLS INNER  SUMS  ' MMA-M16N8K16-BF16 multiply
  SUMS  C ROWS COLS  ' 2DROP finish
[THEN]
