\ Sums over all earlier tiles in a single pass: Merrill and Garland's decoupled look-back.
\
\ A block posts its tile's own total, adds up earlier posts until it meets a running total, and then
\ posts its own running total. No block depends on another's progress, which Vulkan does not promise:
\ after `patience` looks at an empty slot, a thread works that tile's total out for itself.
\
\ The including file sets PIECES. A slot is that many zeroed u32s, each with a status in its top two
\ bits and 30 bits of the value, so a post needs no fence and no 64-bit atomics.
[UNDEFINED] PIECES [IF]
  \! const PIECES 2
[THEN]

1 CONSTANT own-total
2 CONSTANT running-total

: piece ( x1 -- x2 )  $3FFFFFFF AND ;

\ Tiles are numbered as their blocks start, so every earlier tile is under way.
: next-tile { ticket -- tile }
  TID-X 0= IF  1 ticket ATOMIC+  ELSE  0  THEN  BROADCAST  GDIM-X 1- UMIN ;

: post { x status slot -- }
  PIECES 0 UNROLLED DO  x I 30 * RSHIFT piece  status 30 LSHIFT OR  slot I TH ATOMIC-SWAP DROP  LOOP ;

\ The status is 0 unless all the pieces are of one post.
: peek { slot -- x status }
  0 3  PIECES 0 UNROLLED DO
    0 slot I TH ATOMIC-OR { x status word -- }
    word piece I 30 * LSHIFT x OR  word 30 RSHIFT status AND
  LOOP ;

\ `recount` is ( -- x ), and gives the tile's own total.
: await { slot patience recount -- x is-running }
  patience 0 +DO  slot peek ?DUP IF  running-total = UNLOOP EXIT  THEN  DROP  LOOP
  recount EXECUTE  FALSE ;

\ A warp looks at 32 tiles at a time. `recount` is ( tile -- x ), and `plus` ( x x -- x ).
: sum-before { tile slots patience recount plus -- x }
  0 tile BEGIN { sum end -- }
    end 1- LANE-ID - { other -- }
    other 0< IF  0 TRUE  ELSE  slots other 0 AT  patience  [: other recount EXECUTE ;] await  THEN
    BALLOT { x running -- }
    LANE-ID running CTZ <= IF x ELSE 0 THEN  plus WARP-REDUCE  sum plus EXECUTE
    end 32 -
  running UNTIL DROP ;

\ One warp posts the tile's total, and gives the sum of the tiles before it.
: look-back { total tile slots patience recount plus -- x }
  slots tile 0 AT { slot -- }
  LANE-ID 0= IF  total own-total slot post  THEN
  tile slots patience recount plus sum-before { before -- }
  LANE-ID 0= IF  before total plus EXECUTE running-total slot post  THEN
  before ;
