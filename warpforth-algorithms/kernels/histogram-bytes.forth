INCLUDE words/bins.forth

\ As `histogram-integers`. A block counts each of the 256 values, and finds their bins afterwards.
\ BODY is aligned to 16 bytes, and a span counts such groups. HEAD and TAIL are shorter than one.
\! kernel histogram-bytes
\! param HEAD u8[] in
\! param BODY u8[N] in
\! param TAIL u8[] in
\! param SPAN i64
\! param START u32
\! param LAST u32
\! param SCALE-WHOLE u64
\! param SCALE-HIGH u64
\! param BINS i64
\! param WORDS i32
\! param COUNTS u32[BINS,WORDS]
\! shared TALLY u32[256]
\! block 32,8

: count-byte { x -- }  TALLY x 255 AND TH increment ;
: count-four { bytes -- }  32 0 UNROLLED DO  bytes I RSHIFT count-byte  8 +LOOP ;
: count-group { group -- }  BODY group 16 * RAW4@  4 0 UNROLLED DO count-four LOOP ;
: count-spare { bytes -- }  thread bytes LENGTH < IF  bytes thread TH@ count-byte  THEN ;

0 TALLY thread TH!  BARRIER
N 16 / SPAN span-bounds TID-X + +DO  I count-group  32 +LOOP
BID-X 0= IF  HEAD count-spare  TAIL count-spare  THEN
BARRIER
thread START -  TALLY thread TH@ { offset count -- }
offset LAST U<=  count 0<> AND IF
  count COUNTS  offset SCALE-WHOLE SCALE-HIGH scaled-32  add-count
THEN
