\ Access by byte address. Each word works in every kind of memory, and checks bounds and alignment.

\# Memory

\\ Loads a cell.
\\ given: private A i64
\\ example: -5 A !  A @ -> -5
CODE @ ( addr -- x )

\\ Stores a cell.
\\ given: private A i64
\\ example: -5 A !  A @ -> -5
CODE ! ( x addr -- )

\\ Loads an f64.
\\ given: private A f64
\\ example: 1.5 A F!  A F@ -> 1.5
CODE F@ ( addr -- r )

\\ Stores an f64.
\\ given: private A f64
\\ example: 1.5 A F!  A F@ -> 1.5
CODE F! ( r addr -- )

\\ Loads an f32.
\\ given: private A f32
\\ example: 1.5 A F32!  A F32@ -> 1.5
CODE F32@ ( addr -- r )

\\ Stores an f32, rounded to nearest even.
\\ given: private A f32
\\ example: 1.5 A F32!  A F32@ -> 1.5
CODE F32! ( r addr -- )

\\ Loads an f16.
\\ given: private A f16
\\ example: 2049.0 A HF!  A HF@ -> 2048.0
CODE HF@ ( addr -- r )

\\ Stores an f16, rounded to nearest even.
\\ given: private A f16
\\ example: 2049.0 A HF!  A HF@ -> 2048.0
CODE HF! ( r addr -- )

\\ Loads a bf16.
\\ given: private A bf16
\\ example: 257.0 A BF!  A BF@ -> 256.0
CODE BF@ ( addr -- r )

\\ Stores a bf16, rounded to nearest even.
\\ given: private A bf16
\\ example: 257.0 A BF!  A BF@ -> 256.0
CODE BF! ( r addr -- )

\\ Loads 8 bits, and extends the sign.
\\ given: private A i8
\\ example: 255 A I8!  A I8@ -> -1
CODE I8@ ( addr -- n )

\\ Stores the low 8 bits.
\\ given: private A i8
\\ example: 255 A I8!  A I8@ -> -1
CODE I8! ( x addr -- )

\\ Loads 16 bits, and extends the sign.
\\ given: private A i16
\\ example: 65535 A I16!  A I16@ -> -1
CODE I16@ ( addr -- n )

\\ Stores the low 16 bits.
\\ given: private A i16
\\ example: 65535 A I16!  A I16@ -> -1
CODE I16! ( x addr -- )

\\ Loads 32 bits, and extends the sign.
\\ given: private A i32
\\ example: $FFFFFFFF A I32!  A I32@ -> -1
CODE I32@ ( addr -- n )

\\ Stores the low 32 bits.
\\ given: private A i32
\\ example: $FFFFFFFF A I32!  A I32@ -> -1
CODE I32! ( x addr -- )

\\ Loads 8 bits, and fills with zeros.
\\ given: private A u8
\\ example: -1 A U8!  A U8@ -> 255
CODE U8@ ( addr -- u )

\\ Stores the low 8 bits.
\\ given: private A u8
\\ example: -1 A U8!  A U8@ -> 255
CODE U8! ( x addr -- )

\\ Loads 16 bits, and fills with zeros.
\\ given: private A u16
\\ example: -1 A U16!  A U16@ -> 65535
CODE U16@ ( addr -- u )

\\ Stores the low 16 bits.
\\ given: private A u16
\\ example: -1 A U16!  A U16@ -> 65535
CODE U16! ( x addr -- )

\\ Loads 32 bits, and fills with zeros.
\\ given: private A u32
\\ example: -1 A U32!  A U32@ -> $FFFFFFFF
CODE U32@ ( addr -- u )

\\ Stores the low 32 bits.
\\ given: private A u32
\\ example: -1 A U32!  A U32@ -> $FFFFFFFF
CODE U32! ( x addr -- )

\\ The same as `U8@`.
\\ given: private A u8
\\ example: 200 A C!  A C@ -> 200
: C@ ( addr -- u )  U8@ ;

