\ Random numbers without state: the same seed and counter always give the same number, so each
\ thread can draw its own from its index. They are not fit for cryptography.

\ The output function of SplitMix64.
: scramble ( x1 -- x2 )
  DUP 30 RSHIFT XOR  $BF58476D1CE4E5B9 *
  DUP 27 RSHIFT XOR  $94D049BB133111EB *
  DUP 31 RSHIFT XOR ;

\ 64 random bits: what a SplitMix64 generator with this seed gives after `counter` other draws.
: random ( seed counter -- x )  1+ $9E3779B97F4A7C15 * + scramble ;

\ A float from 0 up to but not including 1, with 24 random bits.
: random-fraction ( seed counter -- r )  random 40 RSHIFT S>F  16777216.0 F/ ;

: (halves) ( x -- low high )  DUP $FFFFFFFF AND  SWAP 32 RSHIFT ;

\ Four numbers of 32 random bits: Philox4x32-10, for a key of 64 bits and a counter of 128. This is
\ the generator of cuRAND and PyTorch.
: philox ( seed low high -- u0 u1 u2 u3 )  { seed low high -- }
  low (halves) high (halves)
  10 0 UNROLLED DO  { x0 x1 x2 x3 -- }
    x0 $D2511F53 * (halves)  x2 $CD9E8D57 * (halves) { low0 high0 low2 high2 -- }
    seed (halves) { key0 key1 -- }
    high2 x1 XOR  key0 I $9E3779B9 * + XOR $FFFFFFFF AND  low2
    high0 x3 XOR  key1 I $BB67AE85 * + XOR $FFFFFFFF AND  low0
  LOOP ;
