\ Words that make names, and those that act while the source is read.

\# Definitions

\\ Starts the definition of the name that follows. Every call is inlined.
\\ example: : square DUP * ; 3 square -> 9
SYNTAX : ( -- )

\\ Ends a definition.
\\ example: : two 2 ; two -> 2
SYNTAX ; ( -- )

\\ Opens a definition with its code as PTX on registers, up to `"`. The Forth after it serves the
\\ devices that lack those instructions.
\\ example: : twice PTX" { x:b64 -- y:b64 } add.u64 y, x, x;" 2* ;  TID-X 4 + twice -> 8
SYNTAX PTX" ( -- )

\\ Names a cell. It stands outside definitions and control structures.
\\ example: 6 7 * CONSTANT answer  answer -> 42
SYNTAX CONSTANT ( x -- )

\\ Names a float.
\\ example: 1.5 FCONSTANT gain  gain -> 1.5
SYNTAX FCONSTANT ( r -- )

\\ Names a cell that `TO` can change. Each thread has its own.
\\ example: 1 VALUE total  5 TO total  total -> 5
SYNTAX VALUE ( x -- )

\\ Names a float that `TO` can change, and to which `+TO` adds as floats.
\\ example: 1.5 FVALUE total  1.0 +TO total  total -> 2.5
SYNTAX FVALUE ( r -- )

\\ Names the address of a cell, which starts as zero. Each thread has its own.
\\ example: VARIABLE total  5 total +!  total @ -> 5
SYNTAX VARIABLE ( -- )

\\ Names the address of an f64.
\\ example: FVARIABLE total  1.5 total F!  total F@ -> 1.5
SYNTAX FVARIABLE ( -- )

\\ Names the address of the bytes that `ALLOT` reserves. Each thread has its own, which start as
\\ zero and serve as an `i64` array.
\\ example: CREATE pair 2 CELLS ALLOT  7 pair CELL+ !  pair 2@ -> 7 0
SYNTAX CREATE ( -- )

\\ Reserves `n` bytes, a constant, for the `CREATE` or the `VARIABLE` before it.
\\ example: CREATE row 3 FLOATS ALLOT  row LENGTH -> 3
SYNTAX ALLOT ( n -- )

\\ Followed by a name and a type, binds a local to an array of the thread's own. It is zeroed each
\\ time the word runs, and lives in registers if every index is constant after unrolling.
\\ example: : tally  SCRATCH bins i32[4]  1 bins 2 TH+!  bins 2 TH@ ;  tally tally -> 1 1
SYNTAX SCRATCH ( -- )

