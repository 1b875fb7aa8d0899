\ The product of two matrices on tensor cores, for any sizes, summed in f32.
INCLUDE fragments.forth

\ A block makes a tile of the result, and each of its warps a patch of that.
\! const TILE_ROWS 128
\! const TILE_COLS 256
\! const PATCH_ROWS 64
\! const PATCH_COLS 64

\ It goes through the operands a slab at a time, with several slabs on their way.
\! const SLAB 32
\! const STAGES 4

: top  ( -- row )  BID-Y TILE_ROWS * ;
: left ( -- col )  BID-X TILE_COLS * ;

\ Every fourth warp has the same tensor core. Each row of patches starts a warp further on, so that
\ a thin edge is not left to one core.
: (across)   ( -- n )    TILE_COLS PATCH_COLS / ;
: patch-top  ( -- row )  WARP-ID (across) /  PATCH_ROWS * ;
: patch-left ( -- col )  WARP-ID DUP (across) / +  (across) MOD  PATCH_COLS * ;

: left-slab  ( slabs stage -- tile width )  TILE_ROWS nth-tile ;
: right-slab ( slabs stage -- tile width )  SLAB nth-tile ;

\ False for a warp whose patch is past an edge.
: has-work? { rows cols -- flag }  top patch-top + rows <  left patch-left + cols <  AND ;

\ Adds the warp's patch of a·b to its sums. `mma` is the word that suits the elements.
: multiply { a a-slabs b b-slabs rows cols inner sums mma -- }
  [ PATCH_ROWS PATCH_COLS OR 15 AND ABORT" PATCH_ROWS and PATCH_COLS must be multiples of 16"
    TILE_ROWS PATCH_ROWS MOD ABORT" TILE_ROWS must be a multiple of PATCH_ROWS"
    TILE_COLS PATCH_COLS MOD ABORT" TILE_COLS must be a multiple of PATCH_COLS" ]
  rows cols has-work? { busy? -- }
  inner SLAB + 1- SLAB /  STAGES
  [: { step stage -- }
    a rows inner  top  step SLAB *   a-slabs stage left-slab  TILE_ROWS copy-tile
    b inner cols  step SLAB *  left  b-slabs stage right-slab SLAB copy-tile
  ;]
  [: NIP { stage -- }
    sums SLAB
    [: { row col -- }  a-slabs stage left-slab   patch-top row +  col   left-fragment ;]
    [: { row col -- }  b-slabs stage right-slab  row  patch-left col +  right-fragments ;]
    busy? IF  mma add-product  ELSE  2DROP 2DROP  THEN
  ;] pipelined ;

\ Stores what `epilogue` ( r row col -- r' ) makes of each sum. Past the edges, where nothing is
\ stored, it is told the nearest place in the matrix.
: finish { sums c rows cols epilogue -- }
  top patch-top +  left patch-left + { y x -- }
  rows cols has-work? IF
    sums [: { row col -- }
      y row + rows 1- MIN  x col + cols 1- MIN  epilogue EXECUTE
    ;] update-sums
    sums  c rows cols  y x store-sums
  THEN ;
