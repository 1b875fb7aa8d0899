\! const V u32   \ the values
\! const RADIX 256
INCLUDE ../words/order.forth
INCLUDE ../words/chunks.forth

\ One stable pass of a radix sort, given where each chunk's keys of each digit go.
\! kernel sort-chunks
\! param KEYS T[N] in
\! param VALUES V[N] in optional
\! param SORTED-KEYS T[N]
\! param SORTED-VALUES V[N] optional
\! param POSITIVE T
\! param NEGATIVE T
\! param SHIFT u32
\! param SIZE i64
\! param STARTS u64[RADIX,N/SIZE] in
\! shared NEXT u64[RADIX]
\! block 1
\! grid N/SIZE

: digit ( key -- d )  POSITIVE NEGATIVE encode  SHIFT key-bits 1- AND RSHIFT  RADIX 1- AND ;

: move-key { index -- target }
  KEYS index TH@ { key -- }
  NEXT key digit TH { place -- }
  place @ { target -- }
  target 1+ place !  key SORTED-KEYS target TH!  target ;

RADIX 0 DO  STARTS I BID-X AT@  NEXT I TH!  LOOP
VALUES LENGTH IF
  N SIZE chunk +DO  VALUES I TH@  SORTED-VALUES I move-key TH!  LOOP
ELSE
  N SIZE chunk +DO  I move-key DROP  LOOP
THEN
