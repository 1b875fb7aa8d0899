  \! struct Point
  \! field pos f32[3]
  \! field mass f32
  \! struct Pair
  \! field key u32
  \! field value u32
  \! struct Gap
  \! field small u8
  \! field large f32
\          ^^^^^ error: would have padding before it
\ also: 3 `u8`s
  \! struct Twice
  \! field a u8
  \! field A u8
\          ^ error: is declared twice
  \! struct Foreign bind a<b>
\                        ^^^^ error: not the path of a Rust type
  \! kernel k
  \! field lost u8
\    ^^^^^ error: must come right after
  \! param PS Point[4]
  \! param PAIR Pair
  \! param X f32[M,N] strided
  \! param FLAGS bool[4]
\                ^^^^^^^ error: only a scalar can be a `bool`
  \! param Y f32[] strided
\                  ^^^^^^^ error: needs an array with extents
  \! types T f32 Pair
\                ^^^^ error: is not a number of a fixed width
  PS .key@ DROP
\    ^^^^^ error: `Point` has no field `key`
\ also: pos mass
  PS .pos@ DROP
\    ^^^^^ error: is an array, not a number
  PS .pos 3 TH@ DROP
\           ^^^ error: index 3 is outside an axis of 3 elements
  PS 0 TH@ DROP
\      ^^^ error: needs numbers
  PS 1.0 .mass!
\        ^^^^^^ error: takes the value first
  PAIR PS STRUCT-COPY
\         ^^^^^^^^^^^ error: cannot copy a `Pair` to a `Point`
  X 0 TH@ DROP
\     ^^^ error: fewer indices
  X F32@ DROP
\   ^^^^ error: `X` is `strided`
  X 4 + 0 0 AT@ DROP
\           ^^^ error: whose address has been moved
  X 0 0 0 AT3@ DROP
\         ^^^^ error: more indices
  PRIVATE
\ ^^^^^^^ error: stands between the definitions
  PS .mss@ DROP
\    ^^^^^ error: unknown word
\ also: .mass@
