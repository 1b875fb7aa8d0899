\! const T f32
\! const SUM f32
\! const PATCHES 2   \ 1 or 2

PATCHES 64 * CONSTANT side
PATCHES 4 *  CONSTANT share

\ C = A·B, for any sizes. A block makes a square of C, and a thread PATCHES × PATCHES patches of
\ 4 × 4 in that, 64 apart. The operands pass through shared memory in slabs that are 8 deep.
\! kernel matmul-tiles
\! param ROWS i64
\! param INNER i64
\! param COLS i64
\! param A T[ROWS,INNER] in
\! param B T[INNER,COLS] in
\! param C T[ROWS,COLS] out
\! shared A-SLABS SUM[16,side+4]   \ transposed, and padded against bank conflicts
\! shared B-SLABS SUM[16,side]
\! private SUMS SUM[share,share]
\! private FROM-A SUM[share]
\! private FROM-B SUM[share]
\! private NEXT-A SUM[side/32]
\! private NEXT-B SUM[side/32]
\! block 256
\! grid COLS/side,ROWS/side
\! min-blocks 2

: top  ( -- row )  BID-Y side * ;
: left ( -- col )  BID-X side * ;

\ Where the thread's first patch lies. A warp covers 4 × 8 patches, and reads each operand at once.
: down   ( -- y )  TID-X 64 / 4 *        TID-X 8 / 4 MOD +  4 * ;
: across ( -- x )  TID-X 32 / 2 MOD 8 *  TID-X 8 MOD +      4 * ;
: spread ( n -- offset )  4 /MOD 64 * + ;

\ The elements of each slab that the thread carries to shared memory.
: a-row ( n -- y )  32 *  TID-X 8 / + ;
: a-col ( -- x )    TID-X 8 MOD ;
: b-row ( -- y )    TID-X 32 / ;
: b-col ( n -- x )  32 *  TID-X 32 MOD + ;

\ The slabs take turns: one is filled while the other is multiplied.
: slab ( start -- y )  8 AND ;

: element { matrix row rows col cols -- r }
  row rows <  col cols < AND IF  matrix row col AT@  ELSE  0.0  THEN ;

: fetch { start -- }
  side 32 / 0 UNROLLED DO
    A  top I a-row + ROWS   start a-col + INNER  element  NEXT-A I TH!
    B  start b-row + INNER  left I b-col + COLS  element  NEXT-B I TH!
  LOOP ;

: stash { y -- }
  side 32 / 0 UNROLLED DO
    NEXT-A I TH@  A-SLABS y a-col + I a-row AT!
    NEXT-B I TH@  B-SLABS y b-row + I b-col AT!
  LOOP ;

: gather { source mine -- }  share 0 UNROLLED DO  source I spread TH4@  mine I TH4!  4 +LOOP ;

: multiply { y -- }
  8 0 UNROLLED DO
    A-SLABS y I + down   AT FROM-A gather
    B-SLABS y I + across AT FROM-B gather
    share 0 UNROLLED DO  share 0 UNROLLED DO
      FROM-A J TH@  FROM-B I TH@  SUMS J I AT@  FMA  SUMS J I AT!
    LOOP LOOP
  LOOP ;

: store ( -- )
  share 0 UNROLLED DO  share 0 UNROLLED DO
    top down + J spread +  left across + I spread + { row col -- }
    row ROWS <  col COLS < AND IF  SUMS J I AT@  C row col AT!  THEN
  LOOP LOOP ;

0 fetch
INNER 0 +DO  I slab stash  BARRIER  I 8 + fetch  I slab multiply  8 +LOOP
store
