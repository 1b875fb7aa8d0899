\! const RADIX 256
INCLUDE ../words/order.forth
INCLUDE ../words/chunks.forth

\ How often each digit occurs at SHIFT in the codes of each chunk's keys.
\! kernel count-digit
\! param KEYS T[N] in
\! param POSITIVE T
\! param NEGATIVE T
\! param SHIFT u32
\! param SIZE i64
\! param COUNTS u64[RADIX,N/SIZE] out
\! shared TALLY u64[RADIX]
\! block 1
\! grid N/SIZE

: digit ( key -- d )  POSITIVE NEGATIVE encode  SHIFT key-bits 1- AND RSHIFT  RADIX 1- AND ;

RADIX 0 DO  0 TALLY I TH!  LOOP
N SIZE chunk +DO  1  TALLY KEYS I TH@ digit TH +!  LOOP
RADIX 0 DO  TALLY I TH@  COUNTS I BID-X AT!  LOOP