\\ The same as `U8!`.
\\ given: private A u8
\\ example: 257 A C!  A C@ -> 1
: C! ( x addr -- )  U8! ;

\\ The same as `F@`.
\\ given: private A f64
\\ example: 1.5 A DF!  A DF@ -> 1.5
: DF@ ( addr -- r )  F@ ;

\\ The same as `F!`.
\\ given: private A f64
\\ example: 1.5 A DF!  A F@ -> 1.5
: DF! ( r addr -- )  F! ;

\\ Adds to a cell in memory. It is not atomic.
\\ given: private A i64
\\ example: 2 A +!  3 A +!  A @ -> 5
: +! ( n addr -- )  TUCK @ + SWAP ! ;

\\ Adds to an f64 in memory. It is not atomic.
\\ given: private A f64
\\ example: 1.5 A F+!  1.5 A F+!  A F@ -> 3.0
: F+! ( r addr -- )  TUCK F@ F+ SWAP F! ;

\\ Loads two cells; the first in memory goes on top.
\\ given: private A i64[2]
\\ example: 7 A !  A 2@ -> 0 7
: 2@ ( addr -- x1 x2 )  DUP CELL+ @ SWAP @ ;

\\ Stores two cells; the top one goes first.
\\ given: private A i64[2]
\\ example: 1 2 A 2!  A @ -> 2
: 2! ( x1 x2 addr -- )  TUCK ! CELL+ ! ;

\\ Sets `u` bytes to `x`.
\\ given: private A i64
\\ example: A 2 1 FILL  A @ -> 257
: FILL ( addr u x -- )  { start count byte -- }  count 0 ?DO  byte start I + (store-byte)  LOOP ;

\\ Sets `u` bytes to zero.
\\ given: private A i64
\\ example: -1 A !  A 1 ERASE  A @ -> -256
: ERASE ( addr u -- )  0 FILL ;

\\ Copies `u` bytes from `addr1` to `addr2`, which may overlap.
\\ given: private A i64
\\ example: $0201 A !  A A 1+ 2 MOVE  A @ -> $020101
: MOVE ( addr1 addr2 u -- )  { from into count -- }
  from into < { backward -- }
  count 0 ?DO
    count 1- I -  I  backward (select) { offset -- }
    from offset + (load-byte)  into offset + (store-byte)
  LOOP ;

\ `C@` and `C!` for an array of any type.
CODE (load-byte) ( addr -- u )
CODE (store-byte) ( x addr -- )

\# Shared memory

\\ `@` for a shared array.
\\ given: shared A i64
\\ example: -5 A S!  A S@ -> -5
CODE S@ ( addr -- x )

\\ `!` for a shared array.
\\ given: shared A i64
\\ example: -5 A S!  A S@ -> -5
CODE S! ( x addr -- )

\\ `F@` for a shared array.
\\ given: shared A f64
\\ example: 1.5 A SF!  A SF@ -> 1.5
CODE SF@ ( addr -- r )

\\ `F!` for a shared array.
\\ given: shared A f64
\\ example: 1.5 A SF!  A SF@ -> 1.5
CODE SF! ( r addr -- )

\\ `F32@` for a shared array.
\\ given: shared A f32
\\ example: 1.5 A SF32!  A SF32@ -> 1.5
CODE SF32@ ( addr -- r )

\\ `F32!` for a shared array.
\\ given: shared A f32
\\ example: 1.5 A SF32!  A SF32@ -> 1.5
CODE SF32! ( r addr -- )

\\ `HF@` for a shared array.
\\ given: shared A f16
\\ example: 2049.0 A SHF!  A SHF@ -> 2048.0
CODE SHF@ ( addr -- r )

\\ `HF!` for a shared array.
\\ given: shared A f16
\\ example: 2049.0 A SHF!  A SHF@ -> 2048.0
CODE SHF! ( r addr -- )

\\ `BF@` for a shared array.
\\ given: shared A bf16
\\ example: 257.0 A SBF!  A SBF@ -> 256.0
CODE SBF@ ( addr -- r )

