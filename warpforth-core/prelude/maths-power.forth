\ Powers and roots.

\# Maths functions

\\ Raises r1 to the power r2. A negative r1 needs a whole r2, and the special cases are C's.
\\ Error: 1 ulp in f32, 1 in f64. `math fast` approximates it in f32.
\\ example: -2.0 3.0 F** -> -8.0
: F** ( r1 r2 -- r3 )  { x y -- }
  1.0  x FABS y positive-power  x FABS 1.0 F= y F0= OR  (select) { magnitude -- }
  magnitude x FCOPYSIGN  magnitude  y odd-float?  (select) { result -- }
  FNAN result  x F0<  x FINF FNEG F> AND  y whole-float? 0= AND  (select) ;

\\ The reciprocal of the square root.
\\ Error: 1 ulp in f32, 1 in f64. `math fast` approximates it in f32.
\\ example: 16.0 FRSQRT -> 0.25
: FRSQRT ( r1 -- r2 )
  approximate? IF  (rsqrt) EXIT  THEN
  (f32?) IF  newton-rsqrt  ELSE  1.0 SWAP FSQRT F/  THEN ;

\\ The cube root.
\\ Error: 1 ulp in f32, 1 in f64.
\\ example: -27.0 FCBRT -> -3.0
: FCBRT ( r1 -- r2 )  { x -- }
  x FABS 1.0 F< { small? -- }  \ scaled up, so that no step is denormal
  x FABS  96 2^n 1.0 small? (select) F*  normal-cbrt  -32 2^n 1.0 small? (select) F*
  x FCOPYSIGN  x  x FABS F0>  x FABS FINF F< AND  (select) ;

\\ The square root of the sum of the squares, which do not overflow on the way.
\\ Error: 1 ulp in f32, 1 in f64.
\\ example: 3e300 -4e300 FHYPOT -> 5e300
: FHYPOT ( r1 r2 -- r3 )  FABS SWAP FABS { x y -- }
  x y FMAX  x y FMIN { long short -- }
  -70 -600 by-width 2^n  100 700 by-width 2^n  1.0
  long -50 -450 by-width 2^n F< (select)  long 50 500 by-width 2^n F> (select) { scale -- }
  long scale F* DUP  short scale F* squared  FMA FSQRT  scale inverse-power F*
  FINF SWAP  x FINF F= y FINF F= OR  (select) ;


: whole-float? ( r -- flag )  DUP FTRUNC F= ;
: odd-float?   ( r -- flag )  DUP 0.5 F* FTRUNC 2.0 minus-product  FABS 1.0 F= ;

: positive-power ( x y -- x^y )  { x y -- }
  approximate? IF  x (lg2) y F* (ex2)  ELSE
    x log-pair { high low -- }
    high x log-limits  low  y pair-scale  exp-of-pair
  THEN ;

\ ln(x) as a pair, since the exponential multiplies its error by up to 745. It is
\ n ln(2) + 2 atanh(s), where x = m 2^n and s = (m - 1) / (m + 1).
: log-pair ( x -- high low )
  root-half split-float { m n -- }
  ln(2) n pair-scale  m atanh-argument atanh-pair 2.0 F* SWAP 2.0 F* SWAP  pair+  sum>pair ;

: atanh-argument ( m -- high low )  { m -- }
  m 1.0 F-  m 1.0 F+ reciprocal { f inverse -- }
  f inverse F* { s -- }
  s  f s 2.0 minus-product s f minus-product  inverse F* ;

\ s + s^3 (1/3 + s^2 P(s^2)).
: atanh-pair ( high low -- high' low' )  { s s-low -- }
  s s-low s s-low pair* { z z-low -- }
  one-third { third third-low -- }
  third  z atanh-tail z F*  sum>pair third-low F+
  z z-low pair*  s s-low pair* { tail tail-low -- }
  s s-low tail tail-low pair+ ;

\ The reciprocal of a power of two.
: inverse-power ( r -- r' )  1.0 1.0 + SWAP - ;

\ Newton's method on the root's reciprocal needs no division. Negating a third of the bits does
\ about the same to the logarithm, and so guesses it within 4%.
: normal-cbrt ( x -- r )  { x -- }
  $54A2FA8C $553EF0FF289DD796 by-width  x F>BITS 3 U/ -
  2 3 by-width 0 UNROLLED DO  x nearer-inverse-cbrt  LOOP  squared { w -- }
  x w F* { y -- }
  y y F* { square -- }
  x square y minus-product  y y square FNEG FMA y minus-product  w one-third high-part F*  y FMA ;

: nearer-inverse-cbrt ( guess x -- guess' )  { guess x -- }
  1.0  x guess F* guess F*  guess minus-product  guess one-third high-part F*  guess FMA ;

\ In f32, and without the branches of a GPU's square root and division.
: newton-rsqrt ( x -- r )  { x -- }
  x exponent-mask XOR { swapped -- }  \ a zero for an infinity, and the reverse
  swapped  x x rsqrt-guess rough-rsqrt x nearer-rsqrt  x F0= x FINF F= OR  (select)
  FNAN SWAP  x F0<  (select) ;

\ Halving and negating the bits does about the same to the logarithm. The constant here and the one
\ in `rough-rsqrt` came from a search for the least error after both, which is 0.09%.
: rsqrt-guess ( x -- guess )  { x -- }
  x least-normal F< { denormal? -- }
  $5F0B3C00  DUP 12 fraction-bits LSHIFT + SWAP  denormal? (select)
  x 24 2^n F*  x  denormal? (select)  1 RSHIFT - ;

: rough-rsqrt ( x guess -- y )  { x guess -- }
  1.891  x guess F* guess minus-product  guess F* ;

\ Cubes the error.
: nearer-rsqrt ( y x -- y' )  { y x -- }
  1.0  x y F* y minus-product { error -- }
  error 0.375 0.5 FMA  y error F*  y FMA ;
