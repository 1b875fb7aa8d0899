\! const T u32
INCLUDE ../words/chunks.forth

\ Copies the elements of X whose flags are set to the start of Y, given each chunk's count of them.
\! kernel select-chunks
\! param X T[N] in
\! param FLAGS u8[N] in
\! param Y T[]
\! param SIZE i64
\! param COUNTS u64[CHUNKS] in
\! block 1
\! grid CHUNKS

0  BID-X 0 +DO  COUNTS I TH@ +  LOOP { next -- }
next COUNTS BID-X TH@ + { end -- }

\ Every element is stored, and the next overwrites one that is not selected: no branch to mispredict.
N SIZE chunk +DO
  next end = IF LEAVE THEN
  X I TH@  Y next TH!
  FLAGS I TH@ 1 MIN +TO next
LOOP
