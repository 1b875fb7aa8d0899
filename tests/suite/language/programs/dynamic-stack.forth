\! stack dynamic
5 ? 0 DO I LOOP  DEPTH  3 ? PICK  4 ? ROLL
\ leaves: 0 1 3 4 5 2 2

\! stack dynamic
: maybe  IF 1.5 2.5 EXIT THEN ;
1 ? maybe  0 ? maybe  F+  0 ? ?DUP  3 ? ?DUP
\ leaves: 4.0 0 3 3

\! stack dynamic
256 ? 0 DO I LOOP  0 { sum }  BEGIN DEPTH WHILE +TO sum REPEAT  sum
\ leaves: 32640

\! stack dynamic
257 0 DO I LOOP  DEPTH ? 0 DO DROP LOOP
\ faults: overflowed its stack of 256 cells

\! stack dynamic
1 2  3 ? 0 DO DROP LOOP
\ faults: below the bottom of its stack

\! stack dynamic
\! private A i64[2]
A  2 ? 0 DO I LOOP  + OVER !  @
\ leaves: 1

\! stack dynamic
\! private T i64[4]
\ Loops with a constant number of trips are unrolled, so the address under them keeps its array.
7 T  4 0 DO I LOOP XOR XOR XOR  TH!
9 T  0 BEGIN 1+ DUP DUP 3 = UNTIL + + + 8 -  TH!
T 0 TH2@
\ leaves: 7 9

\! stack dynamic
8 0 DO  I  3 ? +LOOP
100000 0 DO  I  I 2 ? = IF LEAVE THEN  LOOP
\ leaves: 0 3 6 0 1 2
