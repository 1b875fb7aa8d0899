  \! kernel types
  \! param A f33[4]
\            ^^^^^^ error: unknown element type
\ also: did you mean `f32`?
  \! param B
\          ^ error: followed by a type
  \! param C i64[4
\            ^^^^^ error: never closed
  \! param D i64[2][3]
\            ^^^^^^^^^ error: two pairs of brackets
  \! param E i64[4/0]
\            ^^^^^^^^ error: divides by zero
  \! param F i64[UNSET+1]
\            ^^^^^^^^^^^^ error: not a whole number
  \! param G i64[$FFFFFFFFFFFFFFF]
\            ^^^^^^^^^^^^^^^^^^^^^ error: no memory can hold
  \! param H i64[4] inn
\                   ^^^ error: not a clause
\ also: did you mean `in`?
  \! param L i64[4] in out
\                      ^^^ error: contradicts
  \! param M i64 out
\                ^^^ error: needs an array
  \! param O i16 reduce +
\            ^^^ error: 32 or 64 bits
  \! param P f64 reduce xor
\            ^^^ error: integer type
  \! param Q i64 reduce sum
\                       ^^^ error: unknown reduction
  \! param R f64
  \! param S i64[R]
\            ^^^^^^ error: cannot be part of an extent
  \! param T i64[−1]
\            ^^^^^^^ error: MINUS SIGN
  \! parm U i64
\    ^^^^ error: unknown directive
\ also: did you mean `param`?
  \! param
\    ^^^^^ error: followed by a name
  A B C D H U
\ ----
  \! kernel arrays
  \! param N i64
  \! private A i64[N]
\              ^^^^^^ error: known at compile time
  \! shared B i64[]
\             ^^^^^ error: needs a size
  \! shared C i64[4] align 24
\                          ^^ error: power of two
  \! shared D i8[200000]
  \! shared E i8[200000]
\             ^^^^^^^^^^ error: shared memory to 400000 bytes
  \! private F i64[100000]
\              ^^^^^^^^^^^ error: private memory
  \! table G i8 1 128
\                 ^^^ error: does not fit in i8
  \! table H u8 -1
\               ^^ error: does not fit in u8
  \! table L i32 1.5
\                ^^^ error: does not fit
  \! table M i32[3] 1 2
\            ^^^^^^ error: has 3 elements, but 2 follow
  \! const P
\          ^ error: needs a value
  \! const N 4
\          ^ error: declared twice
\ ----
  \! kernel settings
  \! block 32,33
\          ^^^^^ error: at most 1024 threads
  \! block 32
\    ^^^^^ error: two `block` directives
  \! grid 1,2,3,4
\         ^^^^^^^ error: at most 3 axes
  \! min-blocks 0
\               ^ error: from 1 to 32
  \! float f16
\          ^^^ error: unknown float width
  \! math quick
\         ^^^^^ error: unknown math mode
  \! target sm_10
\           ^^^^^ error: unknown target
  \! stack dynamic please
\                  ^^^^^^ error: unexpected
  \! allow unused-paramter
\          ^^^^^^^^^^^^^^^ error: unknown warning
\ also: did you mean `unused-parameter`?
  \! kernel SETTINGS
\           ^^^^^^^^ error: declared twice
  \! kernel two words
\               ^^^^^ error: one word
  \! param A f32[4]
  \! param B f64[4]
\          ^ error: width of this kernel's floats
\ ----
  \! kernel indexed
  \! threads 8
  \! block 8
\    ^^^^^ error: cannot be used with `threads`
  \! shared A i64[8]
\           ^ error: cannot be used with `threads`
  TID-X  BARRIER  1 BLOCK-SUM
\ ^^^^^ error: `TID-X` cannot
\        ^^^^^^^ error: `BARRIER` cannot
\                   ^^^^^^^^^ error: `BLOCK-SUM` cannot
\ ----
  \! kernal k
\    ^^^^^^ error: unknown directive
\ also: did you mean `kernel`?
  \! param A i64
  A
\ ----
  \! kernel unnamed-length
  \! param X f32[]
  \! threads N
\            ^ error: `N` is not a whole number
\ also: to make it an array's length, write it alone on an axis, as in `f32[N]`
  \! const TWICE 2*SIZE
\                ^^^^^^ error: `SIZE` is not a whole number
\ also: declare it with `\! const NAME VALUE`
