\ For kernels with a block of one thread, which works through `size` neighbouring elements.

: chunk { count size -- end start }  BID-X size * { start -- }  start size + count MIN  start ;
