  \! kernel operands
  \! param N i64
  \! param X f64[4]
  X F@ 2 F* DROP
\        ^^ error: is given an integer
\ also: `2.0`
\ also: allow float-on-integer
  N FEXP DROP
\   ^^^^ error: is given an integer
\ also: `S>F`
  N X F!  N X !  N X 0 TH!  N X 0 TH+!  N X +!
\     ^^ error: an integer
\             ^ error: an integer
\                      ^^^ error: an integer
\                                 ^^^^ error: an integer
\                                           ^^ error: a float
  X F@ 1.0 < DROP  X F@ 1 = DROP  X F@ 0= DROP
\          ^ error: is given a float
\ also: use `F<`
\                         ^ error: is given a float
\ also: `F=`
\                                      ^^ error: is given a float
  1.5 S>F .
\     ^^^ error: is given a float
  2.5 0 DO LOOP  X F@ IF THEN  X F@ ASSERT
\       ^^ error: is given a float
\                     ^^ error: needs a flag
\                                   ^^^^^^ error: needs a flag
  0  N 0 DO X F@ F+ LOOP  1 + DROP
\                           ^ error: is given a float
  X @ X 8 + @ + X !
\             ^ error: is given a float
  X F@ X F@ F0< F* DROP
\               ^^ error: a flag
  TID-X ' F+ WARP-REDUCE DROP
\            ^^^^^^^^^^^ error: `F+` is given an integer
\ Large, hexadecimal and shifted integers are integers too.
  X F@ 10000000000000000 F/ DROP  X F@ $FFFF F/ DROP  N $FF AND FSQRT DROP  1 N LSHIFT FSQRT DROP
\                        ^^ error: an integer
\                                            ^^ error: an integer
\                                                               ^^^^^ error: an integer
\                                                                                      ^^^^^ error: an integer
\ None of these is wrong.
  X F@ 0 FMAX  $3FF0000000000000 F+  1 52 LSHIFT +  X F!
  N 1023 + 52 LSHIFT 2.0 F*  1 63 LSHIFT XOR  X !  X @ 1.0 F+ DROP
  N IF 0 ELSE 1.5 THEN  X F@ F+  N 0> AND  X F!
  N 12 RSHIFT $3FF0000000000000 OR 1.0 F- X F!  X F@ F>BITS 1+ BITS>F X F!
  -1  N 0 DO DROP X F@ LOOP  X F!   1.5 7 2.5  N 2 AND PICK X F!  DROP 2DROP
\ ----
  \! kernel paths
  \! param N i64
  \! param X f32[4]
  \! param OUT i64[1]
  N IF 1e ELSE 1 THEN  X 0 TH!
\                          ^^^ error: an integer
\ also: the float 1.0
\ also: the integer 1
  N IF 2 ELSE X 0 TH@ THEN  1+ DROP
\                           ^^ error: a float
  N IF 1e ELSE 3 THEN  OUT !
\                          ^ error: an integer
  N IF OUT @ ELSE 4 THEN  FSQRT DROP
\                         ^^^^^ error: an integer
  N CASE 0 OF 1e ENDOF 1 OF 5 ENDOF 3e SWAP ENDCASE  FABS DROP
\                                                    ^^^^ error: an integer
  : early  N IF 6 EXIT THEN  2e ;  early FABS DROP
\                                        ^^^^ error: an integer
  7  N 0 DO X I TH@ F* LOOP  X 0 TH!
\                   ^^ error: an integer
\ also: the integer 7
  1e  N 0 DO I 2 = IF DROP 8 LEAVE THEN LOOP  FABS DROP
\                                             ^^^^ error: an integer
  1e  BEGIN FABS DROP 9 N UNTIL DROP
\           ^^^^ error: an integer
  1e { a }  N IF 10 TO a THEN  a FABS DROP
\                                ^^^^ error: an integer
  11 { b }  X 0 TH@ +TO b
\                   ^^^ error: an integer
  0 0 0 0 0 0 { p q r s t u }  N 0 DO  u FABS DROP  t TO u  s TO t  r TO s  q TO r  p TO q  I TO p  LOOP
\                                        ^^^^ error: an integer
  VARIABLE v  12 v !  v @ FABS DROP   1e v !  v @ FABS DROP  N IF 13 v ! THEN  v @ FABS DROP
