\ Two layers of a Llama-style model, each with its gradient. Sums are in f32 for any T.
\! const T f32

: sigmoid ( r -- r' )  FNEGATE FEXP 1.0 F+  1.0 SWAP F/ ;

\ Y = SiLU(GATE) · UP
\! kernel swiglu
\! param GATE T[N] in
\! param UP T[N] in
\! param Y T[N] out
\! threads N

GATE GLOBAL-ID TH@ { g -- }
g g sigmoid F*  UP GLOBAL-ID TH@ F*  Y GLOBAL-ID TH!

\ The gradients of GATE and UP, from that of Y.
\! kernel swiglu-backward
\! param GATE T[N] in
\! param UP T[N] in
\! param DY T[N] in
\! param D-GATE T[N] out
\! param D-UP T[N] out
\! threads N

GATE GLOBAL-ID TH@  DUP sigmoid { g s -- }
DY GLOBAL-ID TH@ s F* { scaled -- }
1.0 s F- g F* 1.0 F+  scaled F*  UP GLOBAL-ID TH@ F*  D-GATE GLOBAL-ID TH!
scaled g F*  D-UP GLOBAL-ID TH!

\ Y = X · WEIGHT / √(mean(X²) + EPSILON), with a warp to a row.
\! kernel rms-norm
\! param ROWS i64
\! param EPSILON f32
\! param X T[ROWS,COLS] in
\! param WEIGHT T[COLS] in
\! param Y T[ROWS,COLS] out
\! block 32
\! grid ROWS

: x@ ( col -- r )  X BID-X ROT AT@ ;

0.0  COLS TID-X +DO  I x@ FDUP F* F+  32 +LOOP  WARP-FSUM
COLS S>F F/ EPSILON F+ FRSQRT { scale -- }
COLS TID-X +DO  I x@ scale F*  WEIGHT I TH@ F*  Y BID-X I AT!  32 +LOOP

\ The gradient of X, and each row's share of WEIGHT's.
\! kernel rms-norm-backward
\! param ROWS i64
\! param EPSILON f32
\! param X T[ROWS,COLS] in
\! param WEIGHT T[COLS] in
\! param DY T[ROWS,COLS] in
\! param DX T[ROWS,COLS] out
\! param SHARES f32[ROWS,COLS] out
\! block 32
\! grid ROWS

: x@  ( col -- r )  X BID-X ROT AT@ ;
: dy@ ( col -- r )  DY BID-X ROT AT@ ;
: weighted ( col -- r )  DUP dy@  WEIGHT ROT TH@ F* ;
: row-mean { term -- r }  0.0  COLS TID-X +DO  I term EXECUTE F+  32 +LOOP  WARP-FSUM  COLS S>F F/ ;

[: x@ FDUP F* ;] row-mean  EPSILON F+ FRSQRT { scale -- }
[: DUP x@ SWAP weighted F* ;] row-mean  scale F* scale F* { pull -- }
COLS TID-X +DO
  I weighted  I x@ pull F* F-  scale F*  DX BID-X I AT!
  I dy@ I x@ F* scale F*  SHARES BID-X I AT!
32 +LOOP
