\ The stored value is also the next index, and took the index's register before the address was made.
\! kernel fuzz
\! allow unused-parameter
\! param X i64[N] in
\! param OUT u32[]
\! threads N
GLOBAL-ID 1 + OUT GLOBAL-ID TH!
\ launch N=3 OUT=4
