\ Floating-point words that the hardware has. The functions are in the maths files.

\# Floats

\\ Adds.
\\ example: 1.5 2.0 F+ -> 3.5
CODE F+ ( r1 r2 -- r3 )

\\ Subtracts.
\\ example: 1.5 2.0 F- -> -0.5
CODE F- ( r1 r2 -- r3 )

\\ Multiplies.
\\ example: 1.5 2.0 F* -> 3.0
CODE F* ( r1 r2 -- r3 )

\\ Divides. `math fast` multiplies by an approximate reciprocal in f32.
\\ example: 1.5 2.0 F/ -> 0.75
CODE F/ ( r1 r2 -- r3 )

\\ Multiplies `r1` by `r2` and adds `r3`, rounding once.
\\ example: 2.0 3.0 1.0 FMA -> 7.0
CODE FMA ( r1 r2 r3 -- r4 )

\\ The square root, correctly rounded. `math fast` approximates it in f32.
\\ example: 2.25 FSQRT -> 1.5
CODE FSQRT ( r1 -- r2 )

\\ Doubles.
\\ example: 1.5 F2* -> 3.0
: F2* ( r1 -- r2 )  2.0 F* ;

\\ Halves.
\\ example: 1.5 F2/ -> 0.75
: F2/ ( r1 -- r2 )  0.5 F* ;

\\ Flips the sign.
\\ example: 1.5 FNEGATE -> -1.5
CODE FNEGATE ( r1 -- r2 )

\\ The same as `FNEGATE`.
\\ example: 1.5 FNEG -> -1.5
: FNEG ( r1 -- r2 )  FNEGATE ;

\\ Clears the sign.
\\ example: -1.5 FABS -> 1.5
CODE FABS ( r1 -- r2 )

\\ The magnitude of `r1` with the sign of `r2`.
\\ example: 1.5 -0.0 FCOPYSIGN -> -1.5
: FCOPYSIGN ( r1 r2 -- r3 )  -0.0 AND  SWAP FABS OR  BITS>F ;

\\ The lesser, or a NaN if either is one.
\\ example: 1.5 2.0 FMIN -> 1.5
CODE FMIN ( r1 r2 -- r3 )

\\ The greater, or a NaN if either is one.
\\ example: 1.5 2.0 FMAX -> 2.0
CODE FMAX ( r1 r2 -- r3 )

\\ The lesser, ignoring a NaN.
\\ example: 1.5 FNAN FMINNUM -> 1.5
CODE FMINNUM ( r1 r2 -- r3 )

\\ The greater, ignoring a NaN.
\\ example: FNAN 2.0 FMAXNUM -> 2.0
CODE FMAXNUM ( r1 r2 -- r3 )

\\ Rounds down to a whole number.
\\ example: -1.5 FLOOR -> -2.0
CODE FLOOR ( r1 -- r2 )

\\ Rounds up to a whole number.
\\ example: 1.25 FCEIL -> 2.0
CODE FCEIL ( r1 -- r2 )

\\ Rounds to the nearest whole number, ties to even.
\\ example: 2.5 FROUND -> 2.0
CODE FROUND ( r1 -- r2 )

\\ Rounds toward zero to a whole number.
\\ example: -1.5 FTRUNC -> -1.0
CODE FTRUNC ( r1 -- r2 )

\\ Converts an integer to the nearest float.
\\ example: -3 S>F -> -3.0
CODE S>F ( n -- r )

\\ Converts an unsigned integer to the nearest float.
\\ example: -1 U>F -> 18446744073709551616.0
CODE U>F ( u -- r )

\\ Converts to an integer, rounding toward zero and saturating. A NaN gives the most negative
\\ number.
\\ example: -3.9 F>S -> -3
CODE F>S ( r -- n )

\\ A float's bits, as an integer. Those of an f32 are zero-extended.
\\ example: 1.0 F>BITS -> $3FF0000000000000
CODE F>BITS ( r -- u )

\\ The float that has these bits: the low 32, for an f32.
\\ example: 1 62 LSHIFT BITS>F -> 2.0
CODE BITS>F ( u -- r )

