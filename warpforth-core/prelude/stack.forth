\ Words that rearrange the stack. They cost nothing: the stack exists only at compile time.
\
\ In every prelude file, `\#` starts a section of the reference and `\\` documents the entry below
\ it. An entry without documentation is hidden from users. `CODE` names a word that the lowering
\ implements, and `SYNTAX` one that the parser does. The checker reads each stack comment, and a
\ `CODE` word whose outputs are all among its inputs needs no other implementation.

\# Stack

\\ Copies the top cell.
\\ example: 1 DUP -> 1 1
CODE DUP ( x -- x x )

\\ Discards the top cell.
\\ example: 1 2 DROP -> 1
CODE DROP ( x -- )

\\ Exchanges the top two cells.
\\ example: 1 2 SWAP -> 2 1
CODE SWAP ( x1 x2 -- x2 x1 )

\\ Copies the second cell.
\\ example: 1 2 OVER -> 1 2 1
CODE OVER ( x1 x2 -- x1 x2 x1 )

\\ Brings the third cell to the top.
\\ example: 1 2 3 ROT -> 2 3 1
CODE ROT ( x1 x2 x3 -- x2 x3 x1 )

\\ Puts the top cell in third place.
\\ example: 1 2 3 -ROT -> 3 1 2
CODE -ROT ( x1 x2 x3 -- x3 x1 x2 )

\\ Discards the second cell.
\\ example: 1 2 NIP -> 2
CODE NIP ( x1 x2 -- x2 )

\\ Copies the top cell under the second.
\\ example: 1 2 TUCK -> 2 1 2
CODE TUCK ( x1 x2 -- x2 x1 x2 )

\\ Copies the top pair.
\\ example: 1 2 2DUP -> 1 2 1 2
CODE 2DUP ( x1 x2 -- x1 x2 x1 x2 )

\\ Discards the top pair.
\\ example: 1 2 3 2DROP -> 1
CODE 2DROP ( x1 x2 -- )

\\ Exchanges the top two pairs.
\\ example: 1 2 3 4 2SWAP -> 3 4 1 2
CODE 2SWAP ( x1 x2 x3 x4 -- x3 x4 x1 x2 )

\\ Copies the second pair.
\\ example: 1 2 3 4 2OVER -> 1 2 3 4 1 2
CODE 2OVER ( x1 x2 x3 x4 -- x1 x2 x3 x4 x1 x2 )

\\ `DUP` for a float. There is one stack, so the float must be on top.
\\ example: 1.5 FDUP -> 1.5 1.5
CODE FDUP ( r -- r r )

\\ `DROP` for a float.
\\ example: 1.5 2.5 FDROP -> 1.5
CODE FDROP ( r -- )

\\ `SWAP` for floats.
\\ example: 1.5 2.5 FSWAP -> 2.5 1.5
CODE FSWAP ( r1 r2 -- r2 r1 )

\\ `OVER` for floats.
\\ example: 1.5 2.5 FOVER -> 1.5 2.5 1.5
CODE FOVER ( r1 r2 -- r1 r2 r1 )

\\ `ROT` for floats.
\\ example: 1.5 2.5 3.5 FROT -> 2.5 3.5 1.5
CODE FROT ( r1 r2 r3 -- r2 r3 r1 )

\\ `NIP` for floats.
\\ example: 1.5 2.5 FNIP -> 2.5
CODE FNIP ( r1 r2 -- r2 )

\\ `TUCK` for floats.
\\ example: 1.5 2.5 FTUCK -> 2.5 1.5 2.5
CODE FTUCK ( r1 r2 -- r2 r1 r2 )

\\ Copies the cell that has `u` cells above it. `u` may be a run-time value.
\\ example: 7 8 9 2 PICK -> 7 8 9 7
CODE PICK ( i*x u -- i*x x )

\\ Brings the cell that has `u` cells above it to the top. `u` may be a run-time value.
\\ example: 7 8 9 2 ROLL -> 8 9 7
CODE ROLL ( i*x u -- j*x )

\\ Copies the top cell unless it is zero. It must stand before `IF`, `WHILE` or `UNTIL`, with at
\\ most `0=` between, unless the cell is constant.
\\ example: 5 ?DUP IF 1+ ELSE -1 THEN -> 6
CODE ?DUP ( x -- x … )

\\ The number of cells on the stack, the callers' included.
\\ example: 7 8 DEPTH -> 7 8 2
CODE DEPTH ( -- n )

\\ Moves a cell to the return stack. The same definition must take it back.
\\ example: 1 2 >R 10 + R> -> 11 2
CODE >R ( x -- )

\\ Moves a cell back from the return stack.
\\ example: 1 >R 2 R> -> 2 1
CODE R> ( -- x )

\\ Copies the top of the return stack.
\\ example: 3 >R R@ R> -> 3 3
CODE R@ ( -- x )

\\ Moves a pair to the return stack.
\\ example: 1 2 2>R R> R> -> 2 1
CODE 2>R ( x1 x2 -- )

\\ Moves a pair back from the return stack.
\\ example: 1 >R 2 >R 2R> -> 1 2
CODE 2R> ( -- x1 x2 )

\\ Copies the top pair of the return stack.
\\ example: 1 2 2>R 2R@ 2R> -> 1 2 1 2
CODE 2R@ ( -- x1 x2 )

\ x1 if the flag is true and otherwise x2, without a branch.
CODE (select) ( x1 x2 flag -- x3 )
