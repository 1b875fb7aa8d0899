INCLUDE words/bins.forth
\! const T f32

\ Counts the samples from START up to END in bins of equal width. If IS-CLOSED, the last has END.
\! kernel histogram-floats
\! param X T[N] in
\! param SPAN i64
\! param START T
\! param END T
\! param IS-CLOSED i32
\! param BINS i64
\! param WORDS i32
\! param COUNTS u32[BINS,WORDS]
\! shared TALLY u32[SHARED-BINS]
\! private BATCH T[8]
\! block 32,8
\! grid N/(8*SPAN)
\! math strict

\ Dividing last puts a whole number that lies on an edge in the right bin, as a reciprocal may not.
: bin-of { sample -- bin flag }
  sample START F-  BINS S>F F*  END START F- F/  F>S  BINS 1- UMIN
  sample END F<  sample END F= IS-CLOSED 0<> AND  OR  sample START F>= AND ;

X SPAN BATCH BINS COUNTS TALLY ' bin-of count-samples
