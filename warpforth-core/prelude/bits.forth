\ What the hardware does to the bits and bytes of a word. Each Forth body serves the other devices.

\# Bits and bytes

\\ Rotates left. Only the low six bits of the count matter.
\\ example: $8000000000000001 4 ROTL -> $18
: ROTL ( x1 u -- x2 )  { x count -- }  x count 63 AND LSHIFT  x count NEGATE 63 AND RSHIFT OR ;

\\ Rotates right.
\\ example: $18 4 ROTR -> $8000000000000001
: ROTR ( x1 u -- x2 )  NEGATE ROTL ;

\\ Rotates the low 32 bits left, and clears the rest. Only the low five bits of the count matter.
\\ example: $80000001 4 ROTL32 -> $18
: ROTL32 ( x u1 -- u2 )
  PTX" { x:b32 count:b32 -- y:b32 } shf.l.wrap.b32 y, x, x, count;"
  31 AND { x count -- }  x count LSHIFT  x 32 count - RSHIFT OR ;

\\ Rotates the low 32 bits right, and clears the rest.
\\ example: $18 4 ROTR32 -> $80000001
: ROTR32 ( x u1 -- u2 )
  PTX" { x:b32 count:b32 -- y:b32 } shf.r.wrap.b32 y, x, x, count;"
  NEGATE ROTL32 ;

\\ Reverses the order of the bytes.
\\ example: $0102030405060708 BSWAP -> $0807060504030201
: BSWAP ( x1 -- x2 )  DUP BSWAP32 32 LSHIFT  SWAP 32 RSHIFT BSWAP32 OR ;

\\ Reverses the order of the low four bytes, and clears the rest.
\\ example: $01020304 BSWAP32 -> $04030201
: BSWAP32 ( x -- u )
  PTX" { x:b32 -- y:b32 } prmt.b32 y, x, x, 0x0123;"
  $00FF00FF 8 swap-fields  16 ROTL32 ;

\\ Reverses the order of the bits.
\\ example: 1 BREV -> $8000000000000000
: BREV ( x1 -- x2 )  DUP BREV32 32 LSHIFT  SWAP 32 RSHIFT BREV32 OR ;

\\ Reverses the order of the low 32 bits, and clears the rest.
\\ example: 6 BREV32 -> $60000000
: BREV32 ( x -- u )
  PTX" { x:b32 -- y:b32 } brev.b32 y, x;"
  $55555555 1 swap-fields  $33333333 2 swap-fields  $0F0F0F0F 4 swap-fields  BSWAP32 ;

\\ Picks four of the eight low bytes of `x1` (0 to 3) and `x2` (4 to 7), one by each hexadecimal
\\ digit of `u1`. Add 8 to a digit for a byte filled with that one's sign.
\\ example: $33221100 $F7665544 $F740 PRMT -> $FFF74400
: PRMT ( x1 x2 u1 -- u2 )
  PTX" { low:b32 high:b32 digits:b32 -- y:b32 } prmt.b32 y, low, high, digits;"
  -ROT 32 LSHIFT OR { digits bytes -- }
  0  4 0 UNROLLED DO
    digits I 4 * RSHIFT { digit -- }
    bytes digit 7 AND signed-byte { byte -- }
    byte 7 ARSHIFT  byte  digit 8 AND 0<>  (select) 255 AND  I 8 * LSHIFT OR
  LOOP ;

\\ Adds to `n1` the products of the low four bytes of `x1` and `x2`, all signed, in 32 bits.
\\ example: $01FF0203 $04050607 100 DP4A -> 132
: DP4A ( x1 x2 n1 -- n2 )
  PTX" { a:b32 b:b32 c:s32 -- sum:s32 } dp4a.s32.s32 sum, a, b, c;"
  -ROT { a b -- }  4 0 UNROLLED DO  a I signed-byte  b I signed-byte * +  LOOP ;

\\ As `DP4A`, all unsigned.
\\ example: $01FF0203 $04050607 100 UDP4A -> 1412
: UDP4A ( x1 x2 u1 -- u2 )
  PTX" { a:b32 b:b32 c:b32 -- sum:b32 } dp4a.u32.u32 sum, a, b, c;"
  -ROT { a b -- }  4 0 UNROLLED DO  a I unsigned-byte  b I unsigned-byte * +  LOOP ;

\ Swaps each field under the mask with the one above it.
: swap-fields ( x1 mask width -- x2 )  { x mask width -- }
  x mask AND width LSHIFT  x width RSHIFT mask AND  OR ;

: unsigned-byte ( x i -- u )  8 * RSHIFT 255 AND ;
: signed-byte ( x i -- n )  8 * 56 SWAP - LSHIFT  56 ARSHIFT ;
