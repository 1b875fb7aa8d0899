INCLUDE ../words/order.forth
INCLUDE ../words/chunks.forth

\ How often each byte occurs at SHIFT in each chunk's keys.
\! kernel count-digit
\! param KEYS T[N] in
\! param SHIFT u32
\! param SIZE i64
\! param COUNTS i64[256,N/SIZE] out
\! shared TALLY i64[256]
\! block 1
\! grid N/SIZE

256 0 DO  0 TALLY I TH!  LOOP
N SIZE chunk [: { index -- }  1 TALLY  KEYS index TH@ SHIFT byte-at  TH+! ;] by-fours
256 0 DO  TALLY I TH@  COUNTS I BID-X AT!  LOOP
