\ Where each digit's keys start in the result of each pass, from the counts of every portion.
\! kernel digit-starts
\! param PORTIONS i32
\! param PLACES i32
\! param COUNTS u32[PORTIONS,PLACES*256] in
\! param STARTS u64[PLACES,256] out
\! block 256
\! grid PLACES

0  PORTIONS 0 +DO  COUNTS I GLOBAL-ID AT@ +  LOOP { count -- }
count ' + BLOCK-SCAN count -  STARTS GLOBAL-ID TH!
