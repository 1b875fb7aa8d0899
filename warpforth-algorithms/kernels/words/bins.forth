\ Counts in bins. `counts` is a matrix of u32 with a row for each bin: one word, or a 64-bit count's
\ low and high words.
INCLUDE spans.forth

\! const SHARED-BINS 4096

: increment ( array -- )  1 SWAP ATOMIC+ DROP ;

: add-count { n counts bin -- }
  n counts bin 0 AT ATOMIC+  n + 32 RSHIFT IF  counts bin 1 AT increment  THEN ;

\ The integer part of an offset times a scale in fixed point, whose fraction is twice as long.
: scaled-32 { offset whole fraction -- n }
  offset fraction $FFFFFFFF AND * 32 RSHIFT  offset fraction 32 RSHIFT * +  32 RSHIFT
  offset whole * + ;

: scaled-64 { offset whole high low -- n }
  offset high UM* { middle upper -- }
  offset low UM* NIP middle +  middle U< { carry -- }
  offset whole *  upper +  carry - ;

\ `bin-of` is ( sample -- bin flag ), where the flag says that the sample is in a bin. Few enough
\ bins are counted in shared memory first.
: count-samples { samples span batch bins counts tally bin-of -- }
  bins SHARED-BINS <= IF
    bins thread +DO  0 tally I TH!  256 +LOOP  BARRIER
    samples span batch [: DROP bin-of EXECUTE { bin inside -- }
      inside IF  tally bin SHARED-BINS 1- AND TH increment  THEN
    ;] each-element  BARRIER
    bins thread +DO  tally I TH@ ?DUP IF  counts I add-count  THEN  256 +LOOP
  ELSE
    samples LENGTH span span-bounds TID-X + +DO
      samples I TH@ bin-of EXECUTE { bin inside -- }
      inside IF  1 counts bin add-count  THEN
    32 +LOOP
  THEN ;
