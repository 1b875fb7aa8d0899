\! const V u32   \ the values
INCLUDE ../words/order.forth
INCLUDE ../words/chunks.forth

\ Splits the pairs, in order, by the byte at SHIFT, given where each chunk's of each byte go.
\! kernel split-chunks
\! param KEYS T[N] in
\! param VALUES V[N] in optional
\! param SPLIT-KEYS T[N]
\! param SPLIT-VALUES V[N] optional
\! param SHIFT u32
\! param SIZE i64
\! param STARTS i64[256,N/SIZE] in
\! shared NEXT i64[256]
\! block 1
\! grid N/SIZE

: move-key { index -- target }
  KEYS index TH@ { key -- }
  NEXT  key SHIFT byte-at  TH { place -- }
  place @ { target -- }
  target 1+ place !  key SPLIT-KEYS target TH!  target ;

256 0 DO  STARTS I BID-X AT@  NEXT I TH!  LOOP
VALUES LENGTH IF
  N SIZE chunk +DO  VALUES I TH@  SPLIT-VALUES I move-key TH!  LOOP
ELSE
  N SIZE chunk [: move-key DROP ;] by-fours
THEN
