\ The product of two matrices on Hopper, for any sizes but zero, summed in f32.
\
\ Blocks are persistent, and take the result's tiles in turn. A block's first warpgroup loads slabs
\ of the operands into a ring. Each of the others multiplies them for 64 rows of the tile.
\
\ The blocks of a cluster take tiles below one another, so B's map can be `multicast`.
INCLUDE warpgroups.forth

\! const CONSUMERS 2
\! const WIDE_ROWS 64*CONSUMERS
\! const WIDE_COLS 256
\! const RING_STAGES 4

\ The blocks in a cluster, for the kernel's `cluster` directive.
\! const CLUSTER 1

\ A slab's rows have 128 bytes, and sums leave this many columns at a time.
\! const STORE_COLS 128

\ Tiles are taken down a band of this many first, so that blocks share their operands in the cache.
\! const BAND 8

\ Unlike `WARPGROUP-ID 1-`, this stays in a uniform register, where `WGMMA` needs it.
: consumer ( -- n )  TID-X 7 RSHIFT 1- 0 SHFL  CONSUMERS 1- AND ;

: (pieces) ( n size -- count )  TUCK + 1- SWAP /  1 MAX ;

\ Calls `xt` ( top left -- ) for each of the block's tiles. Those that only fill up a cluster lie
\ past the last row.
: each-tile { rows cols width xt -- }
  rows WIDE_ROWS CLUSTER-SIZE * (pieces)  cols width (pieces) { down across -- }
  BID-X CLUSTER-SIZE /MOD { rank cluster -- }
  down across * cluster +DO
    I  across BAND * /MOD BAND * { place first -- }
    place  down first - 1 MAX BAND MIN /MOD { row col -- }
    first row + CLUSTER-SIZE * rank + WIDE_ROWS *  col width *  xt EXECUTE
  GDIM-X CLUSTER-SIZE / 1 MAX +LOOP ;

\ Calls `xt` ( k -- ) for the start of each slab of `a-slabs`' width.
: each-slab { inner a-slabs xt -- }
  a-slabs TILE-SHAPE NIP { depth -- }
  inner depth (pieces) 0 DO  I depth * xt EXECUTE  LOOP ;

\ The consumer's rows of A, and all of B, in a stage.
: operands { a-slabs b-slabs stage -- a b }
  a-slabs stage consumer 64 * 0 TILE-AT  b-slabs stage 0 0 TILE-AT ;

\ Sets the sums to the consumer's part of a tile. Each product runs on while the next is started.
: multiply-slabs { a-slabs b-slabs ring inner sums -- }
  inner a-slabs [: { k -- }
    sums  a-slabs b-slabs ring RING-TAKE operands  k 0<> WGMMA
    1 WGMMA-WAIT  k IF  ring RING-RELEASE  THEN
  ;] each-slab
  0 WGMMA-WAIT  ring RING-RELEASE ;

\ Stores what `epilogue` ( r row col -- r' ) makes of each of the consumer's sums. Past the edges,
\ where nothing is stored, it is told the nearest place in the matrix.
: finish-tile { sums pack c c-tiles rows cols top left epilogue -- }
  top consumer 64 * + { y -- }
  sums [: { row col -- }
    y warp-row + row + rows 1- MIN 0 MAX  left col + cols 1- MIN 0 MAX  epilogue EXECUTE
  ;] update-sums
  sums pack  c-tiles consumer  c y left store-through ;

\ Runs the producer and the consumers, which get all the registers that it can spare.
: specialize-product ( producer consumer -- )
  [ CONSUMERS 1 3 WITHIN 0= ABORT" a product has 1 or 2 CONSUMERS"
    WIDE_ROWS CONSUMERS 64 * <> ABORT" WIDE_ROWS must be 64 for each of the CONSUMERS" ]
  232 SPECIALIZE ;

\ C = epilogue(A·B), where `a`, `b` and `c` are maps, and `pack` suits C's elements.
: persistent-product { a a-slabs b b-slabs c c-tiles ring rows cols inner sums pack epilogue -- }
  [: rows cols WIDE_COLS [: { top left -- }
    inner a-slabs [: { k -- }
      ring [: { stage -- }
        a top k   a-slabs stage 0 0 TILE-AT TILE@
        b k left  b-slabs stage 0 0 TILE-AT TILE@
      ;] RING-FILL
    ;] each-slab
  ;] each-tile ;] { produce -- }
  [: TID-X 0= IF  produce EXECUTE  THEN ;]
  [: rows cols WIDE_COLS [: { top left -- }
    a-slabs b-slabs ring inner sums multiply-slabs
    sums pack c c-tiles rows cols top left epilogue finish-tile
  ;] each-tile ;]
  specialize-product ;
