  \! kernel waits
  \! param X i32[N]
  \! shared FLAG i32
  BEGIN  X 0 TH@ UNTIL
\            ^^^ error: a loop waits for what this `TH@` loads to change
\ also: `ATOMIC@`
  0  BEGIN  1+  FLAG 0 TH@ 3 = UNTIL  X 1 TH!
\                      ^^^ error: a loop waits
  FLAG 0 TH@  BEGIN  DUP 0= WHILE  DROP FLAG 0 TH@  REPEAT  X 1 TH!
\                                              ^^^ error: a loop waits
  \! kernel works
  \! param X i32[N]
  \! shared FLAG i32
  BEGIN  X ATOMIC@ UNTIL
  BEGIN  BARRIER  FLAG 0 TH@ UNTIL
  BEGIN  -1 X 0 TH+!  X 0 TH@ 0< UNTIL
  0  BEGIN  1+  DUP X 0 TH@ > UNTIL
  BEGIN  X SWAP TH@  DUP 0= UNTIL  X 1 TH!
