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

: (interior?) { rows cols top left width height -- flag }
  top left  rows height - 1+  cols width - 1+ (inside?) ;

\ Lays the block's threads out in `down` rows of `across`, a power of two up to `most`.
: (spread) { most -- across down col row }
  most  BDIM-X DUP NEGATE AND MIN { across -- }
  across  BDIM-X across /  TID-X across /MOD ;

\ `y` is tested against `rows - J`, which unlike `y + J` can be worked out before a caller's loop.
: (copy-aligned) { matrix rows cols top left tile width height -- }
  width 8 / (spread) { across down group row -- }
  height 0 UNROLLED DO
    I down + height <=  I row + height <  OR IF
      width 0 UNROLLED DO
        top row +  left group 8 * + I + { y x -- }
        matrix y J + cols * x + TH  tile width J row + group 8 * I + (swizzled)
        16  y J NEGATE >=  y rows J - < AND  x 0>= AND x cols < AND  16 AND  COPY-ASYNC
      across 8 * +LOOP
    THEN
  down +LOOP ;

\ Neighbouring lanes take neighbouring elements, so that loads coalesce whatever their alignment.
: (copy-interior) { corner cols tile width height -- }
  width 32 MIN (spread) { across down col row -- }
  height 0 DO
    height down MOD 0=  I row + height <  OR IF
      width 0 DO
        corner J row + cols * I + col + TH@  tile width J row + I col + (swizzled) 0 TH!
      across +LOOP
    THEN
  down +LOOP ;

\ Fills a tile through registers, from a matrix of any float type. At an edge, each thread clears
\ its groups of eight, and then fills those that the matrix reaches.
: copy-elements { matrix rows cols top left tile width height -- }
  width 8 / 8 MIN (spread) { across down group row -- }
  height row +DO
    rows cols top left width height (interior?) 0= IF
      width 0 UNROLLED DO  0 0 0 0  tile width J I group 8 * + (swizzled) 0 RAW4!  across 8 * +LOOP
    THEN
    top I + { y -- }
    y 0>= y rows < AND IF
      width group 8 * +DO
        left I +  tile width J I (swizzled) { x into -- }
        x cols >= IF LEAVE THEN
        x 0>= x 7 + cols < AND IF
          8 0 UNROLLED DO  matrix y cols * x + I + TH@  LOOP  0 7 UNROLLED DO  into I TH!  -1 +LOOP
        ELSE
          8 0 DO
            x I + cols >= IF LEAVE THEN
            x I + 0>= IF  matrix y cols * x I + + TH@  into I TH!  THEN
          LOOP
        THEN
      across 8 * +LOOP
    THEN
  down +LOOP ;

: (copy-misaligned) { matrix rows cols top left tile width height -- }
  rows cols top left width height (interior?) IF
    matrix top cols * left + TH  cols tile width height (copy-interior)
  ELSE
    matrix rows cols top left tile width height copy-elements
  THEN ;

\ The block starts to fill a tile from the matrix, from `top` and `left` on, with zeros past its
\ edges. Rows that are not aligned to 16 bytes cannot be copied asynchronously.
: copy-tile { matrix rows cols top left tile width height -- }
  tile width (check-tile)
  [ matrix (element-size) 2 <> ABORT" a matrix must have its tile's elements, f16 or bf16"
    height 1 < ABORT" a tile's height must be positive"
    BDIM-Y BDIM-Z * 1 <> ABORT" tiles need a block with one axis" ]
  matrix rows cols top left tile width height
  matrix cols 8 rows-aligned?  left 7 AND 0=  AND LIKELY
  IF  (copy-aligned)  ELSE  (copy-misaligned)  THEN ;

\ Runs `count` steps, with the copies for the next `stages - 1` under way during each.
\ `fetch` and `use` are ( step stage -- ). `fetch` is also called for steps past the last.
\ Afterwards the tiles are free for other use.
: pipelined { count stages fetch use -- }
  [ stages 2 < ABORT" a pipeline needs at least 2 stages" ]
  stages 1- 0 DO  I I fetch EXECUTE  COPY-COMMIT  LOOP
  count 0 +DO
    stages 2 - COPY-WAIT  BARRIER
    I stages + 1-  DUP stages MOD  fetch EXECUTE  COPY-COMMIT
    I  I stages MOD  use EXECUTE
  LOOP
  0 COPY-WAIT  BARRIER ;
