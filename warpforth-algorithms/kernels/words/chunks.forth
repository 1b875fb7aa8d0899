\ For kernels with a block of one thread, which works through `size` neighbouring elements.

: chunk { count size -- end start }  BID-X size * { start -- }  start size + count MIN  start ;

\ Calls `xt` ( index -- ) on each index. Four to a trip share the loop's test and its look for a fault.
: by-fours { end start xt -- }
  end 3 - start +DO  4 0 UNROLLED DO  J I + xt EXECUTE  LOOP  4 +LOOP
  end  end start - 0 MAX -4 AND start +  +DO  I xt EXECUTE  LOOP ;
