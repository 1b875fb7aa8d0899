  \! kernel accesses
  \! param SINGLES f32[64]
  \! param BYTES u8[64]
  \! param ANYTHING i64[64]
  SINGLES F@  SINGLES @  BYTES I8@
\         ^^ error: f64 in an array of f32
\                     ^ error: i64 in an array of f32
\                              ^^^ error: i8 in an array of u8
  SINGLES TID-X + F32@
\                 ^^^^ error: a multiple of 4
\ also: `4 *`
  ANYTHING TID-X 4 * + @
\                      ^ error: a multiple of 8
  4 0 DO ANYTHING I + @ DROP LOOP
\                     ^ error: a multiple of 8
  ANYTHING 1 + @
\              ^ error: a multiple of 8
  TID-X CELLS @
\             ^ error: needs an address
  SINGLES 1.5 F32!
\             ^^^^ error: swapped
  1 SINGLES +!  SINGLES 2@  1.0 SINGLES F+!  SINGLES C@
\           ^^ error: i64 in an array of f32
\                       ^^ error: i64 in an array of f32
\                                       ^^^ error: f64 in
\ also: `TH+!`
\                                                    ^^ error: u8 in
  1 ANYTHING TID-X + +!  SINGLES BYTES +  SINGLES CELLS
\                    ^^ error: a multiple of 8
\                                      ^ error: adds two addresses
\                                                 ^^^^^ error: multiplies an address
\ None of these is wrong.
  ANYTHING TID-X + ALIGNED @  ANYTHING TID-X TID-X 7 * + + @  SINGLES 16 ERASE
  ANYTHING TID-X 4 * + F32@  BYTES TID-X + C@  BYTES U32@  ANYTHING DUP @ + @
  32 0 DO ANYTHING I + @ DROP 8 +LOOP  ANYTHING TID-X DUP + + I16@
\ ----
  \! kernel after-exit
  GLOBAL-ID 5 > IF EXIT THEN  BARRIER
\                             ^^^^^^^ warning: only some threads
  \! kernel collective
  TID-X 32 < IF 1 BLOCK-SUM DROP THEN
\                 ^^^^^^^^^ warning: only some threads
\ also: threads go different ways here
  \! kernel trips
  TID-X 0 DO BARRIER LOOP
\            ^^^^^^^ warning: only some threads
  \! kernel way-out
  TID-X BEGIN BARRIER 1- DUP 0< UNTIL
\             ^^^^^^^ warning: only some threads
  \! kernel uniform
  BID-X IF BARRIER THEN  GLOBAL-ID TID-X - IF BARRIER THEN  TID-X BLOCK-SUM IF BARRIER THEN
  : early TID-X IF EXIT THEN ;  early BARRIER
  4 0 DO  4 0 DO I TID-X = IF LEAVE THEN LOOP  BARRIER  LOOP
  1024 TID-X DO BARRIER BDIM-X +LOOP
\ ----
  \! kernel hiding
  \! allow nothing-stored
  \! param K i64
  \! param N i64
  \! param UNUSED i64
\          ^^^^^^ warning: never used
  \! param X i64[N]
  : sum { i }  0 4 0 DO i + LOOP ;  1 sum
\                       ^ warning: not the loop's index
  2 0 DO 2 0 DO 2 0 DO X K TH@ I J 2DROP DROP LOOP LOOP LOOP
\                        ^ warning: not the loop's index
  : K 1 ;
\   ^ warning: can never be used
\ Here each loop's index is read, so the name was meant.
  2 0 DO I { row }  2 0 DO K 0 DO K row I J 2DROP 2DROP LOOP LOOP LOOP
\ ----
  \! kernel comments
  : a ( x -- )  DUP ;
\                   ^ warning: takes 1 cell and leaves 2
  : b ( -- x )  DUP ;
\                   ^ warning: takes 1 cell and leaves 2
  : c ( n -- ) ( F: -- r )  DROP ;
\                                ^ warning: takes 1 cell and leaves 0
  : d ( i*x -- j*x ) DROP ;  : e ( prose ) 1 ;  : f { x -- } x x ;  : g ( n -- ) ( F: -- r ) S>F ;
  1 a b c d e f g
\ ----
  \! kernel allowed
  \! param UNUSED i64
  \! allow float-on-integer unused-parameter, nothing-stored stack-comment
  : f ( -- ) 1 ;  : g ( -- ) 1 ;  f 2 F+
\ ----
  \! kernel letter-case
  \! param N i64
  : below { n }  n N < ;  : same { N }  N ;  1 below same N
\                  ^ error: `N` is a local here
  \! kernel bounds
  0 10 DO LOOP   0 0 DO LOOP
\      ^^ error: never reaches its limit
\                    ^^ error: never reaches its limit
  0 10 DO -1 +LOOP   0 0 ?DO LOOP   0 0 DO I TID-X = IF LEAVE THEN LOOP
