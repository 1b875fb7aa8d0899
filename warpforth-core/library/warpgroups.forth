\ What Hopper's warpgroups do with their sums.
\
\ A warpgroup's sums are a private f32[1,WIDTH/2]. Each of its warps has 16 of the 64 rows, laid out
\ as in fragments.forth, whose words therefore apply.
INCLUDE fragments.forth

\ The first of the warp's rows among its warpgroup's.
: warp-row ( -- row )  WARP-ID 3 AND 16 * ;

: leads-warpgroup? ( -- flag )  TID-X 127 AND 0= ;

\ Packs the sums into `operand`, a private u32[1,WIDTH/4], as an A for `WGMMA`.
: pack-operand { sums operand pack -- }
  [ operand LENGTH 4 * sums sums-width <> ABORT" an operand must be u32[1,WIDTH/4], for its sums" ]
  sums sums-width 0 UNROLLED DO  sums 0 I pack sums-fragment  operand I 4 / TH4!  16 +LOOP ;

\ Stores the sums into a map from `top` and `left` on, as far as its edges, and does not wait.
\ They pass through tile `n` of `tiles`, which has 64 rows and the shape of the map's box.
: store-through { sums pack tiles n map top left -- }
  tiles TILE-SHAPE { height width -- }
  [ height 64 <>  sums sums-width width MOD  OR
    ABORT" sums are stored through a tile of 64 rows, whose width divides theirs" ]
  sums sums-width 0 UNROLLED DO
    0 TILE-WAIT  WARPGROUP-BARRIER
    width 0 UNROLLED DO
      sums 0 J I + pack sums-fragment
      tiles n  warp-row LANE-ID 15 AND +  LANE-ID 16 / 8 * I +  TILE-AT STMATRIX-X4
    16 +LOOP
    TILE-FENCE  WARPGROUP-BARRIER
    leads-warpgroup? IF  tiles n 0 0 TILE-AT  map top left I + TILE!  THEN
  width +LOOP ;
