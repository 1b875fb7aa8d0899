INCLUDE words/numbers.forth
INCLUDE words/spans.forth

\ The sum of each block's elements.
\! kernel sum-blocks
\! param X T[N] in
\! param SPAN i64
\! param SUMS T[BLOCKS] out
\! private BATCH T[8]
\! block 32,8
\! grid BLOCKS

zero  X SPAN BATCH [: DROP plus ;] each-element  ' plus BLOCK-REDUCE { sum -- }
thread 0= IF  sum SUMS BID-X TH!  THEN
