\ The softmax of rows that arrive a piece at a time, as in flash attention.
\
\ Scores and the output are sums of one height, as in fragments.forth. `peaks` and `totals` are
\ private arrays declared as f32[HEIGHT/8]: the greatest score of each of the lane's rows so far,
\ and the lane's part of the row's total weight, relative to that peak.
INCLUDE fragments.forth

\ Combines a value across the four lanes that share a row.
: across-row ( r xt -- r' )  { xt -- }  DUP 1 SHFL-XOR xt EXECUTE  DUP 2 SHFL-XOR xt EXECUTE ;

\ Combines `r` with each of the lane's sums in its n'th row.
: fold-row { r sums n xt -- r' }
  r  sums sums-width 0 UNROLLED DO
    sums n 8 * I pair-of 0 TH2@ xt EXECUTE  xt EXECUTE
  8 +LOOP ;

\ Replaces each of the lane's sums in its n'th row by what `xt` makes of it.
: update-row { sums n xt -- }
  sums sums-width 0 UNROLLED DO
    sums n 8 * I pair-of { pair -- }
    pair 0 TH2@ SWAP xt EXECUTE SWAP xt EXECUTE  pair 0 TH2!
  8 +LOOP ;

: (check-rows) { sums rows -- }
  [ rows (element-size) 4 <>  rows LENGTH 8 * sums sums-height <>  OR
    ABORT" peaks and totals must be f32[HEIGHT/8], for the HEIGHT of the scores and the output" ] ;

\ Peaks start at the least finite f32, so that a piece whose scores are all masked weighs nothing.
: start-softmax { peaks -- }  peaks LENGTH 0 UNROLLED DO  -3.4028234663852886e38 peaks I TH!  LOOP ;

\ Turns the lane's n'th row of scores into weights, and gives the factor for its output so far.
\
\ The peak is subtracted before scaling. One FMA would do both, but would keep the rounding error of
\ the scaled peak, which for large scores is enough to overflow the weights.
: (weigh-row) { scores n slope peaks totals -- fading }
  peaks n TH@ { old -- }
  old scores n ['] FMAXNUM fold-row  ['] FMAXNUM across-row { peak -- }
  old peak F- slope F* FEXP2 { fading -- }
  scores n [: peak F- slope F* FEXP2 ;] update-row
  totals n TH@ fading F*  scores n ['] F+ fold-row  totals n TH!
  peak peaks n TH!  fading ;

: (slope) { scale -- slope }
  scale F0> 0= ABORT" the scale of scores must be positive"
  scale 1.4426950408889634 F* ;

\ Turns a piece of scores into weights, e to the `scale` times each, and rescales the output so far
\ to match. A score of minus infinity is masked.
: weigh-scores { scores scale output peaks totals -- }
  scores peaks (check-rows)  output peaks (check-rows)  output totals (check-rows)
  scale (slope) { slope -- }
  peaks LENGTH 0 UNROLLED DO
    scores I slope peaks totals (weigh-row) { fading -- }
    output I [: fading F* ;] update-row
  LOOP ;

\ The same in two parts, for an output that a product is still adding to. `fadings` is like `peaks`.
: weigh-only { scores scale fadings peaks totals -- }
  scores peaks (check-rows)  scores fadings (check-rows)  scores totals (check-rows)
  scale (slope) { slope -- }
  peaks LENGTH 0 UNROLLED DO  scores I slope peaks totals (weigh-row)  fadings I TH!  LOOP ;

: fade-output { output fadings -- }
  output fadings (check-rows)
  fadings LENGTH 0 UNROLLED DO  fadings I TH@ { fading -- }  output I [: fading F* ;] update-row  LOOP ;

\ Divides each row of the output by its total weight.
: finish-softmax { output totals -- }
  output totals (check-rows)
  totals LENGTH 0 UNROLLED DO
    1.0  totals I TH@ ['] F+ across-row  F/ { share -- }
    output I [: share F* ;] update-row
  LOOP ;
