INCLUDE words/spans.forth

\ How many of each block's flags are set.
\! kernel count-flags
\! param FLAGS u8[N] in
\! param SPAN i64
\! param COUNTS u64[BLOCKS] out
\! private BATCH u8[8]
\! block 32,8
\! grid BLOCKS

0  FLAGS SPAN BATCH [: DROP 1 MIN + ;] each-element  $FFFFFFFF AND  BLOCK-SUM { count -- }
thread 0= IF  count COUNTS BID-X TH!  THEN
