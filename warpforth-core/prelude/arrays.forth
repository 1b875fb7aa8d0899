\ Access by element. These words take the type from the declaration of the array.

\# Elements

\\ The address of element `i`, which serves as an array that starts there.
\\ given: table T i16 10 20 30
\\ example: T 1 TH 1 TH@ -> 30
CODE TH ( array1 i -- array2 )

\\ Loads element `i`. On a `T[][]` parameter it gives array `i`.
\\ given: table T f32 1.5 2.5
\\ example: T 1 TH@ -> 2.5
CODE TH@ ( array i -- x )

\\ Stores element `i`.
\\ given: private A i32[4]
\\ example: 7 A 2 TH!  A 2 TH@ -> 7
CODE TH! ( x array i -- )

\\ Adds to element `i`, as floats or as integers, whichever the array holds. It is not atomic.
\\ given: private A f32[4]
\\ example: 1.5 A 2 TH+!  1.5 A 2 TH+!  A 2 TH@ -> 3.0
: TH+! ( x array i -- )  TH { element -- }
  element 0 TH@  element (holds-floats?) IF F+ ELSE + THEN  element 0 TH! ;

CODE (holds-floats?) ( array -- flag )

\\ The address of an element of a matrix.
\\ given: private A i32[2,3]
\\ example: A 1 2 AT A - -> 20
CODE AT ( array1 row col -- array2 )

\\ Loads an element of a matrix.
\\ given: private A i32[2,3]
\\ example: 7 A 5 TH!  A 1 2 AT@ -> 7
CODE AT@ ( array row col -- x )

\\ Stores an element of a matrix.
\\ given: private A i32[2,3]
\\ example: 7 A 1 0 AT!  A 3 TH@ -> 7
CODE AT! ( x array row col -- )

\\ The part of an array at an index on its first axis, as an array of the other axes. With it, any
\\ number of axes can be indexed.
\\ given: private A i32[2,3]
\\ example: 7 A 1 2 AT!  A 1 SUBARRAY  DUP LENGTH  SWAP 2 TH@ -> 3 7
CODE SUBARRAY ( array1 i -- array2 )

\\ The address of an element of an array with three axes, the slowest first.
\\ given: private A i8[2,3,4]
\\ example: A 1 2 3 AT3 A - -> 23
: AT3 ( array1 i j k -- array2 )  2>R SUBARRAY 2R> AT ;

\\ Loads an element of an array with three axes.
\\ given: private A i32[2,3,4]
\\ example: 7 A 23 TH!  A 1 2 3 AT3@ -> 7
: AT3@ ( array i j k -- x )  2>R SUBARRAY 2R> AT@ ;

\\ Stores an element of an array with three axes.
\\ given: private A i32[2,3,4]
\\ example: 7 A 1 0 1 AT3!  A 13 TH@ -> 7
: AT3! ( x array i j k -- )  2>R SUBARRAY 2R> AT! ;

\\ The address of an element of an array with four axes.
\\ given: private A i8[2,2,3,4]
\\ example: A 1 1 2 3 AT4 A - -> 47
: AT4 ( array1 i j k l -- array2 )  2>R >R SUBARRAY R> 2R> AT3 ;

\\ Loads an element of an array with four axes.
\\ given: private A i32[2,2,3,4]
\\ example: 7 A 47 TH!  A 1 1 2 3 AT4@ -> 7
: AT4@ ( array i j k l -- x )  2>R >R SUBARRAY R> 2R> AT3@ ;

\\ Stores an element of an array with four axes.
\\ given: private A i32[2,2,3,4]
\\ example: 7 A 1 0 0 1 AT4!  A 25 TH@ -> 7
: AT4! ( x array i j k l -- )  2>R >R SUBARRAY R> 2R> AT3! ;

\\ Copies the first struct to the second, which has the same type.
\\ given: struct Pair
\\ given: field key i32
\\ given: field weight i32
\\ given: private A Pair[2]
\\ example: 7 A .key!  A  A 1 TH STRUCT-COPY  A 1 TH .key@ -> 7
CODE STRUCT-COPY ( array1 array2 -- )

\\ The number of elements from the address to the end of its array.
\\ given: private A i32[2,3]
\\ example: A LENGTH  A 2 TH LENGTH -> 6 4
CODE LENGTH ( array -- n )

\\ Loads two elements from `i` on. Every vector must be aligned to its size, or to 16 bytes if it
\\ is larger.
\\ given: table T i32 1 2 3 4
\\ example: T 2 TH2@ -> 3 4
CODE TH2@ ( array i -- x0 x1 )

