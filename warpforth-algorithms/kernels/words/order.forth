\ Keys as unsigned integers that compare as the keys do. A key arrives as its bits, in T, with two
\ masks: `positive` is flipped in a key whose top bit is clear, and `negative` in the others.
\! const T u32

T 8 * CONSTANT key-bits

: top-bit? ( x -- flag )  key-bits 1- RSHIFT 0<> ;

: encode { key positive negative -- code }   key top-bit?  IF negative ELSE positive THEN  key XOR ;
: decode { code positive negative -- key }   code top-bit? IF positive ELSE negative THEN  code XOR ;
