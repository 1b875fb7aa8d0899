\ Keys as unsigned integers that compare as the keys do. A key arrives as its bits, in T, with two
\ masks: `positive` is flipped in a key whose top bit is clear, and `negative` in the others.
\! const T u32

T 8 * CONSTANT key-bits

\ It is arithmetic, since a choice might become a branch, which a CPU would mispredict.
: by-top-bit { x clear set -- x' }  x key-bits 1- RSHIFT NEGATE  clear set XOR AND  clear XOR ;

: encode { key positive negative -- code }  key positive negative by-top-bit  key XOR ;
: decode { code positive negative -- key }  code negative positive by-top-bit  code XOR ;

: byte-at ( code shift -- byte )  key-bits 1- AND RSHIFT 255 AND ;
