\ Reductions and scans. They keep the order of the threads, and allow for a partial last warp.

\# Collectives

\\ Combines the cells of all lanes in order with `xt ( x x -- x )`, which must be associative, and
\\ gives every lane the result.
\\ given: block 20
\\ example: LANE-ID ' MAX WARP-REDUCE -> 19
: WARP-REDUCE ( x1 xt -- x2 )  warp-lanes reduce-lanes ;

\\ Combines the cells of the lanes up to and including this one.
\\ given: block 20
\\ example: 1 ' + WARP-SCAN  9 SHFL -> 10
: WARP-SCAN ( x1 xt -- x2 )  { combine -- }
  32 1 UNROLLED DO
    DUP I SHFL-UP  LANE-ID I >= IF  SWAP combine EXECUTE  ELSE  DROP  THEN
  I +LOOP ;

\\ As `WARP-REDUCE`, for all the threads of the block, each of which must take part.
\\ given: block 100
\\ example: TID-X ' MAX BLOCK-REDUCE -> 99
: BLOCK-REDUCE ( x1 xt -- x2 )  { combine -- }  combine WARP-REDUCE  combine across-warps ;

\\ As `WARP-SCAN`, for all the threads of the block, each of which must take part.
\\ given: block 100
\\ example: 1 ' + BLOCK-SCAN  BLOCK-SUM -> 5050
: BLOCK-SCAN ( x1 xt -- x2 )  { combine -- }
  combine WARP-SCAN { mine -- }
  one-warp? IF  mine EXIT  THEN
  LANE-ID 31 = IF  mine WARP-ID (post)  THEN
  BARRIER
  WARP-ID IF  mine WARP-ID combine reduce-posts  mine combine EXECUTE  ELSE  mine  THEN
  BARRIER ;

\\ As `WARP-REDUCE`, where each lane has `n` cells, and `xt` combines two such groups into one.
\\ given: block 20
\\ example: LANE-ID 7 MOD  LANE-ID  [: 3 PICK 2 PICK < IF 2SWAP THEN 2DROP ;] 2 WARP-NREDUCE -> 6 6
: WARP-NREDUCE ( i*x xt n -- i*x )  warp-lanes reduce-groups ;

