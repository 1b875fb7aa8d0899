INCLUDE warpforth/product.forth
\! const T f16
\! const IS-BF16 0

\ C = A·B on tensor cores.
\! kernel matmul-tensor
\! param ROWS i64
\! param INNER i64
\! param COLS i64
\! param A T[ROWS,INNER] in
\! param B T[INNER,COLS] in
\! param C T[ROWS,COLS] out
\! shared A-SLABS T[STAGES*TILE_ROWS,SLAB] align 128
\! shared B-SLABS T[STAGES*SLAB,TILE_COLS] align 128
\! private SUMS f32[PATCH_ROWS/16,PATCH_COLS/2]
\! block 32*(TILE_ROWS/PATCH_ROWS)*(TILE_COLS/PATCH_COLS)
\! grid COLS/TILE_COLS,ROWS/TILE_ROWS
\! pad COLS,INNER to 8

A A-SLABS  B B-SLABS  ROWS COLS INNER  SUMS
IS-BF16 [IF] ' MMA-M16N8K16-BF16 [ELSE] ' MMA-M16N8K16-F16 [THEN] multiply
SUMS  C ROWS COLS  ' 2DROP finish
