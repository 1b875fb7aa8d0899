\ Sines, cosines and tangents. Each splits its angle into whole quarter turns and a remainder of at
\ most pi/4, and evaluates a polynomial in the remainder.

\# Maths functions

\\ Half a turn, in radians.
\\ example: PI -> 3.141592653589793
: PI ( -- r )  3.141592653589793 ;

\\ The sine of an angle in radians, however large.
\\ Error: 2 ulp in f32, 2 in f64. `math fast` approximates it in f32.
\\ example: 0.5 FSIN -> 0.479425538604203
: FSIN ( r1 -- r2 )  approximate? IF  (sin)  ELSE  quarter-turns turned-sine  THEN ;

\\ The cosine of an angle in radians, however large.
\\ Error: 2 ulp in f32, 2 in f64. `math fast` approximates it in f32.
\\ example: 0.5 FCOS -> 0.8775825618903728
: FCOS ( r1 -- r2 )  approximate? IF  (cos)  ELSE  quarter-turns 1 + turned-sine  THEN ;

\\ The sine r2 and the cosine r3 of an angle in radians, for little more than the cost of one.
\\ Error: 2 ulp in f32, 2 in f64. `math fast` approximates it in f32.
\\ example: 0.0 FSINCOS -> 0.0 1.0
: FSINCOS ( r1 -- r2 r3 )
  approximate? IF  DUP (sin) SWAP (cos)  ELSE
    quarter-turns { r quarters -- }
    r quarters turned-sine  r quarters 1 + turned-sine
  THEN ;

\\ The tangent of an angle in radians, however large.
\\ Error: 3 ulp in f32, 2 in f64. `math fast` approximates it in f32.
\\ example: 0.5 FTAN -> 0.5463024898437905
: FTAN ( r1 -- r2 )
  approximate? IF  DUP (sin) SWAP (cos) (rcp) F*  ELSE
    quarter-turns { r quarters -- }
    r small-cotangent FNEG  r small-tangent  quarters 1 AND  (select)
  THEN ;


\ The sine of r plus some quarter turns.
: turned-sine ( r quarters -- r' )  { r quarters -- }
  r small-cosine  r small-sine  quarters 1 AND  (select)
  quarters 1 RSHIFT flip-sign ;

\ Adding 0.0 to the cube makes a negative zero come out negative.
: small-sine ( r -- r' )  { r -- }
  r squared sin-tail  r r squared 0.0 FMA  r FMA ;

: small-cosine  ( r -- r' )  squared { z -- }  z cos-tail z 1.0 FMA ;
: small-tangent ( r -- r' )  [: tan-tail ;] odd-series ;

\ In f64, a Newton step takes out the tangent's own rounding error.
: small-cotangent ( r -- r' )  { r -- }
  r small-tangent DUP reciprocal { tangent inverse -- }
  (f32?) IF  inverse  ELSE
    r squared tan-tail  r r squared F*  r tangent F-  FMA { lost -- }
    1.0  tangent inverse minus-product  lost inverse minus-product  inverse inverse FMA
  THEN ;

\ Splits x as r + quarters pi/2. Only the two low bits of `quarters` count.
: quarter-turns ( x -- r quarters )
  DUP FABS  65536.0 2147483648.0 by-width F>= IF  many-quarter-turns  ELSE  few-quarter-turns  THEN ;

\ Three parts of pi/2, all positive so that a negative zero keeps its sign.
: pi/2-parts ( -- first second third )
  (f32?) IF    1.5707963           7.5497894e-8           5.390303e-15
         ELSE  1.5707963267948966  6.123233995736765e-17  1.082856673921914e-32  THEN ;

\ Cody and Waite's reduction.
: few-quarter-turns ( x -- r quarters )  { x -- }
  x 0.6366197723675814 rounder FMA { rounded -- }
  rounded rounder F- { n -- }
  pi/2-parts { first second third -- }
  x  n first minus-product  n second minus-product  n third minus-product
  rounded 3 AND ;


\ Payne and Hanek's reduction, which is exact at any size. It multiplies x by 2/pi in fixed point,
\ using only the 192 bits of 2/pi that matter: earlier ones add whole turns, and later ones nothing.
: many-quarter-turns ( x -- r quarters )  { x -- }
  x quarters-in-fixed-point { high low -- }
  high 2 LSHIFT  low 62 RSHIFT OR  low 2 LSHIFT  fraction>radians
  x sign-position RSHIFT { negative -- }
  negative flip-sign  x 0.0 ROT FMA  \ an infinite angle gives a NaN
  high 61 RSHIFT 1 + 1 RSHIFT  negative NEGATE XOR negative +  3 AND ;

\ |x| 2/pi modulo 4, with 126 bits after the point.
: quarters-in-fixed-point ( x -- high low )  { x -- }
  x fraction-field least-normal OR { digits -- }
  x exponent-field  exponent-bias fraction-bits + -  62 +  2/pi-window { first second third -- }
  digits second UM* { middle top -- }
  digits third UM* NIP  middle + { low -- }
  digits first *  top +  low middle U< -  low ;

\ Turns a signed fraction of a quarter turn, with 128 bits after the point, into radians.
: fraction>radians ( high low -- r )  { high low -- }
  high 63 ARSHIFT { sign -- }
  high sign XOR CLZ { zeros -- }
  high sign XOR  low sign XOR  zeros shifted-pair
  $C90FDAA22168C235 UM* NIP  1 RSHIFT S>F  \ times pi/4
  -62 zeros - 2^n F*  sign flip-sign ;

\ The high cell of a double cell shifted left.
: shifted-pair ( high low count -- high' )  { high low count -- }
  high count LSHIFT  low 64 count - RSHIFT  OR ;

\ Three cells of the bits of 2/pi, from a position that counts 64 zeros before the point.
: 2/pi-window ( position -- first second third )  { position -- }
  0 0 0 0
  position 0 MAX 6 RSHIFT 3 +  0 DO  { a b c d -- }  b c d  I 2/pi-cell  LOOP
  position 63 AND { a b c d count -- }
  a b count shifted-pair  b c count shifted-pair  c d count shifted-pair ;

\ floor(2^(64 i + 64) 2/pi) modulo 2^64. An f32 never needs more than five.
: 2/pi-cell ( i -- u )  { index -- }
  $A2F9836E4E441529  $FC2757D1F534DDC0 index 1 or-at  $DB6295993C439041 index 2 or-at
  $FE5163ABDEBBC561 index 3 or-at  $B7246E3A424DD2E0 index 4 or-at
  (f32?) 0= IF
    $06492EEA09D1921C index  5 or-at  $FE1DEB1CB129A73E index  6 or-at
    $E88235F52EBB4484 index  7 or-at  $E99C7026B45F7E41 index  8 or-at
    $3991D639835339F4 index  9 or-at  $9C845F8BBDF9283B index 10 or-at
    $1FF897FFDE05980F index 11 or-at  $EF2F118B5A0A6D1F index 12 or-at
    $6D367ECF27CB09B7 index 13 or-at  $4F463F669E5FEA2D index 14 or-at
    $7527BAC7EBE5F17B index 15 or-at  $3D0739F78A5292EA index 16 or-at
    $6BFB5FB11F8D5D08 index 17 or-at  $56033046FC7B6BAB index 18 or-at
  THEN ;

\ One row of a table that needs neither memory nor branches.
: or-at ( u entry index row -- u|entry )  <> (select) ;
