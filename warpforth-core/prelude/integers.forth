\ Arithmetic, logic and comparison on 64-bit cells.

\# Integers

\\ Adds. All integer arithmetic wraps.
\\ example: 2 3 + -> 5
CODE + ( n1 n2 -- n3 )

\\ Subtracts.
\\ example: 2 3 - -> -1
CODE - ( n1 n2 -- n3 )

\\ Multiplies.
\\ example: 2 3 * -> 6
CODE * ( n1 n2 -- n3 )

\\ Divides, rounding toward zero. A zero divisor is a fault.
\\ example: -7 2 / -> -3
CODE / ( n1 n2 -- n3 )

\\ The remainder of `/`, which has the sign of `n1`.
\\ example: -7 2 MOD -> -1
CODE MOD ( n1 n2 -- n3 )

\\ The remainder and the quotient.
\\ example: 7 2 /MOD -> 1 3
: /MOD ( n1 n2 -- n3 n4 )  2DUP MOD -ROT / ;

\\ Divides unsigned numbers.
\\ example: -2 -3 U/ -> 1
CODE U/ ( u1 u2 -- u3 )

\\ The remainder of `U/`.
\\ example: -1 10 UMOD -> 5
CODE UMOD ( u1 u2 -- u3 )

\\ The same as `+`.
\\ example: 2 3 ADD -> 5
: ADD ( n1 n2 -- n3 )  + ;

\\ The same as `-`.
\\ example: 2 3 SUB -> -1
: SUB ( n1 n2 -- n3 )  - ;

\\ The same as `*`.
\\ example: 2 3 MUL -> 6
: MUL ( n1 n2 -- n3 )  * ;

\\ The same as `/`.
\\ example: 7 2 DIV -> 3
: DIV ( n1 n2 -- n3 )  / ;

\\ Adds one.
\\ example: 4 1+ -> 5
: 1+ ( n1 -- n2 )  1 + ;

\\ Subtracts one.
\\ example: 4 1- -> 3
: 1- ( n1 -- n2 )  1 - ;

\\ Doubles.
\\ example: 4 2* -> 8
: 2* ( n1 -- n2 )  2 * ;

\\ Halves, rounding down.
\\ example: -5 2/ -> -3
: 2/ ( n1 -- n2 )  1 ARSHIFT ;

\\ Changes the sign.
\\ example: 4 NEGATE -> -4
: NEGATE ( n1 -- n2 )  0 SWAP - ;

\\ The magnitude.
\\ example: -4 ABS -> 4
: ABS ( n -- u )  DUP NEGATE MAX ;

\\ The lesser.
\\ example: -1 2 MIN -> -1
CODE MIN ( n1 n2 -- n3 )

\\ The greater.
\\ example: -1 2 MAX -> 2
CODE MAX ( n1 n2 -- n3 )

\\ The lesser, as unsigned numbers.
\\ example: -1 2 UMIN -> 2
CODE UMIN ( u1 u2 -- u3 )

\\ The greater, as unsigned numbers.
\\ example: -1 2 UMAX -> -1
CODE UMAX ( u1 u2 -- u3 )

\# Bits

\\ The bits that are set in both.
\\ example: 12 10 AND -> 8
CODE AND ( x1 x2 -- x3 )

\\ The bits that are set in either.
\\ example: 12 10 OR -> 14
CODE OR ( x1 x2 -- x3 )

\\ The bits that are set in just one.
\\ example: 12 10 XOR -> 6
CODE XOR ( x1 x2 -- x3 )

\\ Flips every bit.
\\ example: 5 INVERT -> -6
CODE INVERT ( x1 -- x2 )

\\ The same as `INVERT`. To negate a test of any cell, use `0=`.
\\ example: 1 NOT -> -2
: NOT ( x1 -- x2 )  INVERT ;

\\ Shifts left. A count outside 0 to 63 gives 0.
\\ example: 3 4 LSHIFT -> 48
CODE LSHIFT ( x1 u -- x2 )

\\ Shifts right, filling with zeros. A count outside 0 to 63 gives 0.
\\ example: -1 60 RSHIFT -> 15
CODE RSHIFT ( x1 u -- x2 )

\\ Shifts right, filling with the sign. A count outside 0 to 63 leaves only the sign.
\\ example: -16 2 ARSHIFT -> -4
CODE ARSHIFT ( x1 u -- x2 )

\\ Counts the set bits.
\\ example: %1011 POPCOUNT -> 3
CODE POPCOUNT ( x -- n )

\\ Counts the zeros above the highest set bit; 64 for zero.
\\ example: 1 CLZ -> 63
CODE CLZ ( x -- n )

\\ Counts the zeros below the lowest set bit; 64 for zero.
\\ example: 40 CTZ -> 3
: CTZ ( x -- n )  DUP 1- SWAP INVERT AND POPCOUNT ;

\# Comparisons

\\ A cell with every bit set.
\\ example: TRUE -> -1
CODE TRUE ( -- flag )

\\ Zero.
\\ example: FALSE -> 0
CODE FALSE ( -- flag )

\\ Whether the cells are equal.
\\ example: 2 2 = -> -1
CODE = ( x1 x2 -- flag )

\\ Whether the cells differ.
\\ example: 1 2 <>  2 2 <> -> -1 0
CODE <> ( x1 x2 -- flag )

\\ Whether `n1` is less.
\\ example: -1 2 < -> -1
CODE < ( n1 n2 -- flag )

\\ Whether `n1` is greater.
\\ example: 2 -1 >  2 2 > -> -1 0
: > ( n1 n2 -- flag )  SWAP < ;

\\ Whether `n1` is less or equal.
\\ example: 2 2 <= -> -1
CODE <= ( n1 n2 -- flag )

\\ Whether `n1` is greater or equal.
\\ example: 2 2 >=  1 2 >= -> -1 0
: >= ( n1 n2 -- flag )  SWAP <= ;

\\ Whether `u1` is less, as unsigned numbers.
\\ example: 2 -1 U<  -1 2 U< -> -1 0
CODE U< ( u1 u2 -- flag )

\\ Whether `u1` is greater, as unsigned numbers.
\\ example: -1 2 U> -> -1
: U> ( u1 u2 -- flag )  SWAP U< ;

\\ Whether `u1` is less or equal, as unsigned numbers.
\\ example: 2 -1 U<= -> -1
CODE U<= ( u1 u2 -- flag )

\\ Whether `u1` is greater or equal, as unsigned numbers.
\\ example: -1 2 U>=  2 -1 U>= -> -1 0
: U>= ( u1 u2 -- flag )  SWAP U<= ;

\\ Whether the cell is zero.
\\ example: 0 0=  5 0= -> -1 0
CODE 0= ( x -- flag )

\\ Whether the cell is not zero.
\\ example: 5 0<> -> -1
CODE 0<> ( x -- flag )

\\ Whether `n` is negative.
\\ example: -5 0< -> -1
: 0< ( n -- flag )  0 < ;

\\ Whether `n` is positive.
\\ example: 5 0>  0 0> -> -1 0
: 0> ( n -- flag )  0 > ;

\\ Whether `n` is zero or negative.
\\ example: 0 0<= -> -1
: 0<= ( n -- flag )  0 <= ;

\\ Whether `n` is zero or positive.
\\ example: 0 0>=  -5 0>= -> -1 0
: 0>= ( n -- flag )  0 >= ;

\\ Whether `n1` is at least `n2` and less than `n3`.
\\ example: 3 0 3 WITHIN  2 0 3 WITHIN -> 0 -1
: WITHIN ( n1 n2 n3 -- flag )  OVER - -ROT - U> ;
