\ The first row that holds each column's greatest integer.
\! kernel argmax
\! param COLS i32
\! param ROWS i32
\! param X i32[ROWS,COLS] in
\! param OUT i32[COLS] out
\! threads COLS
-2147483648 0 { best row -- }
ROWS 0 +DO
  X I GLOBAL-ID AT@ { value -- }
  value best > IF  value TO best  I TO row  THEN
LOOP
row OUT GLOBAL-ID TH!
