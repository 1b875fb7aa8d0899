\ The remainder of a division of floats, which is always exact.

\# Maths functions

\\ What is left of r1 after taking r2 from it a whole number of times, with the sign of r1.
\\ Error: 0 ulp in f32, 0 in f64.
\\ example: -7.5 2.0 FMOD -> -1.5
: FMOD ( r1 r2 -- r3 )  FABS { x divisor -- }
  divisor 1.0 split-float DROP { digits -- }
  x FABS  FNAN  x FABS FINF F<  divisor F0> AND  (select)
  BEGIN  DUP divisor F>=  WHILE  divisor digits partial-remainder  REPEAT
  x FCOPYSIGN ;


\ The remainder by the divisor times a power of two, which is large enough that the quotient is a
\ whole float. `digits` is the divisor scaled to between 1 and 2. The nearest quotient leaves less
\ than a step, and so an exact rest, even if the division is as inexact as Vulkan allows.
: partial-remainder ( x divisor digits -- x' )  { x divisor digits -- }
  x exponent-mask AND  3 fraction-bits - 2^n F*  digits F*  divisor FMAXNUM { step -- }
  x  x step F/ FROUND 1.0 FMAXNUM  step minus-product { rest -- }
  rest step F+  rest  rest F0<  (select) ;  \ the quotient may have been rounded up
