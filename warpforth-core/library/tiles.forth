\ Tiles of 16-bit floats in shared memory, and the copies that fill them.
\
\ A tile is two cells: the address of its first element, and its width, a constant power of two
\ from 16 up. A matrix is three: its address, its rows and its columns. Blocks are 1-D, and declared.

\ Names in parentheses are the library's own. A rule in brackets is checked at compile time.

: (element-size) ( array -- bytes )  DUP 1 TH SWAP - ;

: (check-tile) { tile width -- }
  [ tile (element-size) 2 <> ABORT" a tile's elements must be f16 or bf16"
    width 16 <  width POPCOUNT 1 <>  OR ABORT" a tile's width must be a power of two from 16 up" ] ;

\ The n'th tile of a shared array declared as [STAGES*HEIGHT,WIDTH].
: nth-tile { tiles n height -- tile width }
  tiles 1 0 AT tiles -  tiles (element-size) / { width -- }
  tiles width (check-tile)
  tiles n height * 0 AT  width ;

\ Where an element of a tile lies. Each row has its groups of eight in an order of its own, so that
\ a column of groups is spread over all the banks, just as a row is.
: (swizzled) { tile width row col -- addr }
  row  64 width / 1 MAX /  width 8 / 8 MIN 1- AND { twist -- }
  tile  row width *  col twist 8 * XOR +  TH ;

: swizzled { tile width row col -- addr }
  tile width (check-tile)
  col width U>= ABORT" the column is outside the tile"
  tile width row col (swizzled) ;

\ Whether each row of a matrix starts on a multiple of `count` elements in memory.
: rows-aligned? { matrix cols count -- flag }
  matrix  matrix (element-size) count * 1- AND 0=  cols count 1- AND 0=  AND ;

: (inside?) { y x rows cols -- flag }  y 0>= y rows < AND  x 0>= x cols < AND  AND ;

: copy-groups { matrix rows cols top left tile width height -- }
  width 8 / { groups -- }
  height groups * { total -- }
  total 0 UNROLLED DO
    I BDIM-X + total <= IF  TRUE  ELSE  I TID-X + total <  THEN IF
      I TID-X + groups /MOD { group row -- }
      top row +  left group 8 * + { y x -- }
      matrix y cols * x + TH  tile width row group 8 * (swizzled)
      16  y x rows cols (inside?) 16 AND  COPY-ASYNC
    THEN
  BDIM-X +LOOP ;

\ The same through registers, an element at a time. Only a group at the edge tests each of them.
: copy-elements { matrix rows cols top left tile width height -- }
  width 8 / { groups -- }
  height groups * TID-X +DO
    I groups /MOD { group row -- }
    top row +  left group 8 * + { y x -- }
    tile width row group 8 * (swizzled) { into -- }
    y x rows cols (inside?)  x 7 + cols <  AND IF
      8 0 UNROLLED DO  matrix y cols * x + I + TH@  LOOP  0 7 UNROLLED DO  into I TH!  -1 +LOOP
    ELSE
      8 0 UNROLLED DO  0.0 into I TH!  LOOP
      y x 0 MAX rows cols (inside?) IF
        8 0 DO
          x I + cols >= IF LEAVE THEN
          x I + 0>= IF  matrix y cols * x I + + TH@  into I TH!  THEN
        LOOP
      THEN
    THEN
  BDIM-X +LOOP ;

\ The block starts to fill a tile from the matrix, from `top` and `left` on, with zeros past its
\ edges. Rows that are not aligned to 16 bytes cannot be copied asynchronously.
: copy-tile { matrix rows cols top left tile width height -- }
  tile width (check-tile)
  [ matrix (element-size) 2 <> ABORT" a matrix must have its tile's elements, f16 or bf16"
    height 1 < ABORT" a tile's height must be positive"
    BDIM-Y BDIM-Z * 1 <> ABORT" tiles need a block with one axis" ]
  matrix rows cols top left tile width height
  matrix cols 8 rows-aligned?  left 7 AND 0=  AND LIKELY IF  copy-groups  ELSE  copy-elements  THEN ;

\ Runs `count` steps, with the copies for the next `stages - 1` under way during each.
\ `fetch` and `use` are ( step stage -- ). `fetch` is also called for steps past the last.
\ Afterwards the tiles are free for other use.
: pipelined { count stages fetch use -- }
  [ stages 2 < ABORT" a pipeline needs at least 2 stages" ]
  stages 1- 0 UNROLLED DO  I I fetch EXECUTE  COPY-COMMIT  LOOP
  count 0 +DO
    stages 2 - COPY-WAIT  BARRIER
    I stages + 1-  DUP stages MOD  fetch EXECUTE  COPY-COMMIT
    I  I stages MOD  use EXECUTE
  LOOP
  0 COPY-WAIT  BARRIER ;
