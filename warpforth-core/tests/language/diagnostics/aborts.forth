  \! kernel rule
  \! const SLAB 48
  SLAB 32 MOD ABORT" SLAB must be a multiple of 32"  -1 COPY-WAIT
\             ^^^^^^ error: always aborts: SLAB must be a multiple of 32
  \! kernel in-a-word-and-a-loop
  : rule ( n -- )  2 < ABORT" too few stages" ;
\                      ^^^^^^ error: too few stages
\ also: reached through this call
  4 0 DO 1 rule LOOP
  \! kernel plain
  3 2 > IF ABORT THEN
\          ^^^^^ error: always aborts
  \! kernel assertion
  1 2 = ASSERT
\       ^^^^^^ error: always fails
\ Brackets run at compile time, wherever they stand.
  \! kernel bracketed
  TID-X IF [ 3 2 MOD ABORT" odd" ] THEN
\                    ^^^^^^ error: always aborts: odd
\ None of these is certain to run.
  \! kernel uncertain
  TID-X IF TRUE ABORT" branch" THEN  TID-X 0 ?DO ABORT LOOP  [ TID-X IF ABORT THEN ]
  0  4 0 DO I TID-X = IF 1+ THEN LOOP  0= ABORT" counted"
  TID-X IF EXIT THEN  ABORT
