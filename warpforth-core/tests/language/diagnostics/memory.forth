  \! kernel k
  \! param IN f32[8] in
  \! param BYTES u8[8]
  \! param ROWS i32[][]
  \! table T i32 1 2
  \! private P i32[4]
  \! shared S f32[8]
  1.0 IN 0 TH!
\          ^^^ error: `IN` is read-only
\ also: `&mut`
  1 T I32!
\     ^^^^ error: `T` is read-only
  0 ROWS !
\        ^ error: `ROWS` is read-only
  IN -1 TH@ DROP
\       ^^^ error: reads element -1 of `IN`, which has 8 elements
  IN 6 TH4@ 2DROP 2DROP
\      ^^^^ error: reads element 8
  0 IN TH@ DROP
\      ^^^ error: takes the array first
  S TID-X 1.0 TH!
\             ^^^ error: takes the value first
  IN -16 AND 0 TH@ DROP
\              ^^^ error: needs an address in a known array
  TID-X IF IN ELSE BYTES THEN 0 TH@ DROP
\                               ^^^ error: arrays of different types meet
  IN 0 0 AT DROP
\        ^^ error: needs an array with rows
  1 BYTES ATOMIC+ DROP
\         ^^^^^^^ error: 32 or 64 bits
  1 P ATOMIC+ DROP
\     ^^^^^^^ error: a parameter or a shared array
  1 S ATOMIC-OR DROP
\     ^^^^^^^^^ error: integer elements
  IN LDMATRIX-X1 DROP
\    ^^^^^^^^^^^ error: in a shared array
  IN S 12 12 COPY-ASYNC
\            ^^^^^^^^^^ error: 4, 8 or 16 bytes
  TID-X COPY-WAIT
\       ^^^^^^^^^ error: known at compile time
  TID-X 2 2 - MOD DROP
\             ^^^ error: division by zero
\ Under a run-time test, a generic word may hold a fault that is never reached.
  : guarded { i }  i TID-X < IF  P i TH@ 8 i - / DROP  THEN ;  8 guarded
\ A cell that starts as zero is not a zero divisor once a loop changes it.
  0  TID-X 0 DO  I IF 1 OVER / DROP THEN  1+  LOOP
\ ----
  \! kernel load
  \! param M f32[4,4]
  M 1 2 TH@ F.
\       ^^^ error: `TH@` takes one index, but `M` has 2 axes
\ also: use `AT@`
  \! kernel address
  \! param M f32[4,4]
  M 1 2 TH F32@ F.
\       ^^ error: takes one index
\ also: use `AT`
  \! kernel store
  \! param M i32[4,4]
  7 M 1 2 TH!
\         ^^^ error: takes one index
\ also: use `AT!`
  \! kernel add
  \! param M f32[4,4]
  1.0 M 1 2 TH+!
\           ^^^^ error: takes one index
\ also: use `AT 0 TH+!`
  \! kernel cube
  \! param C f32[4,4,4]
  1.0 C 1 2 3 AT!
\             ^^^ error: takes two indices, but `C` has 3 axes
\ also: use `AT3!`
  \! kernel value-last
  \! param M i32[4,4]
  M 1 7 TH!
\       ^^^ error: takes the value first
