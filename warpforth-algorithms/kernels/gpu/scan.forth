\! const ITEMS 15   \ for each thread: odd, so that the threads' runs start in different banks
\! const PIECES 2
INCLUDE ../words/numbers.forth
INCLUDE ../words/tiles.forth
INCLUDE ../words/look-back.forth

\ The running sums of X, in one pass. A warp turns its stretch round in shared memory, so that global
\ accesses are coalesced and yet each thread adds up a run of neighbours.
\! kernel scan-tiles
\! param X T[N] in
\! param Y T[N] out
\! param IS-INCLUSIVE i32
\! param PATIENCE i32
\! param TICKET u32[1]
\! param SLOTS u32[N/tile-size,PIECES]
\! shared STAGE T[tile-size]
\! shared RUN-STARTS T[257]
\! shared TILE-START T
\! private MINE T[ITEMS]
\! block 256
\! grid N/tile-size

: store { tile -- }
  Y tile [: { item index -- }  STAGE item place TH@  Y index TH! ;] ['] DROP each-item ;

: run-total ( -- x )  zero  ITEMS 0 UNROLLED DO  STAGE I in-run TH@ plus  LOOP ;

: scan-run ( x -- )
  ITEMS 0 UNROLLED DO
    DUP STAGE I in-run TH@ plus { before after -- }
    IS-INCLUSIVE IF after ELSE before THEN  STAGE I in-run TH!  after
  LOOP DROP ;

: recount { tile -- bits }  zero  tile-size 0 DO  X tile tile-size * I + TH@ plus  LOOP  >bits ;
: plus-bits { a b -- bits }  a bits> b bits> plus >bits ;

TICKET next-tile { tile -- }
X tile zero MINE load-items  MINE STAGE stage-items  WARP-BARRIER
run-total ' plus BLOCK-SCAN { run-end -- }
run-end RUN-STARTS TID-X 1+ TH!
WARP-ID 7 = IF
  run-end 31 SHFL >bits  tile SLOTS PATIENCE ' recount ' plus-bits look-back bits> { before -- }
  LANE-ID 0= IF  before TILE-START 0 TH!  zero RUN-STARTS 0 TH!  THEN
THEN
BARRIER
TILE-START 0 TH@  RUN-STARTS TID-X TH@ plus  scan-run  WARP-BARRIER
tile store
