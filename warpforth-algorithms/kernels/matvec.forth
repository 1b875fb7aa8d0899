\! const T f32

\ Y = A·X, with a warp to a row.
\! kernel matvec
\! param A T[ROWS,INNER] in
\! param X T[INNER] in
\! param Y T[ROWS] out
\! block 32,8
\! grid ROWS/8

BID-X 8 * TID-Y + { row -- }
0.0  row ROWS < IF  INNER TID-X +DO  A row I AT@  X I TH@  ROT FMA  32 +LOOP  THEN
WARP-FSUM { sum -- }
row ROWS <  TID-X 0= AND IF  sum Y row TH!  THEN
