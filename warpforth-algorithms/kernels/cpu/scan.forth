INCLUDE ../words/numbers.forth
INCLUDE ../words/chunks.forth

\ The running sums of X, given the sum of each chunk.
\! kernel scan-chunks
\! param X T[N] in
\! param Y T[N] out
\! param IS-INCLUSIVE i32
\! param SIZE i64
\! param SUMS T[CHUNKS] in
\! block 1
\! grid CHUNKS

zero  BID-X 0 +DO  SUMS I TH@ plus  LOOP
N SIZE chunk +DO
  DUP X I TH@ plus { before after -- }
  IS-INCLUSIVE IF after ELSE before THEN  Y I TH!  after
LOOP DROP
