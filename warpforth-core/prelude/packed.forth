\ Arithmetic on two 16-bit floats at once. An f32 has digits enough that a sum or a product can be
\ rounded twice. Before sm_90, the only instruction for bf16 is the fused one.

\# Packed floats

\\ Adds two pairs of f16s, each packed as by `PACK-F16`.
\\ example: 1.0 2.0 PACK-F16  3.0 0.5 PACK-F16  F16X2+ UNPACK-F16 -> 4.0 2.5
: F16X2+ ( x1 x2 -- x3 )
  PTX" { a:f16x2 b:f16x2 -- y:f16x2 } add.rn.f16x2 y, a, b;"
  >R UNPACK-F16 R> UNPACK-F16  ['] F+ pairwise  PACK-F16 ;

\\ Subtracts pairs of f16s.
\\ example: 1.0 2.0 PACK-F16  3.0 0.5 PACK-F16  F16X2- UNPACK-F16 -> -2.0 1.5
: F16X2- ( x1 x2 -- x3 )
  PTX" { a:f16x2 b:f16x2 -- y:f16x2 } sub.rn.f16x2 y, a, b;"
  >R UNPACK-F16 R> UNPACK-F16  ['] F- pairwise  PACK-F16 ;

\\ Multiplies pairs of f16s.
\\ example: 1.0 2.0 PACK-F16  3.0 0.5 PACK-F16  F16X2* UNPACK-F16 -> 3.0 1.0
: F16X2* ( x1 x2 -- x3 )
  PTX" { a:f16x2 b:f16x2 -- y:f16x2 } mul.rn.f16x2 y, a, b;"
  >R UNPACK-F16 R> UNPACK-F16  ['] F* pairwise  PACK-F16 ;

\\ As `FMA`, on pairs of f16s.
\\ example: 2.0 3.0 PACK-F16 DUP DUP F16X2-FMA UNPACK-F16 -> 6.0 12.0
: F16X2-FMA ( x1 x2 x3 -- x4 )
  PTX" { a:f16x2 b:f16x2 c:f16x2 -- y:f16x2 } fma.rn.f16x2 y, a, b, c;"
  { a b c -- }  a UNPACK-F16 b UNPACK-F16 ['] F* pairwise
  c UNPACK-F16 ['] sum-to-odd pairwise  PACK-F16 ;

\\ Adds two pairs of bf16s, each packed as by `PACK-BF16`.
\\ example: 1.0 2.0 PACK-BF16  3.0 0.5 PACK-BF16  BF16X2+ UNPACK-BF16 -> 4.0 2.5
: BF16X2+ ( x1 x2 -- x3 )
  PTX" sm_80 { a:bf16x2 b:bf16x2 | k:b32 -- y:bf16x2 }"
  PTX" mov.b32 k, 0x3F803F80; fma.rn.bf16x2 y, a, k, b;"
  >R UNPACK-BF16 R> UNPACK-BF16  ['] F+ pairwise  PACK-BF16 ;

\\ Subtracts pairs of bf16s.
\\ example: 1.0 2.0 PACK-BF16  3.0 0.5 PACK-BF16  BF16X2- UNPACK-BF16 -> -2.0 1.5
: BF16X2- ( x1 x2 -- x3 )
  PTX" sm_80 { a:bf16x2 b:bf16x2 | k:b32 -- y:bf16x2 }"
  PTX" mov.b32 k, 0xBF80BF80; fma.rn.bf16x2 y, b, k, a;"
  >R UNPACK-BF16 R> UNPACK-BF16  ['] F- pairwise  PACK-BF16 ;

\\ Multiplies pairs of bf16s.
\\ example: 1.0 2.0 PACK-BF16  3.0 0.5 PACK-BF16  BF16X2* UNPACK-BF16 -> 3.0 1.0
: BF16X2* ( x1 x2 -- x3 )
  PTX" sm_80 { a:bf16x2 b:bf16x2 | k:b32 -- y:bf16x2 }"
  PTX" mov.b32 k, 0x80008000; fma.rn.bf16x2 y, a, b, k;"
  >R UNPACK-BF16 R> UNPACK-BF16  ['] F* pairwise  PACK-BF16 ;

\\ As `FMA`, on pairs of bf16s.
\\ example: 2.0 3.0 PACK-BF16 DUP DUP BF16X2-FMA UNPACK-BF16 -> 6.0 12.0
: BF16X2-FMA ( x1 x2 x3 -- x4 )
  PTX" sm_80 { a:bf16x2 b:bf16x2 c:bf16x2 -- y:bf16x2 } fma.rn.bf16x2 y, a, b, c;"
  [: { a b c -- }  a UNPACK-BF16 b UNPACK-BF16 ['] F* pairwise
    c UNPACK-BF16 ['] sum-to-odd pairwise  PACK-BF16 ;] (in-f64) ;

: pairwise ( a0 a1 b0 b1 xt -- c0 c1 )  { a0 a1 b0 b1 combine -- }
  a0 b0 combine EXECUTE  a1 b1 combine EXECUTE ;

\ A sum whose last bit says whether any were lost, so that rounding it again gives what rounding
\ once would.
: sum-to-odd ( r1 r2 -- r3 )  { a b -- }
  a b F+ { sum -- }
  sum a F- { b-part -- }
  a sum b-part F- F-  b b-part F-  F+ { error -- }
  sum F>BITS  error F0< sum F0< XOR +  1 OR BITS>F
  sum  error 0.0 F<>  (select) ;
