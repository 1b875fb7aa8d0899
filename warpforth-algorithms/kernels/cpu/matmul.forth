\! const T f32
\! const SUM f32
\! const WIDTH 16     \ columns of a block: two vectors of sums
\! const HEIGHT 192   \ its rows
\! const DEPTH 256    \ rows of B that stay in the first cache

\ C = A·B, for any sizes. A thread has a column, and keeps six rows of it in registers at a time.
\! kernel matmul-panels
\! param ROWS i64
\! param INNER i64
\! param COLS i64
\! param A T[ROWS,INNER] in
\! param B T[INNER,COLS] in
\! param C T[ROWS,COLS] out
\! shared PANEL SUM[DEPTH,WIDTH]
\! shared SUMS SUM[HEIGHT,WIDTH]
\! private SIX SUM[6]
\! block WIDTH
\! grid COLS/WIDTH,ROWS/HEIGHT

: top ( -- row )  BID-Y HEIGHT * ;
: rows-here ( -- n )  ROWS top - HEIGHT MIN ;

\ B's rows lie far apart, and would share a few sets of the cache.
: pack { start count -- }
  count 0 +DO
    GLOBAL-X COLS < IF  B start I + GLOBAL-X AT@  ELSE  0.0  THEN  PANEL I TID-X AT!
  LOOP ;

\ Past the last row, that row is multiplied again, for sums that are not stored.
: multiply-six { y start count -- }
  6 0 UNROLLED DO  start IF  SUMS y I + TID-X AT@  ELSE  0.0  THEN  SIX I TH!  LOOP
  count 0 +DO
    PANEL I TID-X AT@ { from-b -- }
    6 0 UNROLLED DO
      A  top y + I + ROWS 1- MIN  start J +  AT@  from-b  SIX I TH@  FMA  SIX I TH!
    LOOP
  LOOP
  6 0 UNROLLED DO  SIX I TH@  SUMS y I + TID-X AT!  LOOP ;

INNER 0 +DO
  I  INNER I - DEPTH MIN { start count -- }
  start count pack
  rows-here 5 + 6 / HEIGHT 6 / MIN 0 +DO  I 6 * start count multiply-six  LOOP
DEPTH +LOOP
GLOBAL-X COLS < IF
  rows-here 0 +DO  SUMS I TID-X AT@  C top I + GLOBAL-X AT!  LOOP
THEN