\\ Positive infinity.
\\ example: FINF 1e308 F> -> -1
: FINF ( -- r )  1.0 0.0 F/ ;

\\ A NaN.
\\ example: FNAN FNAN F= -> 0
: FNAN ( -- r )  0.0 0.0 F/ ;

\\ Whether the float is a NaN.
\\ example: FNAN FNAN?  FINF FNAN? -> -1 0
: FNAN? ( r -- flag )  DUP F= 0= ;

\\ Whether the floats are equal. Every float comparison with a NaN is false.
\\ example: 0.0 -0.0 F= -> -1
CODE F= ( r1 r2 -- flag )

\\ Whether one float is less or greater than the other.
\\ example: 1.0 2.0 F<>  1.0 FNAN F<> -> -1 0
CODE F<> ( r1 r2 -- flag )

\\ Whether `r1` is less.
\\ example: 1.0 2.0 F< -> -1
CODE F< ( r1 r2 -- flag )

\\ Whether `r1` is greater.
\\ example: 2.0 1.0 F>  1.0 1.0 F> -> -1 0
: F> ( r1 r2 -- flag )  SWAP F< ;

\\ Whether `r1` is less or equal.
\\ example: 2.0 2.0 F<= -> -1
CODE F<= ( r1 r2 -- flag )

\\ Whether `r1` is greater or equal.
\\ example: 2.0 2.0 F>=  1.0 2.0 F>= -> -1 0
: F>= ( r1 r2 -- flag )  SWAP F<= ;

\\ Whether the float is zero, of either sign.
\\ example: -0.0 F0= -> -1
: F0= ( r -- flag )  0.0 F= ;

\\ Whether the float is less than zero.
\\ example: -0.5 F0<  -0.0 F0< -> -1 0
: F0< ( r -- flag )  0.0 F< ;

\\ Whether the float is greater than zero.
\\ example: 0.5 F0> -> -1
: F0> ( r -- flag )  0.0 F> ;

\\ Rounds two floats to f16, and packs them into 32 bits with `r1` in the low half.
\\ example: 1.0 2.0 PACK-F16 -> $40003C00
CODE PACK-F16 ( r1 r2 -- x )

\\ Rounds two floats to bf16, and packs them into 32 bits with `r1` in the low half.
\\ example: 1.0 2.0 PACK-BF16 -> $40003F80
CODE PACK-BF16 ( r1 r2 -- x )

\\ The two floats that `PACK-F16` packed.
\\ example: $40003C00 UNPACK-F16 -> 1.0 2.0
CODE UNPACK-F16 ( x -- r1 r2 )

\\ The two floats that `PACK-BF16` packed.
\\ example: $40003F80 UNPACK-BF16 -> 1.0 2.0
CODE UNPACK-BF16 ( x -- r1 r2 )

\\ Runs the token with its arithmetic in f32, in a kernel whose floats are f64.
\\ example: 1.0 3.0 ' F/ IN-F32 -> 0.3333333432674408
CODE IN-F32 ( i*x xt -- j*x )

\\ Runs the token under `math fast`.
\\ example: 1.0 4.0 [: FSQRT F/ ;] FAST-MATH -> 0.5
CODE FAST-MATH ( i*x xt -- j*x )

\\ Runs the token under `math strict`.
\\ example: 1.0 2.0 3.0 [: F* F+ ;] STRICT-MATH -> 7.0
CODE STRICT-MATH ( i*x xt -- j*x )

\ Constants that tell the kernel's float width and whether it asked for `math fast`.
CODE (f32?) ( -- flag )
CODE (fast?) ( -- flag )

\ Conversions between the kernel's width and f64, and a way to run code at that width.
CODE (widen) ( r1 -- r2 )
CODE (narrow) ( r1 -- r2 )
CODE (in-f64) ( i*x xt -- j*x )

\ The hardware's approximations, for f32 only.
CODE (ex2) ( r1 -- r2 )
CODE (lg2) ( r1 -- r2 )
CODE (sin) ( r1 -- r2 )
CODE (cos) ( r1 -- r2 )
CODE (tanh) ( r1 -- r2 )
CODE (rsqrt) ( r1 -- r2 )
CODE (rcp) ( r1 -- r2 )