\                         ^^^^ error: an integer
\                                                                                  ^^^^ error: an integer
\ Cells that meet and are not used again do no harm.
  N IF 1e ELSE 1 THEN DROP
\ ----
  \! kernel float-stack
  \! param X f64[1]
  : root ( F: r -- r' )  FDUP F0<  FABS FSQRT  IF FNEGATE THEN ;  X F@ root X F!
\                                  ^^^^ error: a flag
\ also: no separate float stack
  X 1.5 F!
\       ^^ error: swapped
\ also: no separate float stack
  X F@ TID-X FSWAP 2DROP
\            ^^^^^ error: an integer
\ also: no separate float stack
  X F@ X F@ X F+ 2DROP
\             ^^ error: an address
\ also: no separate float stack
  : scale { F: r n -- }  r n S>F F* ;  TID-X X F@ scale DROP
\         ^ error: an integer
\ also: no separate float stack
\ ----
  \! kernel unsigned
  \! param X u64[4]
  \! param COUNT u64
  \! param LEAST u64 reduce min
  X 0 TH@ S>F DROP  X 0 TH@ 3 * TID-X MOD DROP  X 0 TH@ 5 < DROP
\         ^^^ error: a u64
\ also: `U>F`
\                                     ^^^ error: a u64
\ also: `UMOD`
\                                                         ^ error: a u64
\ also: `U<`
  4 0 DO I LEAST MIN TO LEAST LOOP
\                ^^^ error: a u64
\ also: `UMIN`
\ None of these is wrong.
  TID-X COUNT < DROP  TID-X COUNT MOD DROP  X 0 TH@ 255 AND S>F DROP  X 0 TH@ 1 RSHIFT 5 < DROP
\ ----
  \! kernel reductions
  \! param X f32[4]
  \! param MOST f32 reduce max
  \! param LEAST f32 reduce min
  \! param SUM f32 reduce +
  \! param PLAIN f32
  4 0 DO X I TH@ LEAST FMAX TO LEAST LOOP
\                           ^^ error: combines with `max`
\ also: `x INTO LEAST`
  X 0 TH@ +TO MOST  1 INTO SUM  1.0 INTO PLAIN
\         ^^^ error: is declared `reduce max`
\                     ^^^^ error: an integer
\                                        ^^^^^ error: needs a `reduce` parameter
  \! kernel nans
  \! param X f16[4]
  X 0 TH@ DUP F<> .  X 1 TH@ X 1 TH@ F<> .  X 2 TH@ FNAN F= .
\             ^^^ error: always false
\ also: `FNAN?`
\                                    ^^^ error: always false
\                                                        ^^ error: always false
  : differ F<> . ;  X 0 TH@ DUP differ  X 0 TH2@ differ
\ ----
  \! kernel halves
  \! param H f16[8]
  \! param B bf16[8]
  \! shared WIDE f32[8]
  \! block 32
  1.0 2.0 PACK-BF16 UNPACK-F16 2DROP  1.0 2.0 PACK-F16 B U32!  H 0 RAW4@ B 0 RAW4!
\                   ^^^^^^^^^^ error: needs f16
\                                                        ^^^^ error: needs bf16
\                                                                            ^^^^^ error: needs bf16
  1.0 2.0 PACK-F16 FABS DROP  H WIDE 16 16 COPY-ASYNC
\                  ^^^^ error: packed floats
\ also: `UNPACK-F16`
\                                          ^^^^^^^^^^ error: f16 into an array of f32
  1.0 DUP 2DUP 2DUP  0.0 DUP 2DUP MMA-M16N8K16-F16 2DROP 2DROP
\                                 ^^^^^^^^^^^^^^^^ error: needs f16
  WIDE LDMATRIX-X4 2DUP  0.0 DUP 2DUP MMA-M16N8K16-BF16 2DROP 2DROP
\                                     ^^^^^^^^^^^^^^^^^ error: needs bf16
  H 0 RAW4@ 2DUP  0.0 DUP 2DUP MMA-M16N8K8-TF32 2DROP 2DROP
\                              ^^^^^^^^^^^^^^^^ error: needs f32
\ ----
  \! kernel dropped
  \! param X f32[1]
  X 0 TH@ 2.0 F*
\             ^^ warning: stores nothing
  \! kernel own-copy
  \! param X f32
  \! param SUM f32 reduce +
  X SUM F* TO X
\       ^^ warning: stores nothing
