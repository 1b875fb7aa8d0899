\ For kernels with a block of 32 × 8, in which each warp reads `span` neighbouring elements. A GPU's
\ loads are then coalesced, and a CPU's are consecutive.

: thread ( -- n )  TID-Y 32 * TID-X + ;

: span-start { span -- index }  BID-X 8 * TID-Y + span * ;
: span-bounds { count span -- end start }  span span-start  DUP span + count MIN  SWAP ;

\ Calls `xt` ( i*x x index -- j*x ) on each of this thread's elements, in order. It loads eight
\ into the private array `batch` first, or a GPU would have too few in flight to fill its bus.
: each-element { array span batch xt -- }
  array LENGTH span span-bounds { end start -- }
  end 255 - start +DO
    I TID-X + { first -- }
    8 0 UNROLLED DO  array first I 32 * + TH@  batch I TH!  LOOP
    8 0 UNROLLED DO  batch I TH@  first I 32 * +  xt EXECUTE  LOOP
  256 +LOOP
  end  end start - 0 MAX -256 AND start + TID-X +  +DO  array I TH@  I xt EXECUTE  32 +LOOP ;
