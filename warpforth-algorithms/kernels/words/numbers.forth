\ Addition in the element type T. Signed and unsigned integers wrap alike, so they share kernels.
\! const T u32
\! const IS-FLOAT 0

IS-FLOAT [IF]
  0.0 FCONSTANT zero
  : plus  ( r1 r2 -- r3 )  F+ ;
  : >bits ( r -- x )       F>BITS ;
  : bits> ( x -- r )       BITS>F ;
[ELSE]
  0 CONSTANT zero
  : plus  ( n1 n2 -- n3 )  + ;
  : >bits ( n -- x )       -1 64 T 8 * - RSHIFT AND ;
  : bits> ( x -- n ) ;
[THEN]
