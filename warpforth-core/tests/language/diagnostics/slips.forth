\ Each slip hides some structure, and is still just one error.
  \! kernel spaces
  : square (r -- r) DUP F*;
\          ^^ error: unknown word
\ also: space after the `(`
\                       ^^^ error: unknown word
\ also: space before the `;`
  1 2 {a b --}  3 {c}  a b c 2DROP DROP
\     ^^ error: unknown word
\          ^^^ error: unknown word
\                 ^^^ error: unknown word
  \if it is to be
\ ^^^ error: unknown word
  ."hello there"
\ ^^^^^^^ error: unknown word
  2.0 square  DROP DROP
\                  ^^^^ error: stack underflow
\ ----
  \! kernel list
  1 2 { a b}  a b +
\     ^ error: never closed
\ also: put a space before this `}`
\ ----
  \! kernel comments
  // do it; then stop
\ ^^ error: unknown word
\ also: a comment starts with
  /* if x
\ ^^ error: unknown word
  is odd */     # the value of y
\               ^ error: unknown word
  -- loop here
\ ^^ error: unknown word
  "no such thing" .
\ ^^^ error: unknown word
\ also: no strings
  .“ hello there”
\ ^^ error: U+201C
\ ----
  \! kernel keywords
  5 CONSTNT five
\   ^^^^^^^ error: unknown word
\ also: did you mean `CONSTANT`?
  five 0 DO  I IF  1 DROP  THNE  LOPP
\                          ^^^^ error: unknown word
\                                ^^^^ error: unknown word
  TID-X IF  1 DROP  FI
\                   ^^ error: unknown word
\ also: written `THEN`
\ ----
  \! kernel unclosed-comment
  ( the total
\ ^ error: this comment seems to lack
  1 2 + DROP  ( -- )
\ ----
  \! kernel ends-of-lines
  VARIABLE
\ ^^^^^^^^ error: must be followed by a name
  : f  CHAR \ a backslash
\      ^^^^ error: must be followed by a character
    DROP ;
\ ----
  \! kernel wrong-closers
  [: 1+ ] DROP  [: 1+ ; DROP
\       ^ error: ends with `;]`
\               ^^ error: never closed
  1 { a :}  a
\   ^ error: never closed
\ also: this should be `}`
