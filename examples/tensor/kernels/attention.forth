INCLUDE warpforth/softmax.forth
INCLUDE warpforth/warpgroups.forth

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
\! math fast

: scale ( -- r )  1.0 SIZE S>F FSQRT F/ ;

\ A mean of finite values is finite, but the weights' rounding can take it just past f16's range.
: within-range ( r -- r' )  DUP FABS FINF F< IF  65504.0 FMIN  -65504.0 FMAX  THEN ;

: finish-output ( -- )  OUTPUT TOTALS finish-softmax  OUTPUT [: 2DROP within-range ;] update-sums ;

HOPPER?  SIZE 64 = SIZE 128 = OR  AND [IF]
  \ A block has 128 queries, 64 for each consumer, and takes 128 keys at a time.
  \! map Q-MAP Q[HEADS,N,SIZE] box 64,SIZE
  \! map K-MAP K[HEADS,N,SIZE] box 128,SIZE
  \! map V-MAP V[HEADS,N,SIZE] box 128,SIZE
  \! map O-MAP O[HEADS,N,SIZE] box 64,SIZE
  \! shared Q-TILES f16[2,64,SIZE] swizzle 128
  \! shared K-TILES f16[2,128,SIZE] swizzle 128
  \! shared V-TILES f16[2,128,SIZE] swizzle 128
  \! ring Q-RING 1 readers 2
  \! ring K-RING 2 readers 2
  \! ring V-RING 2 readers 2
  \! private SCORES f32[1,64]
  \! private WEIGHTS u32[1,32]
  \! private OUTPUT f32[1,SIZE/2]
  \! private PEAKS f32[2]
  \! private TOTALS f32[2]
  \! private FADINGS f32[2]
  \! block 384
  \! grid HEADS,N/128

  \ Later queries have more keys to go through, so they start first.
  : top      ( -- row )  GDIM-Y BID-Y - 1- 128 * ;
  : consumer ( -- n )  WARPGROUP-ID 1- 0 MAX ;

  : load { map row tiles n -- }  map BID-X PLANE row 0  tiles n 0 0 TILE-AT TILE@ ;

  \ Keys go from the block's own, which alone need a mask, back to the first.
  : produce ( -- )
    Q-RING [: DROP  Q-MAP top Q-TILES 0 load  Q-MAP top 64 + Q-TILES 1 load ;] RING-FILL
    GDIM-Y BID-Y - 0 +DO  top I 128 * - { row -- }
      K-RING [: { stage -- }  K-MAP row K-TILES stage load ;] RING-FILL
      V-RING [: { stage -- }  V-MAP row V-TILES stage load ;] RING-FILL
    LOOP ;

  : next-tile { tiles ring -- tile }  tiles ring RING-TAKE 0 0 TILE-AT ;

  : score  ( -- )  SCORES  Q-TILES consumer 0 0 TILE-AT  K-TILES K-RING next-tile  FALSE WGMMA-TRANS ;
  : gather ( -- )  OUTPUT WEIGHTS  V-TILES V-RING next-tile  TRUE WGMMA ;
  : weigh  ( -- )  SCORES scale FADINGS PEAKS TOTALS weigh-only ;
  : keep   ( -- )  SCORES WEIGHTS ['] PACK-F16 pack-operand ;

  : hide-future ( -- )
    consumer 64 * warp-row + { lead -- }
    SCORES [: { row col -- }  col row - lead > IF  DROP FINF FNEGATE  THEN ;] update-sums ;

  \ Each piece of scores is weighed while the tensor cores gather the values of the one before.
  : consume ( -- )
    PEAKS start-softmax  OUTPUT clear-sums  Q-RING RING-TAKE DROP
    score  0 WGMMA-WAIT  K-RING RING-RELEASE  hide-future weigh keep
    GDIM-Y BID-Y - 1 +DO
      score gather
      1 WGMMA-WAIT  K-RING RING-RELEASE  weigh
      0 WGMMA-WAIT  V-RING RING-RELEASE  OUTPUT FADINGS fade-output  keep
    LOOP
    gather  0 WGMMA-WAIT  finish-output
    OUTPUT ['] PACK-F16  Q-TILES consumer  O-MAP BID-X PLANE  top consumer 64 * + 0  store-through ;

  [: TID-X 0= IF  produce  THEN ;]  ' consume  240 SPECIALIZE
[ELSE]
  \! shared Q-TILES f16[QUERIES,SIZE] align 128
  \! shared K-TILES f16[2*KEYS,SIZE] align 128
  \! shared V-TILES f16[2*KEYS,SIZE] align 128
  \! private SCORES f32[WARP_QUERIES/16,KEYS/2]
  \! private OUTPUT f32[WARP_QUERIES/16,SIZE/2]
  \! private PEAKS f32[WARP_QUERIES/8]
  \! private TOTALS f32[WARP_QUERIES/8]
  \! block 32*(QUERIES/WARP_QUERIES)
  \! grid HEADS,N/QUERIES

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
    SCORES  scale  OUTPUT PEAKS TOTALS weigh-scores
    stage gather ;

  WARP_QUERIES KEYS OR 15 AND ABORT" WARP_QUERIES and KEYS must be multiples of 16"
  QUERIES WARP_QUERIES MOD ABORT" QUERIES must be a multiple of WARP_QUERIES"

  Q head  top 0  q-tile QUERIES copy-tile
  PEAKS start-softmax
  keys-seen KEYS + 1- KEYS /  2  ['] fetch  ['] attend  pipelined
  finish-output
  OUTPUT  O head  top warp-top + 0  store-sums
[THEN]
