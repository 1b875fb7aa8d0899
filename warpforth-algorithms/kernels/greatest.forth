INCLUDE words/order.forth
INCLUDE words/spans.forth

\ The greatest code among each block's keys, and the first index that has it.
\! kernel greatest-of-blocks
\! param KEYS T[N] in
\! param POSITIVE T
\! param NEGATIVE T
\! param SPAN i64
\! param BLOCKS i32
\! param WINNERS u64[BLOCKS,2] out
\! private BATCH T[8]
\! block 32,8
\! grid BLOCKS

: keep-better { best at key index -- best' at' }
  key POSITIVE NEGATIVE encode { code -- }
  code best U> IF  code index  ELSE  best at  THEN ;

\ A thread with no keys starts past the end, and so loses every tie.
0  SPAN span-start TID-X +  KEYS SPAN BATCH ' keep-better each-element { mine at -- }
mine ' UMAX BLOCK-REDUCE { best -- }
mine best = IF at ELSE N THEN  ' MIN BLOCK-REDUCE { first -- }
thread 0= IF  best WINNERS BID-X 0 AT!  first WINNERS BID-X 1 AT!  THEN
