\! const V u32   \ the values
INCLUDE ../words/order.forth
INCLUDE ../words/chunks.forth

12 CONSTANT widest-digit

\ Sorts buckets that fit in a core's cache, by radix from the lowest digit up. A row of BUCKETS has a
\ start, a length, how many low bits of the keys may differ, whether the pairs are in the spare
\ arrays, and whether those bits must descend, as in negative floats. All end up in KEYS and VALUES.
\! kernel sort-buckets
\! param KEYS T[N]
\! param VALUES V[N] optional
\! param SPARE-KEYS T[N]
\! param SPARE-VALUES V[N] optional
\! param COUNT i64
\! param BUCKETS i64[COUNT,5] in
\! shared NEXT u32[4096]
\! block 1
\! grid COUNT

BUCKETS BID-X 0 AT@ CONSTANT start
BUCKETS BID-X 1 AT@ CONSTANT size
BUCKETS BID-X 2 AT@ CONSTANT bits

: ceiling/ { a b -- n }  a b + 1- b / ;

\ The digits are equally wide, and have at most a quarter as many values as there are keys.
62 size CLZ - 4 MAX widest-digit MIN CONSTANT widest
bits  bits widest ceiling/ 1 MAX  ceiling/ 1 MAX widest-digit MIN CONSTANT width
1 width LSHIFT 1- 4095 AND CONSTANT last-digit

: side { main spare is-spare -- array }  is-spare IF spare ELSE main THEN start TH ;
: keys-in   ( is-spare -- array )  KEYS SPARE-KEYS ROT side ;
: values-in ( is-spare -- array )  VALUES SPARE-VALUES ROT side ;

: next-of { key shift -- array }
  NEXT  key  shift key-bits 1- AND RSHIFT last-digit AND  TH ;

: count-digits { from shift -- }
  last-digit 1+ 0 +DO  0 NEXT I TH!  LOOP
  size 0 [: { index -- }  1  from index TH@ shift next-of 0 TH+! ;] by-fours ;

: counts>starts ( -- )
  BUCKETS BID-X 4 AT@ 0<> { flip -- }
  0  last-digit 1+ 0 +DO
    NEXT  I flip XOR last-digit AND  TH { place -- }
    place 0 TH@  OVER place 0 TH!  +
  LOOP DROP ;

: move-key { key target-keys shift -- target }
  key shift next-of { place -- }
  place 0 TH@ { target -- }
  target 1+ place 0 TH!  key target-keys target TH!  target ;

: move-pairs { is-spare shift -- }
  is-spare keys-in  is-spare 0= keys-in { from target-keys -- }
  VALUES LENGTH IF
    is-spare values-in  is-spare 0= values-in { from-values target-values -- }
    size 0 +DO  from-values I TH@  target-values  from I TH@ target-keys shift move-key  TH!  LOOP
  ELSE
    size 0 [: from SWAP TH@ target-keys shift move-key DROP ;] by-fours
  THEN ;

: copy { from target -- }  size 0 +DO  from I TH@  target I TH!  LOOP ;

: copy-to-other-side { is-spare -- }
  is-spare keys-in  is-spare 0= keys-in  copy
  VALUES LENGTH IF  is-spare values-in  is-spare 0= values-in  copy  THEN ;

\ A copy brings the other side into the cache far faster than scattered stores would. The first pass
\ can then start from either side, and takes the one that makes the last end in KEYS.
BUCKETS BID-X 3 AT@ copy-to-other-side
bits width ceiling/ 1 AND { is-spare -- }
bits 0 +DO
  is-spare keys-in { from -- }
  from I count-digits
  from 0 TH@ I next-of 0 TH@  size <> IF
    counts>starts  is-spare I move-pairs  is-spare 0= TO is-spare
  THEN
width +LOOP
is-spare IF  is-spare copy-to-other-side  THEN
