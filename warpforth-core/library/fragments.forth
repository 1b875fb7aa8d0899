\ A warp's share of a matrix product on tensor cores.
\
\ The warp keeps its HEIGHT × WIDTH of the result as `sums`: a private array declared as
\ f32[HEIGHT/16,WIDTH/2], with four floats for each 16 × 8 fragment. Both sizes are multiples of 16.
INCLUDE tiles.forth

: (whole-squares?) ( n -- flag )  DUP 0>  SWAP 16 MOD 0=  AND ;

: sums-width { sums -- n }
  sums 1 0 AT sums - 2 / { width -- }
  [ sums (element-size) 4 <> ABORT" sums must be f32"
    width (whole-squares?) 0= ABORT" sums must be [HEIGHT/16,WIDTH/2], with WIDTH a multiple of 16" ]
  width ;

: sums-height ( sums -- n )  DUP LENGTH 32 * SWAP sums-width / ;

\ The first of the two neighbours that a lane holds in each 8 × 8 square of a fragment.
: lane-row ( -- row )  LANE-ID 4 / ;
: lane-col ( -- col )  LANE-ID 4 MOD 2* ;

\ Where that pair is, for the square at this row and column.
: pair-of { sums row col -- addr }  sums row 16 /  col 2/ row 8 / 2 MOD 2* +  AT ;

: (check-square) { tile width col -- }
  tile width (check-tile)
  col width 16 - U> ABORT" the square reaches past the tile's width" ;

: square-rows { tile width row col -- addr }
  tile width col (check-square)
  tile width  row LANE-ID 16 MOD +  col LANE-ID 16 / 8 * +  (swizzled) ;

\ The 16 × 16 square of a tile at this row and column, as the left operand of a product.
: left-fragment ( tile width row col -- a0 a1 a2 a3 )  square-rows LDMATRIX-X4 ;

\ The same square as two right operands, side by side.
: right-fragments ( tile width row col -- b0 b1 b2 b3 )  square-rows LDMATRIX-X4-TRANS ;

\ The square's transpose as two right operands.
: transposed-fragments { tile width row col -- b0 b1 b2 b3 }
  tile width col (check-square)
  tile width  row LANE-ID 8 MOD + LANE-ID 16 / 8 * +  col LANE-ID 8 AND +  (swizzled) LDMATRIX-X4 ;

\ A square of sums as a left operand; `pack` is PACK-F16 or PACK-BF16.
: sums-fragment { sums row col pack -- a0 a1 a2 a3 }
  [ row col OR 7 AND ABORT" a square of sums must start at multiples of 8"
    row sums sums-height 16 - U>  col sums sums-width 16 - U>  OR
    ABORT" the square reaches past the sums" ]
  col 16 + col UNROLLED DO  row 16 + row UNROLLED DO
    sums I J pair-of 0 TH2@ pack EXECUTE
  8 +LOOP  8 +LOOP ;

: add-fragment { a0 a1 a2 a3 b0 b1 sum mma -- }
  a0 a1 a2 a3 b0 b1  sum 0 TH4@  mma EXECUTE  sum 0 TH4! ;

\ Adds to the sums the product of a left operand with `depth` columns and a right one with as many
\ rows. `left` and `right` are ( row col -- x0 x1 x2 x3 ), and `mma` is an MMA-M16N8K16 word.
: add-product { sums depth left right mma -- }
  [ depth (whole-squares?) 0= ABORT" a product's depth must be a multiple of 16" ]
  sums sums-height { height -- }
  depth 0 UNROLLED DO  I { inner -- }
    \ The left fragments wait on the stack while the right ones pass by.
    height 0 UNROLLED DO  I inner left EXECUTE  16 +LOOP
    sums sums-width 0 UNROLLED DO
      inner I right EXECUTE { b0 b1 b2 b3 -- }
      height 0 UNROLLED DO
        height I - 4 / 1- { deep -- }
        deep PICK deep PICK deep PICK deep PICK { a0 a1 a2 a3 -- }
        a0 a1 a2 a3 b0 b1  sums I J pair-of      mma add-fragment
        a0 a1 a2 a3 b2 b3  sums I J 8 + pair-of  mma add-fragment
      16 +LOOP
    16 +LOOP
    height 4 / 0 UNROLLED DO  DROP  LOOP
  16 +LOOP ;

\ Calls `xt` ( addr row col -- ) on each pair of neighbours that the lane holds.
: each-pair { sums xt -- }
  sums sums-height 0 UNROLLED DO  sums sums-width 0 UNROLLED DO
    sums J I pair-of  J lane-row +  I lane-col +  xt EXECUTE
  8 +LOOP  8 +LOOP ;

\ Replaces each sum by what `xt` ( r row col -- r' ) makes of it.
: update-sums { sums xt -- }
  sums [: { pair row col -- }
    pair 0 TH2@ { first second -- }
    first row col xt EXECUTE  second row col 1+ xt EXECUTE  pair 0 TH2!
  ;] each-pair ;

: clear-sums { sums -- }  sums [: 2DROP { pair -- }  0.0 0.0 pair 0 TH2! ;] each-pair ;

\ Calls `store` ( from to -- ) for each run of `count` sums that starts inside the matrix. A row
\ stops at the edge, so that all its stores can share the first one's address.
: (store-runs) { sums matrix rows cols top left count store -- }
  sums sums-height 0 UNROLLED DO  I  top lane-row + I + { row y -- }
    y 0>= y rows < AND IF
      sums sums-width 4 / 0 UNROLLED DO  I 2/ 8 *  I 1 AND { col second -- }
        left lane-col + col + second + { x -- }
        x cols >= IF LEAVE THEN
        x 0>= IF  sums row col pair-of second TH  matrix y cols * x + TH  store EXECUTE  THEN
      count +LOOP
    THEN
  8 +LOOP ;

\ Writes the sums into a matrix of floats from `top` and `left` on, as far as its edges.
: store-sums { sums matrix rows cols top left -- }
  sums matrix rows cols top left
  matrix cols 2 rows-aligned?  left 1 AND 0=  AND LIKELY IF
    2 [: { from to -- }  from 0 TH2@  to 0 TH2! ;] (store-runs)
  ELSE
    1 [: { from to -- }  from 0 TH@  to 0 TH! ;] (store-runs)
  THEN ;