\\ Loads four elements.
\\ given: table T i8 1 2 3 -4
\\ example: T 0 TH4@ -> 1 2 3 -4
CODE TH4@ ( array i -- x0 x1 x2 x3 )

\\ Loads eight elements.
\\ given: table T f16 1 2 3 4 5 6 7 8
\\ example: T 0 TH8@ -> 1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0
CODE TH8@ ( array i -- x0 x1 x2 x3 x4 x5 x6 x7 )

\\ Stores two elements.
\\ given: shared A bf16[4]
\\ example: 1.5 2.5 A 2 TH2!  A 3 TH@ -> 2.5
CODE TH2! ( x0 x1 array i -- )

\\ Stores four elements.
\\ given: shared A i64[4]
\\ example: 1 2 3 4 A 0 TH4!  A 3 TH@ -> 4
CODE TH4! ( x0 x1 x2 x3 array i -- )

\\ Stores eight elements.
\\ given: shared A i8[8]
\\ example: 1 2 3 4 5 -6 7 8 A 0 TH8!  A 5 TH@  A 6 TH@ -> -6 7
CODE TH8! ( x0 x1 x2 x3 x4 x5 x6 x7 array i -- )

\\ Loads the 16 bytes from element `i` on, as four unconverted 32-bit cells.
\\ given: table T i64 1 $300000002
\\ example: T 0 RAW4@ -> 1 0 2 3
CODE RAW4@ ( array i -- x0 x1 x2 x3 )

\\ Stores the low 32 bits of four cells as 16 bytes.
\\ given: shared A i64[2]
\\ example: 1 0 2 3 A 0 RAW4!  A 1 TH@ -> $300000002
CODE RAW4! ( x0 x1 x2 x3 array i -- )

\# Atomics

\\ Adds to an element, and gives its old value. Every atomic word takes a 32- or 64-bit element of
\\ a parameter or a shared array, and this one also an f16 or a bf16. Only `ATOMIC@` and `ATOMIC!`
\\ order other accesses.
\\ given: shared A i64
\\ example: 6 A !  2 A ATOMIC+  A @ -> 6 8
CODE ATOMIC+ ( x1 array -- x2 )

\\ Keeps the lesser of an element and `x1`, and gives its old value.
\\ given: shared A i64
\\ example: 6 A !  2 A ATOMIC-MIN  A @ -> 6 2
CODE ATOMIC-MIN ( x1 array -- x2 )

\\ Keeps the greater of an element and `x1`, and gives its old value.
\\ given: shared A i64
\\ example: 6 A !  9 A ATOMIC-MAX  A @ -> 6 9
CODE ATOMIC-MAX ( x1 array -- x2 )

\\ Applies `AND` to an integer element, and gives its old value.
\\ given: shared A i64
\\ example: 6 A !  3 A ATOMIC-AND  A @ -> 6 2
CODE ATOMIC-AND ( x1 array -- x2 )

\\ Applies `OR` to an integer element, and gives its old value. With 0, it is just a load.
\\ given: shared A i64
\\ example: 6 A !  3 A ATOMIC-OR  A @ -> 6 7
CODE ATOMIC-OR ( x1 array -- x2 )

\\ Applies `XOR` to an integer element, and gives its old value.
\\ given: shared A i64
\\ example: 6 A !  3 A ATOMIC-XOR  A @ -> 6 5
CODE ATOMIC-XOR ( x1 array -- x2 )

\\ Replaces an element, and gives its old value.
\\ given: shared A i64
\\ example: 6 A !  3 A ATOMIC-SWAP  A @ -> 6 3
CODE ATOMIC-SWAP ( x1 array -- x2 )

\\ Replaces an element by `x2` if it has the bits of `x1`, and gives its old value.
\\ given: shared A i64
\\ example: 6 A !  6 9 A ATOMIC-CAS  A @ -> 6 9
CODE ATOMIC-CAS ( x1 x2 array -- x3 )

\\ Loads an element that other threads may be changing. It acquires: this thread's later accesses
\\ see all that came before the `ATOMIC!` which stored the value.
\\ given: shared A i64
\\ example: 6 A !  A ATOMIC@ -> 6
CODE ATOMIC@ ( array -- x )

\\ Stores an element that other threads may be loading with `ATOMIC@`. It releases: it follows all
\\ this thread's earlier accesses.
\\ given: shared A i64
\\ example: 6 A !  3 A ATOMIC!  A @ -> 3
CODE ATOMIC! ( x array -- )

\\ Makes the whole device see this thread's earlier accesses before its later ones.
\\ given: shared A i64
\\ example: 1 A ! FENCE A @ -> 1
CODE FENCE ( -- )
