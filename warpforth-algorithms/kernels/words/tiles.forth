\ For kernels in which a block of 256 threads takes one tile of an array. Each warp has a stretch of
\ the tile, and takes it 32 elements at a time. The including file sets ITEMS, a thread's share.
[UNDEFINED] ITEMS [IF]
  \! const ITEMS 16
[THEN]

256 ITEMS * CONSTANT tile-size

\ Where the thread's item lies in the tile.
: place ( item -- n )  WARP-ID ITEMS * +  32 *  LANE-ID + ;

\ The same once the warp has passed its stretch through shared memory, and the thread has a run of
\ neighbours.
: in-run ( item -- n )  TID-X ITEMS * + ;

\ Calls `inside` ( item index -- ) on each of the thread's items that is in the array, and `outside`
\ ( item -- ) on the rest. A whole tile has no tests, so all its loads are in flight at once.
: each-item { array tile inside outside -- }
  tile tile-size * { start -- }
  start  array LENGTH tile-size -  <= IF
    ITEMS 0 UNROLLED DO  I  start I place +  inside EXECUTE  LOOP
  ELSE
    ITEMS 0 UNROLLED DO
      start I place + { index -- }
      index array LENGTH < IF  I index inside EXECUTE  ELSE  I outside EXECUTE  THEN
    LOOP
  THEN ;

\ Loads the thread's items into a private array, with `filler` for those past the end.
: load-items { array tile filler mine -- }
  array tile
  [: { item index -- }  array index TH@  mine item TH! ;]
  [: { item -- }  filler mine item TH! ;] each-item ;

: stage-items { mine stage -- }  ITEMS 0 UNROLLED DO  mine I TH@  stage I place TH!  LOOP ;

\ Stores an element, unless its index is past the end.
: store-inside { x array index -- }  index array LENGTH U< IF  x array index TH!  THEN ;