\\ As `WARP-NREDUCE`, for all the threads of the block, each of which must take part.
\\ given: block 100
\\ example: TID-X 1  [: ROT + -ROT MAX SWAP ;] 2 BLOCK-NREDUCE -> 99 100
: BLOCK-NREDUCE ( i*x xt n -- i*x )  { combine n -- }
  combine n WARP-NREDUCE
  one-warp? 0= IF
    ['] from-each-warp n each-cell  combine n warps reduce-groups
    \ A short last warp may have had too few lanes for that.
    whole-warps? 0= IF  ['] BROADCAST n each-cell  THEN
  THEN
  ['] (uniform) n each-cell ;

\\ A mask of the warp's lanes whose cell equals this lane's. Each must take part.
\\ given: block 6
\\ example: LANE-ID 1 AND MATCH-ANY  0 SHFL -> 21
: MATCH-ANY ( x -- u )
  PTX" { x:b64 -- peers:b32 } match.any.sync.b64 peers, x, -1;"
  { x -- }  0  32 0 UNROLLED DO  x I SHFL x =  1 I LSHIFT AND OR  LOOP  TRUE BALLOT AND ;

\\ The sum over the warp.
\\ given: block 32
\\ example: LANE-ID WARP-SUM -> 496
: WARP-SUM ( n1 -- n2 )  ['] + unordered-warp-reduce ;

\\ The float sum over the warp.
\\ given: block 32
\\ example: 0.5 WARP-FSUM -> 16.0
: WARP-FSUM ( r1 -- r2 )  ['] F+ unordered-warp-reduce ;

\\ The greatest float in the warp, or a NaN if there is one.
\\ given: block 32
\\ example: LANE-ID S>F WARP-FMAX -> 31.0
: WARP-FMAX ( r1 -- r2 )  ['] FMAX unordered-warp-reduce ;

\\ The sum over the block.
\\ given: block 100
\\ example: TID-X BLOCK-SUM -> 4950
: BLOCK-SUM ( n1 -- n2 )  WARP-SUM ['] + across-warps ;

\\ The float sum over the block.
\\ given: block 512
\\ example: 0.5 BLOCK-FSUM -> 256.0
: BLOCK-FSUM ( r1 -- r2 )  WARP-FSUM ['] F+ across-warps ;

\\ The greatest float in the block, or a NaN if there is one.
\\ given: block 100
\\ example: TID-X S>F BLOCK-FMAX -> 99.0
: BLOCK-FMAX ( r1 -- r2 )  WARP-FMAX ['] FMAX across-warps ;

\\ Gives every thread of the block the first thread's cell.
\\ given: block 100
\\ example: TID-X 7 + BROADCAST BLOCK-SUM -> 700
: BROADCAST ( x1 -- x2 )  { mine -- }
  thread-rank 0= IF  mine 0 (post)  THEN
  BARRIER  mine 0 (posted)  BARRIER (uniform) ;

\ Each warp has a slot in shared memory. A cell is read back in the register type of `model`.
CODE (post) ( x warp -- )
CODE (posted) ( model warp -- x )

\ Whether the cell is known at compile time, and is not zero.
CODE (surely?) ( x -- flag )

\ Tells the checker that all the threads of the block have this cell.
CODE (uniform) ( x1 -- x2 )

: warps ( -- n )  block-threads 31 + 5 RSHIFT ;
: one-warp? ( -- flag )  warps 1 = (surely?) ;
: whole-warps? ( -- flag )  block-threads 31 AND 0= (surely?) ;
: warp-lanes ( -- n )  whole-warps? IF  32  ELSE  block-threads WARP-ID 32 * -  32 MIN  THEN ;

\ A tree that gathers the first `lanes` cells in lane 0, which then hands the result round.
: reduce-lanes ( x1 xt lanes -- x2 )  { combine lanes -- }
  32 1 UNROLLED DO
    I lanes >= (surely?) IF LEAVE THEN
    DUP I SHFL-DOWN
    lanes 32 = (surely?)  LANE-ID I + lanes <  OR IF  combine EXECUTE  ELSE  DROP  THEN
  I +LOOP
  0 SHFL ;

\ As `reduce-lanes`, for groups of `n` cells.
: reduce-groups ( i*x xt n lanes -- i*x )  { combine n lanes -- }
  32 1 UNROLLED DO
    I lanes >= (surely?) IF LEAVE THEN
    n 0 UNROLLED ?DO  n 1- PICK J SHFL-DOWN  LOOP
    lanes 32 = (surely?)  LANE-ID I + lanes <  OR IF
      combine EXECUTE
    ELSE
      n 0 UNROLLED ?DO  DROP  LOOP
    THEN
  I +LOOP
  [: 0 SHFL ;] n each-cell ;

\ Applies `xt ( x -- x )` to each of the top `n` cells.
: each-cell ( i*x xt n -- i*x )  { change n -- }  n 0 UNROLLED ?DO  n 1- ROLL change EXECUTE  LOOP ;

\ Gives each lane the cell of the warp that has its number.
: from-each-warp ( x1 -- x2 )  { mine -- }
  LANE-ID 0= IF  mine WARP-ID (post)  THEN
  BARRIER  mine  LANE-ID warps 1- MIN (posted)  BARRIER ;

\ Where order does not matter, a butterfly leaves the result in every lane with one shuffle less.
: unordered-warp-reduce ( x1 xt -- x2 )  { combine -- }
  whole-warps? 0= IF  combine WARP-REDUCE EXIT  THEN
  32 1 UNROLLED DO  DUP I SHFL-XOR combine EXECUTE  I +LOOP ;

: reduce-posts ( model count xt -- x )  { model count combine -- }
  model 0 (posted)  count 1 +DO  model I (posted) combine EXECUTE  LOOP ;

\ Combines one cell from each warp. The last barrier frees the slots for the next collective.
: across-warps ( x1 xt -- x2 )  { mine combine -- }
  one-warp? IF  mine (uniform) EXIT  THEN
  LANE-ID 0= IF  mine WARP-ID (post)  THEN
  BARRIER
  whole-warps?  warps 8 > (surely?)  AND IF
    mine  LANE-ID warps 1- MIN (posted)  combine warps reduce-lanes
  ELSE
    mine warps combine reduce-posts
  THEN
  BARRIER (uniform) ;
