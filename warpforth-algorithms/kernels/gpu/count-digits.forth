INCLUDE ../words/order.forth
INCLUDE ../words/spans.forth

key-bits 8 / CONSTANT places

\ Adds to COUNTS how often each byte occurs at each place of the keys' codes.
\! kernel count-digits
\! param KEYS T[N] in
\! param POSITIVE T
\! param NEGATIVE T
\! param SPAN i64
\! param COUNTS u32[places,256]
\! shared TALLY u32[places,256]
\! private BATCH T[8]
\! block 32,8
\! grid N/(8*SPAN)

: count-key ( key index -- )
  DROP POSITIVE NEGATIVE encode { code -- }
  places 0 UNROLLED DO  1 TALLY I  code I 8 * byte-at  AT ATOMIC+ DROP  LOOP ;

places 0 DO  0 TALLY I thread AT!  LOOP  BARRIER
KEYS SPAN BATCH ' count-key each-element  BARRIER
places 0 DO  TALLY I thread AT@ ?DUP IF  COUNTS I thread AT ATOMIC+ DROP  THEN  LOOP
