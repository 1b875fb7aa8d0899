\ Exponentials. Each splits its argument as n ln(2) + r, with n whole and r small, evaluates a
\ polynomial in r, and scales that by 2^n.

\# Maths functions

\\ Raises e to the power r1.
\\ Error: 1 ulp in f32, 1 in f64. `math fast` approximates it in f32.
\\ example: 1.0 FEXP -> 2.718281828459045
: FEXP ( r1 -- r2 )
  approximate? IF  log2(e) high-part F* (ex2)  ELSE
    exp-floor no-less-than  DUP exp-ceiling FMINNUM nearest-power  exp-near
  THEN ;

\\ Raises 2 to the power r1.
\\ Error: 1 ulp in f32, 1 in f64. `math fast` approximates it in f32.
\\ example: 10.0 FEXP2 -> 1024.0
: FEXP2 ( r1 -- r2 )
  approximate? IF  (ex2)  ELSE
    -152.0 -1077.0 by-width no-less-than { x -- }
    x 129.0 1025.0 by-width FMINNUM  power-zero F+ { power -- }
    x power power>float F- { r -- }
    r exp2-tail r 1.0 FMA  power scale-by
  THEN ;

\\ Raises 10 to the power r1.
\\ Error: 1 ulp in f32, 1 in f64. `math fast` approximates it in f32.
\\ example: 3.0 FALOG -> 1000.0
: FALOG ( r1 -- r2 )  { x -- }
  approximate? IF  x 3.321928095 F* (ex2)  ELSE  ln(10) x pair-scale exp-of-pair  THEN ;

\\ Raises e to the power r1 and subtracts 1, without losing digits when r1 is small.
\\ Error: 1 ulp in f32, 1 in f64.
\\ example: 1e-20 FEXPM1 -> 1e-20
: FEXPM1 ( r1 -- r2 )  { x -- }
  x -40.0 no-less-than  89.0 710.0 by-width no-more-than  bounded-expm1  x FCOPYSIGN ;

\\ The error function.
\\ Error: 2 ulp in f32, 2 in f64.
\\ example: 1.0 FERF -> 0.8427007929497149
: FERF ( r1 -- r2 )  { x -- }
  x FABS  4.0 6.0 by-width no-more-than { a -- }  \ beyond this, the result rounds to 1
  a erf-tail a a FMA  FNEG bounded-expm1  x FCOPYSIGN ;

\\ 1 minus the error function, without losing digits when r1 is large.
\\ Error: 4 ulp in f32, 4 in f64.
\\ example: 0.0 FERFC -> 1.0
: FERFC ( r1 -- r2 )  { x -- }
  x FABS  10.1 27.3 by-width no-more-than { a -- }  \ beyond this, the result rounds to 0
  a scaled-erfc  a FNEG 0.0 a pair-scale exp-of-pair F* { tail -- }
  2.0 tail F-  tail  x F0<  (select) ;


\ e^(a^2) erfc(a), as (1 + P(q)) / (1 + 2a), where q = (a - 4) / (a + 4). Each quotient is mended by
\ its remainder, which takes out the rounding of the sums too.
: scaled-erfc ( a -- r )  { a -- }
  a 4.0 F+ reciprocal { inverse -- }
  a 4.0 F- inverse F* { rough -- }
  a rough 1.0 F+ 4.0 minus-product  rough a minus-product  inverse rough FMA  erfc-tail { p -- }
  a 2.0 1.0 FMA reciprocal { scale -- }
  p scale scale FMA { r -- }
  1.0 r 2.0 F* a minus-product  p r F- F+  scale r FMA ;

\ Beyond these, e^x rounds to zero and e^x / 2 overflows.
: exp-floor   ( -- r )  -105.0 -746.0 by-width ;
: exp-ceiling ( -- r )  90.0 711.0 by-width ;

\ A `power` stands for 2^n. It is the float `rounder` + 2 bias + n, so one addition both rounds n
\ and leaves in the low bits what `scale-by` needs.
: power-zero    ( -- power )        rounder  exponent-bias 2 * S>F F+ ;
: power>float   ( power -- n )      power-zero F- ;
: halve-power   ( power -- power' ) 1 - ;
: nearest-power ( x -- power )      log2(e) high-part power-zero FMA ;

\ The power as a float, which must be a normal one.
: power-value ( power -- 2^n )  exponent-bias -  fraction-bits LSHIFT ;

\ Multiplies by the power in two halves, so that the result can overflow or be denormal.
: scale-by ( r power -- r' )  { r power -- }
  power fraction-bits 1 - LSHIFT  exponent-mask AND { first -- }
  power fraction-bits LSHIFT  first - { second -- }
  r first F* second F* ;

\ x - n ln(2). The first step is exact.
: exp-remainder ( x power -- r )  power>float { x n -- }
  ln(2) { high low -- }
  x  n high minus-product  n low minus-product ;

: small-exp   ( r -- e^r )    { r -- }  r exp-tail r 1.0 FMA  r 1.0 FMA ;
: small-expm1 ( r -- e^r-1 )  { r -- }  r expm1-tail r F*  r r FMA ;

: exp-near ( x power -- e^x )  { x power -- }
  x power exp-remainder small-exp  power scale-by ;

\ Leaves out the cases that x is below `exp-floor`, or that n is too large for a float's exponent.
: bounded-expm1 ( x -- e^x-1 )  { x -- }
  x FABS 0.41 F< { small? -- }  \ here, scaling and subtracting 1 would cancel digits
  power-zero  x nearest-power  small? (select) { power -- }
  x power exp-remainder small-expm1 { growth -- }
  power halve-power power-value { half -- }
  growth  half growth half 0.5 F- FMA 2.0 F*  small? (select) ;

: exp-of-pair ( high low -- e^x )  { high low -- }
  high exp-floor no-less-than  exp-ceiling no-more-than { x -- }
  x nearest-power { power -- }
  power power>float { n -- }
  ln(2) { ln2-high ln2-low -- }
  x n ln2-high minus-product { r-high -- }
  low 0.0  x high F=  (select)  n ln2-low minus-product { r-low -- }
  r-high r-low F+ { r -- }
  r expm1-tail  r squared  r-low FMA  r-high F+  1.0 F+  power scale-by ;
