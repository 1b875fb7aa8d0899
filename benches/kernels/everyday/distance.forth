\ Each point's squared distance from a centre, as in k-means.
\! kernel distance
\! param N i32
\! param AXES i32
\! param POINTS f32[AXES,N] in
\! param CENTRE f32[AXES] in
\! param OUT f32[N] out
\! threads N
0.0  AXES 0 +DO  POINTS I GLOBAL-ID AT@  CENTRE I TH@ F-  FDUP F* F+  LOOP
OUT GLOBAL-ID TH!
