INCLUDE words/bins.forth
\! const T u32

\ Counts the samples from START to START + LAST, which may wrap, in bins of equal width.
\! kernel histogram-integers
\! param X T[N] in
\! param SPAN i64
\! param START T
\! param LAST T
\! param SCALE-WHOLE u64
\! param SCALE-HIGH u64
\! param SCALE-LOW u64
\! param BINS i64
\! param WORDS i32
\! param COUNTS u32[BINS,WORDS]
\! shared TALLY u32[SHARED-BINS]
\! private BATCH T[8]
\! block 32,8
\! grid N/(8*SPAN)

: bin-of ( sample -- bin flag )
  START -  -1 64 T 8 * - RSHIFT AND { offset -- }
  offset SCALE-WHOLE SCALE-HIGH  SCALE-LOW  T 8 = IF  scaled-64  ELSE  DROP scaled-32  THEN
  offset LAST U<= ;

X SPAN BATCH BINS COUNTS TALLY ' bin-of count-samples