\\ Binds locals, the last to the top cell, up to `}`. Those after `|` start as zero, and what
\\ follows `--` is a comment.
\\ example: 7 2 { a b -- } a b - -> 5
SYNTAX { ( i*x -- )

\\ The same as `{`, closed by `:}`.
\\ example: 7 {: a | b -- :} a b -> 7 0
SYNTAX {: ( i*x -- )

\\ Binds locals, the first to the top cell, up to `|`.
\\ example: 7 2 LOCALS| a b | a b - -> -5
SYNTAX LOCALS| ( i*x -- )

\\ Sets the local, `VALUE` or scalar parameter that follows.
\\ example: 1 { a -- } 5 TO a  a -> 5
SYNTAX TO ( x -- )

\\ Adds to the local, `VALUE` or scalar parameter that follows, as floats if either is one.
\\ example: 1 { a -- } 5 +TO a  a -> 6
SYNTAX +TO ( x -- )

\\ Combines a value into the `reduce` parameter that follows, by its declared operation and type.
\\ given: param MOST i64 reduce max
\\ example: -7 INTO MOST  -9 INTO MOST  MOST -> -7
SYNTAX INTO ( x -- )

\\ The execution token of the word that follows.
\\ example: 2 3 ' + EXECUTE -> 5
SYNTAX ' ( -- xt )

\\ The same as `'`.
\\ example: : adder ['] + ; 2 3 adder EXECUTE -> 5
SYNTAX ['] ( -- xt )

\\ Starts a quotation: a nameless word, which can use the locals and loop indices around it.
\\ example: 10 { base -- } 5 [: base + ;] EXECUTE -> 15
SYNTAX [: ( -- xt )

\\ Ends a quotation.
\\ example: [: 1 ;] EXECUTE -> 1
SYNTAX ;] ( -- )

\\ Starts a quotation that ends with `;`.
\\ example: 4 :NONAME 2* ; EXECUTE -> 8
SYNTAX :NONAME ( -- xt )

\\ Inlines the word, which must be known at compile time.
\\ example: 3 [: DUP * ;] EXECUTE -> 9
CODE EXECUTE ( i*x xt -- j*x )

\# Compile time

\\ Starts code that is evaluated at compile time, with all its loops unrolled.
\\ example: [ 0 5 0 DO I + LOOP ] LITERAL -> 10
SYNTAX [ ( -- )

\\ Ends code that is evaluated at compile time.
\\ example: [ 3 4 * ] LITERAL -> 12
SYNTAX ] ( -- )

\\ Insists that the cell is a constant.
\\ example: [ 1 10 LSHIFT ] LITERAL -> 1024
CODE LITERAL ( x -- x )

\\ Insists that the float is a constant.
\\ example: [ 9.0 FSQRT ] FLITERAL -> 3.0
: FLITERAL ( r -- r )  LITERAL ;

\\ Skips the text up to `[ELSE]` or `[THEN]`, definitions and directives too, if the constant is
\\ zero.
\\ example: 0 [IF] : size 1 ; [ELSE] : size 2 ; [THEN] size -> 2
SYNTAX [IF] ( flag -- )

\\ Starts the text that is read when the constant was zero.
\\ example: 1 [IF] 1 [ELSE] nonsense [THEN] -> 1
SYNTAX [ELSE] ( -- )

\\ Ends an `[IF]`.
\\ example: 1 0 [IF] nonsense [THEN] -> 1
SYNTAX [THEN] ( -- )

\\ Whether the name that follows has a meaning yet.
\\ example: [DEFINED] DUP -> -1
SYNTAX [DEFINED] ( -- flag )

\\ Whether the name that follows has no meaning yet.
\\ example: [UNDEFINED] size [IF] 8 CONSTANT size [THEN] size -> 8
SYNTAX [UNDEFINED] ( -- flag )

\\ The code of the first character of the word that follows.
\\ example: CHAR A -> 65
SYNTAX CHAR ( -- n )

\\ The same as `CHAR`.
\\ example: : star [CHAR] * ; star -> 42
SYNTAX [CHAR] ( -- n )

\\ Does nothing: numbers are always read in decimal.
\\ example: DECIMAL 10 -> 10
: DECIMAL ( -- ) ;

\\ The code of a space.
\\ example: BL -> 32
: BL ( -- n )  32 ;

\\ Reads the file whose path follows, once. The path is relative to this file, and its definitions
\\ serve all kernels.
\\ example: INCLUDE warpforth/random.forth  [DEFINED] random -> -1
SYNTAX INCLUDE ( -- )

\\ The same as `INCLUDE`.
\\ example: REQUIRE warpforth/random.forth  [DEFINED] random -> -1
SYNTAX REQUIRE ( -- )

\\ Makes the names that follow, up to `PUBLIC` or the end of the file, visible to this file alone. It
\\ stands outside any kernel.
\\ example: [DEFINED] PRIVATE -> -1
SYNTAX PRIVATE ( -- )

\\ Ends what `PRIVATE` began.
\\ example: [DEFINED] PUBLIC -> -1
SYNTAX PUBLIC ( -- )

\\ Starts a comment that ends at `)`. One that opens a definition and holds `--` is checked.
\\ example: 1 ( 2 ) 3 -> 1 3
SYNTAX ( ( -- )

\\ Starts a comment that ends with the line.
\\ example: 1 \ 2 -> 1
SYNTAX \ ( -- )