\\ `BF!` for a shared array.
\\ given: shared A bf16
\\ example: 257.0 A SBF!  A SBF@ -> 256.0
CODE SBF! ( r addr -- )

\\ `I8@` for a shared array.
\\ given: shared A i8
\\ example: 255 A SI8!  A SI8@ -> -1
CODE SI8@ ( addr -- n )

\\ `I8!` for a shared array.
\\ given: shared A i8
\\ example: 255 A SI8!  A SI8@ -> -1
CODE SI8! ( x addr -- )

\\ `I16@` for a shared array.
\\ given: shared A i16
\\ example: 65535 A SI16!  A SI16@ -> -1
CODE SI16@ ( addr -- n )

\\ `I16!` for a shared array.
\\ given: shared A i16
\\ example: 65535 A SI16!  A SI16@ -> -1
CODE SI16! ( x addr -- )

\\ `I32@` for a shared array.
\\ given: shared A i32
\\ example: $FFFFFFFF A SI32!  A SI32@ -> -1
CODE SI32@ ( addr -- n )

\\ `I32!` for a shared array.
\\ given: shared A i32
\\ example: $FFFFFFFF A SI32!  A SI32@ -> -1
CODE SI32! ( x addr -- )

\# Addresses

\\ The size of a cell, in bytes.
\\ example: CELL -> 8
: CELL ( -- n )  8 ;

\\ The size of `n1` cells, in bytes.
\\ example: 3 CELLS -> 24
: CELLS ( n1 -- n2 )  8 * ;

\\ Steps past a cell.
\\ example: 16 CELL+ -> 24
: CELL+ ( addr1 -- addr2 )  8 + ;

\\ The size of `n1` bytes.
\\ example: 3 CHARS -> 3
: CHARS ( n1 -- n2 ) ;

\\ Steps past a byte.
\\ example: 3 CHAR+ -> 4
: CHAR+ ( addr1 -- addr2 )  1+ ;

\\ The size of `n1` floats of the kernel's width.
\\ given: float f32
\\ example: 3 FLOATS -> 12
: FLOATS ( n1 -- n2 )  (f32?) IF SFLOATS ELSE DFLOATS THEN ;

\\ Steps past a float of the kernel's width.
\\ example: 16 FLOAT+ -> 24
: FLOAT+ ( addr1 -- addr2 )  1 FLOATS + ;

\\ The size of `n1` f32s.
\\ example: 3 SFLOATS -> 12
: SFLOATS ( n1 -- n2 )  4 * ;

\\ Steps past an f32.
\\ example: 16 SFLOAT+ -> 20
: SFLOAT+ ( addr1 -- addr2 )  4 + ;

\\ The size of `n1` f64s.
\\ example: 3 DFLOATS -> 24
: DFLOATS ( n1 -- n2 )  8 * ;

\\ Steps past an f64.
\\ example: 16 DFLOAT+ -> 24
: DFLOAT+ ( addr1 -- addr2 )  8 + ;

\\ Rounds up to a multiple of a cell.
\\ example: 9 ALIGNED -> 16
: ALIGNED ( addr1 -- addr2 )  8 align-to ;

\\ Rounds up to a multiple of a float of the kernel's width.
\\ example: 9 FALIGNED -> 16
: FALIGNED ( addr1 -- addr2 )  1 FLOATS align-to ;

\\ Rounds up to a multiple of an f32.
\\ example: 9 SFALIGNED -> 12
: SFALIGNED ( addr1 -- addr2 )  4 align-to ;

\\ Rounds up to a multiple of an f64.
\\ example: 9 DFALIGNED -> 16
: DFALIGNED ( addr1 -- addr2 )  8 align-to ;

\\ The limit and the start for a `DO` loop over `u` bytes.
\\ given: table T u8 1 2 3
\\ example: 0  T 3 BOUNDS DO I C@ + LOOP -> 6
: BOUNDS ( addr u -- end addr )  OVER + SWAP ;

\ Adds the padding, so that the result is still known to lie in its array.
: align-to ( addr1 size -- addr2 )  1- OVER NEGATE AND + ;
