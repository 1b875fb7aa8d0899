\! const V u32       \ the values
\! const WIDER u32   \ of T and V
\! const ITEMS 16    \ for each thread: a power of two
\! const BY-VOTES 1  \ 0 where a vote may cost a barrier of the whole block, as on Vulkan
\! const PIECES 1
INCLUDE ../words/order.forth
INCLUDE ../words/tiles.forth
INCLUDE ../words/look-back.forth

\ One stable pass of a radix sort, by the byte at SHIFT: Adinets and Merrill's Onesweep.
\
\ A block sorts its tile in shared memory, so that it writes runs of neighbours, and thread d looks
\ back for where the run of digit d goes. KEYS is a portion of fewer than 2^30 keys. Its runs begin
\ at STARTS, and the next portion's at ENDS.
\! kernel sort-tiles
\! param KEYS T[N] in
\! param VALUES V[N] in optional
\! param SORTED-KEYS T[]
\! param SORTED-VALUES V[] optional
\! param POSITIVE T
\! param NEGATIVE T
\! param SHIFT u32
\! param STARTS u64[256] in
\! param ENDS u64[256] out
\! param PATIENCE i32
\! param TICKET u32[1]
\! param SLOTS u32[N/tile-size,256]
\! shared STAGE WIDER[tile-size]
\! shared WARP-COUNTS u32[8,256]
\! shared OFFSETS i64[256]
\! private CODES T[ITEMS]
\! private MY-VALUES V[ITEMS]
\! private RANKS u32[ITEMS]
\! private DIGITS u32[ITEMS]
\! block 256
\! grid N/tile-size
\! min-blocks 3

: all-ones ( -- code )  -1 64 key-bits - RSHIFT ;
: striped ( item -- rank )  256 * TID-X + ;
: digit ( code -- d )  SHIFT byte-at ;
: code-at ( index -- code )  KEYS SWAP TH@ POSITIVE NEGATIVE encode ;
: warp-count ( d -- array )  WARP-COUNTS WARP-ID ROT AT ;
: staged ( rank -- array )  tile-size 1- AND  STAGE SWAP TH ;

\ Past the end stands the key with the greatest code, which stays behind all the others, and so
\ goes past the end of the result too.
: load-keys { tile -- }
  KEYS tile  all-ones POSITIVE NEGATIVE decode  CODES load-items ;

: own-lane ( -- mask )  1 LANE-ID LSHIFT ;

\ `rank-in-warp` ( d -- n ) gives how many earlier keys of the warp have this digit.
BY-VOTES [IF]
  : peers { d -- lanes }
    $FFFFFFFF  8 0 UNROLLED DO
      d 1 I LSHIFT AND { bit -- }  bit BALLOT  bit 0= IF $FFFFFFFF XOR THEN  AND
    LOOP ;

  : rank-in-warp { d -- n }
    d peers  d warp-count 0 TH@ { lanes earlier -- }
    lanes own-lane 1- AND POPCOUNT { lower -- }
    WARP-BARRIER
    lower 0= IF  earlier lanes POPCOUNT +  d warp-count 0 TH!  THEN
    WARP-BARRIER
    earlier lower + ;

  : clear-counts ( -- )  8 0 UNROLLED DO  0 WARP-COUNTS I TID-X AT!  LOOP ;
[ELSE]
  \! shared PEERS u32[8,256]

  : rank-in-warp { d -- n }
    PEERS WARP-ID d AT { lanes -- }
    own-lane lanes ATOMIC-XOR DROP  1 d warp-count ATOMIC+ DROP
    WARP-BARRIER
    d warp-count 0 TH@  lanes 0 TH@ LANE-ID RSHIFT POPCOUNT -
    WARP-BARRIER
    own-lane lanes ATOMIC-XOR DROP ;

  : clear-counts ( -- )  8 0 UNROLLED DO  0 WARP-COUNTS I TID-X AT!  0 PEERS I TID-X AT!  LOOP ;
[THEN]

: digit-total ( -- n )  0  8 0 UNROLLED DO  WARP-COUNTS I TID-X AT@ +  LOOP  piece ;

\ Turns each warp's count of the thread's digit into the rank of its first such key.
: rank-warps ( start -- )
  8 0 UNROLLED DO  WARP-COUNTS I TID-X AT@  OVER WARP-COUNTS I TID-X AT!  +  LOOP DROP ;

: stage-keys ( -- )
  ITEMS 0 UNROLLED DO
    CODES I TH@ { code -- }
    code digit warp-count 0 TH@  RANKS I TH@ + { rank -- }
    rank RANKS I TH!  code rank staged 0 TH!
  LOOP ;

: stage-values { tile -- }
  VALUES tile 0 MY-VALUES load-items
  ITEMS 0 UNROLLED DO  MY-VALUES I TH@  RANKS I TH@ staged 0 TH!  LOOP ;

: recount { tile -- n }
  0  tile-size 0 DO  tile tile-size * I + code-at digit TID-X = -  LOOP ;

: count-before { tile -- n }
  0  tile 0 +DO
    tile 1- I - { other -- }
    SLOTS other TID-X AT  PATIENCE  [: other recount ;] await { sum count is-running -- }
    sum count + piece  is-running IF LEAVE THEN
  LOOP ;

: target { item -- index }  OFFSETS DIGITS item TH@ TH@  item striped + ;

: store-keys ( -- )
  ITEMS 0 UNROLLED DO
    STAGE I striped TH@  all-ones AND { code -- }
    code digit DIGITS I TH!
    code POSITIVE NEGATIVE decode  SORTED-KEYS I target store-inside
  LOOP ;

: store-values ( -- )
  ITEMS 0 UNROLLED DO  STAGE I striped TH@  SORTED-VALUES I target store-inside  LOOP ;

TICKET next-tile { tile -- }
tile load-keys
clear-counts  BARRIER
ITEMS 0 UNROLLED DO
  CODES I TH@ POSITIVE NEGATIVE encode  DUP CODES I TH!  digit rank-in-warp  RANKS I TH!
LOOP
BARRIER

digit-total  SLOTS tile TID-X AT { total slot -- }
total own-total slot post
total ' + BLOCK-SCAN total - { start -- }
start rank-warps  BARRIER
stage-keys

tile count-before { before -- }
before total + running-total slot post
STARTS TID-X TH@ before + { first -- }
first start -  OFFSETS TID-X TH!
tile GDIM-X 1- = IF  first total +  ENDS TID-X TH!  THEN
BARRIER

store-keys
VALUES LENGTH IF  BARRIER  tile stage-values  BARRIER  store-values  THEN
