\! kernel scale
\! param FACTOR f32
\! param X f32[N]
\! threads N
X GLOBAL-ID TH@ FACTOR F*  X GLOBAL-ID TH!
