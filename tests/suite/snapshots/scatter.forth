\! kernel scatter
\! param PLACES i32[64] in
\! param Y i32[]
\! block 64
\! grid 1
TID-X  Y PLACES TID-X TH@ TH!
