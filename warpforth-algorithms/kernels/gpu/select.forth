\! const T u32
\! const ITEMS 15   \ for each thread: odd, so that the threads' runs start in different banks
\! const PIECES 2
INCLUDE ../words/tiles.forth
INCLUDE ../words/look-back.forth

\ Copies the elements of X whose flags are set to the start of Y, in one pass, and counts them.
\ A block packs its tile's in shared memory first. Those for which Y has no room are left out.
\! kernel select-tiles
\! param X T[N] in
\! param FLAGS u8[N] in
\! param Y T[]
\! param COUNT u64[1] out
\! param PATIENCE i32
\! param TICKET u32[1]
\! param SLOTS u32[N/tile-size,PIECES]
\! shared STAGE T[tile-size]
\! shared TILE-START u64
\! shared TILE-COUNT u32
\! private MY-X T[ITEMS]
\! private MY-FLAGS u32[ITEMS]
\! block 256
\! grid N/tile-size

: into-runs { mine -- }
  mine STAGE stage-items  WARP-BARRIER
  ITEMS 0 UNROLLED DO  STAGE I in-run TH@  mine I TH!  LOOP  WARP-BARRIER ;

\ A bit for each item that is selected.
: chosen-items ( -- bits )  0  ITEMS 0 UNROLLED DO  MY-FLAGS I TH@ 1 MIN  I LSHIFT OR  LOOP ;

: pack { chosen next -- }
  ITEMS 0 UNROLLED DO
    chosen I RSHIFT 1 AND { is-chosen -- }
    is-chosen IF  MY-X I TH@  STAGE next tile-size 1- MIN TH!  THEN
    is-chosen +TO next
  LOOP ;

: store ( -- )
  TILE-START 0 TH@ { start -- }
  TILE-COUNT 0 TH@ tile-size MIN  TID-X +DO  STAGE I TH@  Y start I + store-inside  256 +LOOP ;

: recount { tile -- n }  0  tile-size 0 DO  FLAGS tile tile-size * I + TH@ 1 MIN +  LOOP ;

TICKET next-tile { tile -- }
X tile 0 MY-X load-items  FLAGS tile 0 MY-FLAGS load-items
MY-FLAGS into-runs  MY-X into-runs
chosen-items { chosen -- }
chosen POPCOUNT ' + BLOCK-SCAN $FFFF AND { through -- }
chosen  through chosen POPCOUNT - $FFFF AND  pack
WARP-ID 7 = IF
  through 31 SHFL { total -- }
  total tile SLOTS PATIENCE ' recount ' + look-back { before -- }
  LANE-ID 0= IF
    before TILE-START 0 TH!  total TILE-COUNT 0 TH!
    tile GDIM-X 1- = IF  before total + COUNT 0 TH!  THEN
  THEN
THEN
BARRIER
store
