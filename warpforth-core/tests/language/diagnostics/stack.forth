\ Underflow shows the stack, where its cells came from, and the calls.
  \! kernel underflow
  : inner ROT ;
\         ^^^ error: `ROT` needs 3 cells, but the stack holds 2
\ also: the stack is ( 7 2.5 )
\ also: this leaves the float 2.5
\ also: reached through this call
  : outer 2.5 inner ;
  7 outer
  \! kernel prelude-word
  1 /MOD
\   ^^^^ error: needs 2 cells
\ also: ( n1 n2 -- n3 n4 )
  \! kernel structures
  IF THEN  1 DO LOOP  { a b }
\ ^^ error: needs 1 cell
\            ^^ error: needs 2 cells
\                     ^ error: needs 2 cells
  \! kernel picks
  1 2 -1 PICK
\        ^^^^ error: is negative
  \! kernel rolls
  1 2 2 ROLL
\       ^^^^ error: needs 3 cells
\ ----
  \! kernel arms
  TID-X IF 1 2 ELSE 3 THEN  DROP DROP DROP
\       ^^ error: different stack depths
\ also: when the flag is true, the stack is ( 1 2 )
\ also: when the flag is false, the stack is ( 3 )
\ also: `\! stack dynamic`
  \! kernel exits
  : f  TID-X IF 1 EXIT THEN ;  f
\ ^ error: the ways out of this code leave different
\ also: at `EXIT`, the stack is ( 1 )
  \! kernel leaves
  9 0 DO  TID-X IF 1 LEAVE THEN  LOOP
\     ^^ error: the ways out
  \! kernel cases
  TID-X CASE 1 OF 5 ENDOF 2 OF ENDOF 6 SWAP ENDCASE
\                           ^^ error: different stack depths
  \! kernel conditional-dup
  TID-X ?DUP DROP
\       ^^^^ error: depend on a run-time value
  \! kernel constant-flags-may-differ
  : maybe IF 1 THEN ;  TRUE maybe  0 maybe  DROP
\ ----
  \! kernel run-time-count
  1 2 3 TID-X 0 DO DROP LOOP
\               ^^ error: removes 1 cell
\ also: this bound is known only at run time
  \! kernel run-time-step
  9 0 DO I TID-X +LOOP
\     ^^ error: adds 1 cell
\ also: this step is known only at run time
  \! kernel endless
  BEGIN 1 AGAIN
\ ^^^^^ error: adds 1 cell
  \! kernel unrolled
  TID-X 0 UNROLLED DO I LITERAL DROP LOOP
\                  ^^ error: cannot be unrolled
  \! kernel constant-count-at-the-call
  : ones 0 DO 1 LOOP ;  3 ones + +
  0 BEGIN DUP 1+ DUP 4 = UNTIL + + + +
\ ----
  \! kernel returns
  : keeps 1 >R ;  keeps
\              ^ error: leaves 1 cell on the return stack
  : steals R> ;  1 >R steals
\          ^^ error: needs 1 cell on the return stack
  \! kernel returns-in-arms
  TID-X IF 1 >R THEN
\       ^^ error: different return stack depths
  \! kernel indices
  : callee I ;  2 0 DO callee DROP  2 0 DO K DROP LOOP LOOP
\          ^ error: outside any `DO` loop
\ also: pass the index on the stack
\                                          ^ error: needs three
  \! kernel unloops
  : f 2 0 DO TID-X IF UNLOOP THEN LOOP ;  f
\                  ^^ error: runs on after `UNLOOP`
\ ----
\ A definition that nothing calls is still held to its stack comment.
  : keep-positive ( n -- n )  DUP 0 < IF DROP THEN ;
\                                     ^^ error: different stack depths
  : add ( a -- b )  + ;
\                     ^ warning: takes 2 cells and leaves 1
  : generic ( x wide? -- y )  IF 1 THEN ;
  : apply ( x xt -- y )  EXECUTE ;
  : first ( array -- x )  0 TH@ ;
\ ----
\ One mistake gives one error, at the call if the definition says what it takes.
  \! kernel return-stack
  >R 1 R> + DROP
\ ^^ error: needs 1 cell
  \! kernel commented
  : add ( a b -- c )  + ;  : outer ( a -- b )  add ;  1 outer
\                                              ^^^ error: `add` needs 2 cells, but the stack holds 1
\ also: this takes 2 cells
  \! kernel with-locals
  : mean { a b -- }  a b + 2/ ;  1 mean DROP
\                                  ^^^^ error: `mean` needs 2 cells
  \! kernel uneven-returns
  TID-X IF 1 >R THEN  R> DROP
\       ^^ error: return stack depths
