\ Two buffers take turns, each with its own bounds and rows.
\! shared A i32[2,2]
\! shared B i32[2,3]
5 A 1 1 AT!
A B  3 ? 0 DO  OVER 1 1 AT@ 1+ OVER 1 1 AT!  SWAP  LOOP
LENGTH SWAP LENGTH  B 4 TH@
\ leaves: 4 6 8

\! private A i32[4]
\! private B i32[8]
1 ? IF A ELSE B THEN 4 TH@ DROP
\ faults: past the end of `A`

\ Arrays of every space meet.
\! param G i64[2]
\! shared S i64[2]
\! private P i64[2]
\! table T i64 0 40
: pick-array  CASE 0 OF G ENDOF 1 OF S ENDOF 2 OF P ENDOF T SWAP ENDCASE ;
3 ? 0 DO  I 1+ 10 *  I pick-array 1 TH!  LOOP
4 0 DO  I ? pick-array 1 TH@  LOOP  G 1 TH@
\ leaves: 10 20 30 40 10

\! private P i64
\! table T i64 1
5  0 ? IF P ELSE T THEN !
\ faults: read-only

\! param G i64[2]
\! shared S i64
0 S !  2  1 ? IF S ELSE G THEN ATOMIC+  3  0 ? IF S ELSE G THEN ATOMIC+  S @  G @
\ leaves: 0 0 2 3

\ An address that has been through memory or arithmetic is found again.
\! param G i64[2]
\! shared S i16[4]
\! table T u8 7 8 9
VARIABLE pointer  VARIABLE cell
G CELL+ pointer !  11 pointer @ !   S 2 + ? pointer !  -2 pointer @ I16!   cell ? 33 OVER ! @
G 1 TH@  S 1 TH@  T ? 2 + C@
\ leaves: 33 11 -2 9

\! private P i64[2]
P ? 16 + @ DROP
\ faults: address

\! table T i64 1
5 T ? !
\ faults: address

\! private P i64[2]
P ? 4 + @ DROP
\ faults: misaligned

\! shared S i32[8]
S 1 ? TH2@ 2DROP
\ faults: align

\! table T i32 1 2 3 4
0  T 16 ? BOUNDS ?DO  I 0 TH@ +  4 +LOOP   T 3 ? TH T -
\ leaves: 10 12

\! shared A u8[8]
8 0 DO I A I TH! LOOP   A 2 + A 4 ? MOVE   A 4 + A 5 + 3 ? MOVE   A 0 ? 9 FILL   A U32@  A 4 + U32@
\ leaves: $05040302 $06050404

\! shared H f16[8]
\! shared B i8[4]
1 ? S>F 2.0 3.0 4.0 5.0 6.0 7.0 -2049.0 H 0 TH8!  H 6 TH2@  H 0 TH@
-1 ? 2 -3 260 B 0 TH4!  B 2 TH2@  B 0 TH4@ + + +
\ leaves: 7.0 -2048.0 1.0 -3 4 2

\ An index whose offset would wrap into the array.

\! shared S i64[4]
S $2000000000000002 ? TH@ DROP
\ faults: indexed far outside `S`: index 2305843009213693954

\! shared S i32[4]
1  S 0 ? S>F FDUP F/ F>S TH  ATOMIC+ DROP
\ faults: which `F>S` gives for a NaN

\! shared S i64[4]
$2000000000000002 ? CELLS S + @ DROP
\ faults: far outside

\! private P i64[4]
P $2000000000000002 TH@ DROP
\ faults: far outside

\! shared S i8[2,8192]
S $8000000000000 ? 0 AT  1 TH@ DROP
\ faults: far outside

\ A column outside its row.

\! shared S i32[3,2]
S 0 2 ? AT@ DROP
\ faults: read outside a row of `S`: column 2 of 2

\! private P i32[3,2]
7 P 1 -1 ? AT!
\ faults: wrote outside a row of `P`: column -1 of 2

\! shared S i32[3,2]
1  S 0 2 ? AT  ATOMIC+ DROP
\ faults: outside a row

\! shared S i32[4,2]
S 0 0 ? AT 0 TH4@ 2DROP 2DROP
\ faults: column 3 of 2

\! shared S i32[3,2]
S 0 1 ? AT  0 1 AT@ DROP
\ faults: column 2 of 2

\! private P i32[3,2]
7 P 3 TH!   P 0 2 ? AT P -   P 1 -1 ? AT DROP   P 0 ? 0 AT 3 TH@
\ leaves: 8 7
