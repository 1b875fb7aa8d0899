INCLUDE warpforth/product.forth

\ C = A·B, in bf16.
\! kernel gemm-bf16
\! param ROWS i32
\! param COLS i32
\! param INNER i32
\! param A bf16[ROWS,INNER] in
\! param B bf16[INNER,COLS] in
\! param C bf16[ROWS,COLS] out
\! shared A-SLABS bf16[STAGES*TILE_ROWS,SLAB] align 128
\! shared B-SLABS bf16[STAGES*SLAB,TILE_COLS] align 128
\! private SUMS f32[PATCH_ROWS/16,PATCH_COLS/2]
\! block 32*(TILE_ROWS/PATCH_ROWS)*(TILE_COLS/PATCH_COLS)
\! grid COLS/TILE_COLS,ROWS/TILE_ROWS

A A-SLABS  B B-SLABS  ROWS COLS INNER  SUMS  ' MMA-M16N8K16-BF16 multiply
SUMS  C ROWS COLS  ' 2DROP finish
