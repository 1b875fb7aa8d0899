  : early  X  later ;
\          ^ error: unknown word
\ also: this belongs to one kernel
\             ^^^^^ error: unknown word
\ also: move it up
  : later  later ;
\          ^^^^^ error: unknown word
\ also: cannot call itself
  \! kernel k
  \! param X i64
  \! param WEIGHTS f64[4]
  WIEGHTS
\ ^^^^^^^ error: unknown word
\ also: did you mean `WEIGHTS`?
  global_id
\ ^^^^^^^^^ error: unknown word
\ also: did you mean `GLOBAL-ID`?
  : f { total }  totl ;
\                ^^^^ error: unknown word
\ also: did you mean `total`?
  X IF 1 { inner } THEN inner
\                       ^^^^^ error: unknown word
\ also: out of scope
  X*2
\ ^^^ error: unknown word
\ also: `X 2 *`
  1,5  1e999  $1FFFFFFFFFFFFFFFF
\ ^^^ error: malformed number
\      ^^^^^ error: beyond the largest
\             ^^^^^^^^^^^^^^^^^^ error: does not fit
  –1  ’a’
\ ^^ error: U+2013 EN DASH
\     ^^^ error: U+2019 RIGHT SINGLE QUOTATION MARK
  RECURSE  allocate  S" text"
\ ^^^^^^^ error: every call is inlined
\          ^^^^^^^^ error: no heap
\ also: `\! private`
\                    ^^ error: no strings
  (select)  warp-lanes
\ ^^^^^^^^ error: unknown word
\           ^^^^^^^^^^ error: unknown word
\ ----
  \! kernel assignments
  \! param A i64[4]
  1 CONSTANT one  VARIABLE v
  1 TO A  1 TO one  1 TO v  1 +TO DUP
\      ^ error: cannot be assigned
\              ^^^ error: cannot be assigned
\                        ^ error: cannot be assigned
\ also: store into it
\                                 ^^^ error: cannot be assigned
  id  TID-X CONSTANT id
\ ^^ error: used before it has a value
\ ----
  \! kernel chosen-token
  TID-X IF ' + ELSE ' - THEN EXECUTE
\                            ^^^^^^^ error: not known at compile time
\ also: different tokens meet
  \! kernel stored-token
  VARIABLE v  ' DUP v !  v @ EXECUTE
\                     ^ error: used as a number
\                            ^^^^^^^ error: not known at compile time
  \! kernel escaping-quotation
  : adder { n } [: n + ;] ;  1 2 adder EXECUTE
\                  ^ error: out of scope
  \! kernel ticks
  ' IF  ' 5
\   ^^ error: no execution token
\         ^ error: no execution token
  \! kernel literals
  [ TID-X ] LITERAL  TID-X EMIT
\           ^^^^^^^ error: known at compile time
\                          ^^^^ error: known at compile time
\ ----
  \! kernel "quoted"
\           ^^^^^^^^ error: without quotes
  \! param 'X' i64[1]
\          ^^^ error: without quotes
  1 CONSTANT “one”  one X !
\            ^^^^^ error: without quotes
  \! kernel data-space
  CREATE empty  CREATE listed 1 ,  empty @ listed @ 2DROP
\ ^^^^^^ error: has no `ALLOT`
\                               ^ error: not available
  CREATE varying TID-X ALLOT  varying @ DROP  8 ALLOT
\                      ^^^^^ error: known at compile time
\                                               ^^^^^ error: once after a `CREATE`
  CREATE none 0 ALLOT
\               ^^^^^ error: positive
\ ----
  \! kernel others-locals
  \! param X i64[4]
  GLOBAL-ID { idx -- }
  : mine { step -- }  X idx TH@ step + ;
\                       ^^^ error: unknown word
\ also: a local of the kernel's body, which a definition cannot see
\ also: pass it on the stack, or define it as a word: `: idx … ;`
  1 mine  X step TH!
\           ^^^^ error: unknown word
\ also: a local of `mine`
