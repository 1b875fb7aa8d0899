\ A polynomial at many points, from its highest coefficient down.
\! kernel horner
\! param X f32[N] in
\! param C f32[TERMS] in
\! param OUT f32[N] out
\! threads N
X GLOBAL-ID TH@ { point -- }
0.0  0 TERMS 1- DO  point F*  C I TH@ F+  -1 +LOOP
OUT GLOBAL-ID TH!
