\ What people write who come from other languages.
  \! kernel words
  \! param X f32[N]
  N 2 % 0 ==  threadIdx.x  let
\     ^ error: unknown word
\ also: `MOD`
\         ^^ error: unknown word
\ also: written `=`
\             ^^^^^^^^^^^ error: unknown word
\ also: `TID-X`
\                          ^^^ error: unknown word
\ also: `{ name -- }`
  X[N]  1.0f32  2_u32  DUР
\ ^^^^ error: unknown word
\ also: `X N TH@`
\       ^^^^^^ error: unknown word
\ also: write `1.0`
\               ^^^^^ error: unknown word
\ also: write `2`
\                      ^^^ error: unknown word
\ also: U+0420
  : sum ( p q -- r )  q ;
\                     ^ error: unknown word
\ also: only describes cells
  : half { u, v -- }  u ;
\                     ^ error: unknown word
\ also: this name is `u,`
  .\" \x41"
\ ^^^ error: unknown escape `\x`
  1 2 { a — }  { b | c | d }
\         ^ error: U+2014 EM DASH
\                      ^ error: only one `|`
\ ----
  \! kernel order
  IF TID-X THEN
\ ^^ error: stack underflow
\ also: the condition comes first
  \! kernel atomic
  \! param X f32[N]
  1.0 X 0 ATOMIC+
\         ^^^^^^^ error: then an element's address
  \! kernel no-tick
  1.0 F+ WARP-REDUCE
\     ^^ error: stack underflow
  \! kernel bad-token
  1.0 ' DUP WARP-REDUCE
\           ^^^^^^^^^^^ error: must take two cells and leave one
  \! kernel no-default
  TID-X CASE 1 OF 10 ENDOF ENDCASE
\              ^^ error: different stack depths
\ also: `0 SWAP ENDCASE`
\ ----
  \! kernel types
  \! param X float[N]
\            ^^^^^^^^ error: unknown element type
\ also: written `f32`
  \! param Y f32[2*M]
\            ^^^^^^^^ error: `M` is not a whole number
\ also: as an integer parameter
  \! param f32[L] Z
\                 ^ error: unknown element type
\ also: one name comes first
  \! parm W f32[H]
\    ^^^^ error: unknown directive
  \! param V f32 – the speed
\                ^ error: U+2013 EN DASH
  \! shared S f32[N*M]
  \! grid L,H
  X N  Y M  Z L  W H  V  S 5 TH@
\ ----
  \! kernel numbers
  \! block 1,024
\          ^^^^^ error: would be two numbers
  \! grid 16 16
\         ^^^^^ error: unexpected `16`
\ also: with commas
  \! const AREA 4 4 *
\               ^^^^^ error: unexpected
\ also: between its operands
  \! table DECIMALS f32 0,5 1,5
\                       ^^^ error: not clear whether this is one number
  \! table THOUSAND i32 1,000
\                       ^^^^^ error: not clear whether this is one number
  \! table LARGE f16 1e9
\                    ^^^ error: does not fit in f16
  \! kernel comments ( on every directive )
  \! const HALF 0.5 ( a float )
  \! const SIX 2 * ( 1 + 2 ) ( an extent )
  \! table TIGHT i32 1,2,3 ( or loose )
  \! table LOOSE i32 1, 2, 3
  \! block SIX ( threads )
\ ----
  \! kernel fetches
  \! param X f32[N]
  VARIABLE total  VARIABLE done
  X GLOBAL-ID TH  2.0 F*  DROP
\                     ^^ error: given an address where it needs a value
  total 1 + total !  done IF THEN
\         ^ error: given an address
\ also: fetch with `@`
\                         ^^ error: given an address
  0 VALUE count  5 count !
\                        ^ error: needs an address
\ also: set it with `TO`
  0.0 { sum }  1 +TO sum
\                ^^^ error: is given an integer
  0 FVALUE mean  1 TO mean
\                  ^^ error: is given an integer
  X { at }  4 +TO at  0 { zero }  1.5 +TO zero
  \! kernel bounds
  \! param X f32[N]
  0 N +DO X DROP LOOP  0 10 +DO LOOP
\     ^^^ error: seem to be swapped
\                           ^^^ error: seem to be swapped
  10 0 DO -1 +LOOP
\      ^^ error: never reaches its limit
  : from { start }  0 start +DO LOOP ;  5 from
  0 N DO -1 +LOOP  0 -5 +DO LOOP  0 N NEGATE +DO LOOP  0 10 DO -1 +LOOP
  \! kernel scaling
  \! param X f64[N]
  GLOBAL-ID X + CELLS F@  S>F
\               ^^^^^ error: multiplies an address
\                         ^^^ error: is given a float
\ also: needs no converting
