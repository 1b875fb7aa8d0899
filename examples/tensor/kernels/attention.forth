INCLUDE warpforth/softmax.forth

\ Causal flash attention: each query attends to the keys up to its own place in its head.
\! kernel attention
\! const SIZE 64          \ of a head: 64 or 128
\! const QUERIES 128      \ to a block
\! const WARP_QUERIES 32
\! const KEYS 64          \ to a step
\! param HEADS i32
\! param N i32
\! param Q f16[HEADS*N,SIZE] in
\! param K f16[HEADS*N,SIZE] in
\! param V f16[HEADS*N,SIZE] in
\! param O f16[HEADS*N,SIZE] out
\! shared Q-TILES f16[QUERIES,SIZE] align 128
\! shared K-TILES f16[2*KEYS,SIZE] align 128
\! shared V-TILES f16[2*KEYS,SIZE] align 128
\! private SCORES f32[WARP_QUERIES/16,KEYS/2]
\! private OUTPUT f32[WARP_QUERIES/16,SIZE/2]
\! private PEAKS f32[WARP_QUERIES/8]
\! private TOTALS f32[WARP_QUERIES/8]
\! block 32*(QUERIES/WARP_QUERIES)
\! grid HEADS,N/QUERIES
\! math fast

: head ( array -- matrix rows cols )  BID-X N * 0 AT  N SIZE ;

\ Later queries have more keys to go through, so they start first.
: top      ( -- row )  GDIM-Y BID-Y - 1- QUERIES * ;
: warp-top ( -- row )  WARP-ID WARP_QUERIES * ;
: keys-seen ( -- n )  top QUERIES + N MIN ;

: q-tile ( -- tile width )        Q-TILES 0 QUERIES nth-tile ;
: k-tile ( stage -- tile width )  K-TILES SWAP KEYS nth-tile ;
: v-tile ( stage -- tile width )  V-TILES SWAP KEYS nth-tile ;

: fetch { step stage -- }
  K head  step KEYS * 0  stage k-tile KEYS copy-tile
  V head  step KEYS * 0  stage v-tile KEYS copy-tile ;

: score { stage -- }
  SCORES clear-sums
  SCORES SIZE
  [: { row col -- }  q-tile  warp-top row +  col  left-fragment ;]
  [: { row col -- }  stage k-tile  col row  transposed-fragments ;]
  ['] MMA-M16N8K16-F16 add-product ;

\ `lead` is how far the warp's first query is ahead of the step's first key.
: hide-future { lead -- }
  lead KEYS < IF
    SCORES [: { row col -- }  col row - lead > IF  DROP FINF FNEGATE  THEN ;] update-sums
  THEN ;

: gather { stage -- }
  OUTPUT KEYS
  [: { row col -- }  SCORES row col ['] PACK-F16 sums-fragment ;]
  [: { row col -- }  stage v-tile  row col  right-fragments ;]
  ['] MMA-M16N8K16-F16 add-product ;

: attend { step stage -- }
  stage score
  top warp-top +  step KEYS * -  hide-future
  SCORES  1.0 SIZE S>F FSQRT F/  OUTPUT PEAKS TOTALS weigh-scores
  stage gather ;

\ A mean of finite values is finite, but the weights' rounding can take it just past f16's range.
: within-range ( r -- r' )  DUP FABS FINF F< IF  65504.0 FMIN  -65504.0 FMAX  THEN ;

WARP_QUERIES KEYS OR 15 AND ABORT" WARP_QUERIES and KEYS must be multiples of 16"
QUERIES WARP_QUERIES MOD ABORT" QUERIES must be a multiple of WARP_QUERIES"

Q head  top 0  q-tile QUERIES copy-tile
PEAKS start-softmax
keys-seen KEYS + 1- KEYS /  2  ['] fetch  ['] attend  pipelined
OUTPUT TOTALS finish-softmax
OUTPUT [: 2DROP within-range ;] update-sums
OUTPUT  O head  top warp-top + 0  store-sums
