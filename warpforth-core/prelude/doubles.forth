\ Arithmetic through 128 bits. Such a number is two cells, with the high one on top.

\# Double cells

\\ Extends a number to two cells.
\\ example: -5 S>D -> -5 -1
: S>D ( n -- low high )  DUP 63 ARSHIFT ;

\\ Keeps the low cell.
\\ example: -5 -1 D>S -> -5
: D>S ( low high -- n )  DROP ;

\\ Adds double-cell numbers.
\\ example: -1 0 1 0 D+ -> 0 1
: D+ ( low1 high1 low2 high2 -- low3 high3 )
  PTX" { a0:b64 a1:b64 b0:b64 b1:b64 -- low:b64 high:b64 }"
  PTX" add.cc.u64 low, a0, b0; addc.u64 high, a1, b1;"
  { a0 a1 b0 b1 -- }  a0 b0 +  a1 b1 +  OVER a0 U< - ;

\\ Subtracts double-cell numbers.
\\ example: 0 1 1 0 D- -> -1 0
: D- ( low1 high1 low2 high2 -- low3 high3 )
  PTX" { a0:b64 a1:b64 b0:b64 b1:b64 -- low:b64 high:b64 }"
  PTX" sub.cc.u64 low, a0, b0; subc.u64 high, a1, b1;"
  { a0 a1 b0 b1 -- }  a0 b0 -  a1 b1 -  a0 b0 U< + ;

\\ Adds a signed cell to a double-cell number.
\\ example: 0 1 -1 M+ -> -1 0
: M+ ( low1 high1 n -- low2 high2 )  S>D D+ ;

\\ The whole signed product.
\\ example: -1 2 M* -> -2 -1
: M* ( n1 n2 -- low high )  2DUP * -ROT (high*) ;

\\ The whole unsigned product.
\\ example: -1 2 UM* -> -2 1
: UM* ( u1 u2 -- low high )  2DUP * -ROT (unsigned-high*) ;

\\ The remainder and the quotient of an unsigned division. A quotient that needs more than a cell
\\ wraps.
\\ example: 1 1 2 UM/MOD -> 1 $8000000000000000
: UM/MOD ( low high u1 -- u2 u3 )  { low high divisor -- }
  high IF  low high divisor UMOD divisor long-division  ELSE  low divisor UMOD  low divisor U/  THEN ;

\\ The remainder and the quotient of a signed division that rounds toward zero.
\\ example: -7 S>D 2 SM/REM -> -1 -3
: SM/REM ( low high n1 -- n2 n3 )  { low high divisor -- }
  low S>D NIP high = IF  low divisor /MOD  ELSE
    low high high 0< negate-double-if  divisor ABS UM/MOD
    SWAP high negate-by-sign  SWAP high divisor XOR negate-by-sign
  THEN ;

\\ The remainder and the quotient of a signed division that rounds down.
\\ example: -7 S>D 2 FM/MOD -> 1 -4
: FM/MOD ( low high n1 -- n2 n3 )  { divisor -- }
  divisor SM/REM { rest quotient -- }
  rest 0<>  rest divisor XOR 0<  AND IF  rest divisor +  quotient 1-  ELSE  rest quotient  THEN ;

\\ The remainder and the quotient of `n1` times `n2`, which cannot overflow, over `n3`.
\\ example: 7 3 2 */MOD -> 1 10
: */MOD ( n1 n2 n3 -- n4 n5 )  -ROT M* ROT SM/REM ;

\\ The quotient of `*/MOD`.
\\ example: $4000000000000000 6 8 */ -> $3000000000000000
: */ ( n1 n2 n3 -- n4 )  */MOD NIP ;

\\ Converts a double-cell number to the nearest float.
\\ example: 0 1 D>F -> 18446744073709551616.0
: D>F ( low high -- r )  { low high -- }
  low high high 0< negate-double-if { small large -- }
  large CLZ { zeros -- }
  low S>D NIP high = IF  low S>F  ELSE
    \ The top 62 bits, of which the last records whether any below it is set.
    small large 66 zeros - shift-double-right
    small large zeros 62 + shift-double-left OR 0<> 1 AND  OR
    high negate-by-sign S>F  66 zeros - power-of-two F*
  THEN ;

\\ Converts a float of less than 2^127 to a double-cell number, rounding toward zero.
\\ example: -18446744073709551616.0 F>D -> 0 -1
: F>D ( r -- low high )  { number -- }
  number FABS FTRUNC { size -- }
  size 64 power-of-two F/ whole-and-fraction { high rest -- }
  rest 32 power-of-two F* whole-and-fraction  32 power-of-two F* F>S  SWAP 32 LSHIFT OR
  high  number F0< negate-double-if ;

CODE (high*) ( n1 n2 -- n3 )
CODE (unsigned-high*) ( u1 u2 -- u3 )

\ Divides a bit at a time, shifting the quotient into `low`. `high` is less than the divisor.
: long-division ( low high divisor -- remainder quotient )  { low high divisor -- }
  64 0 DO
    high 0< { carry -- }
    low high 1 shift-double-left  TO high TO low
    carry  high divisor U>=  OR IF  high divisor - TO high  1 +TO low  THEN
  LOOP
  high low ;

: negate-by-sign ( n1 sign -- n2 )  0< IF NEGATE THEN ;
: negate-double-if ( low high flag -- low high )  IF  INVERT OVER 0= -  SWAP NEGATE SWAP  THEN ;

\ A shift by a negative count gives zero, so one term of each sum vanishes.
: shift-double-left ( low high count -- low high )  { low high count -- }
  low count LSHIFT
  high count LSHIFT  low 64 count - RSHIFT OR  low count 64 - LSHIFT OR ;
: shift-double-right ( low high count -- low )  { low high count -- }
  low count RSHIFT  high 64 count - LSHIFT OR  high count 64 - RSHIFT OR ;

: power-of-two ( n -- r )  (f32?) IF  127 + 23 LSHIFT  ELSE  1023 + 52 LSHIFT  THEN ;
: whole-and-fraction ( r1 -- n r2 )  DUP FLOOR  DUP F>S -ROT F- ;
