\! kernel total
\! param X f32[64,64] in
\! param Y f32[1] out
\! block 64
\! grid 1
0.0  64 0 DO  X I TID-X AT@ F+  LOOP  BLOCK-FSUM { sum -- }
TID-X 0= IF  sum Y 0 TH!  THEN
