  \! kernel text
  \! allow nothing-stored
  : a PTX" { p:b64 -- x:b32 } ld.global.u32 x, [p];" ;
\     ^^^^ error: `ld.global.u32` is refused
  : b PTX" { -- x:b32 } mov.b32 x, 0; bra x;" 0 ;
\     ^^^^ error: `bra` is refused
  : c PTX" { p:pred -- x:b32 } @p mov.b32 x, 0;" ;
\     ^^^^ error: `@p` is refused
  : d PTX" { -- x:b32 } mov.b32 x, %r1;" 0 ;
\     ^^^^ error: cannot hold `%`
  : e PTX" { -- x:b32 } mov.b32 x, 0 } trap;" 0 ;
\     ^^^^ error: cannot hold `}`
  : f PTX" { -- x:b64 } mov.b64 x, other;" 0 ;
\     ^^^^ error: `other` is not among this PTX's registers
  : g PTX" { -- x:b32 } add.u32 x, x, 1;" 0 ;
\     ^^^^ error: `x` is read before it is written
  : h PTX" { -- x:b32 y:b32 } mov.b32 x, 1;" 1 1 ;
\     ^^^^ error: never writes `y`
  : l PTX" { x:b32 -- y:b32 } mov.b32 x, 1;" ;
\     ^^^^ error: `x` is an input
  : m PTX" { x:b32 -- y:b32 } addc.u32 y, x, x;" ;
\     ^^^^ error: reads a carry
  : u PTX" { x:b32 -- y:b32 } sub.cc.u32 y, x, 2; addc.u32 y, 0, 0;" ;
\     ^^^^ error: reads a carry
  : v PTX" { x:b32 -- y:b32 } add.s16x2 y, x, x;" ;
\     ^^^^ error: of version 7.0
  : n PTX" { x:b32 -- y:b32 } match.any.sync.b32 y, x, x;" ;
\     ^^^^ error: must be `-1`
  : o PTX" add.u32 y, x, x;" ;
\     ^^^^ error: must start by declaring its registers
  : p DUP PTX" { x:b32 -- y:b32 } mov.b32 y, x;" ;
\         ^^^^ error: must open a definition
  \! kernel depth
  \! param X i64[N]
  : same PTX" { x:b64 -- y:b64 } mov.b64 y, x;" DUP ;
\        ^^^^ error: takes 1 cell and leaves 1, but the Forth after it does not
  N same X !
  \! kernel memory
  \! param X i64[N]
  : same PTX" { x:b64 -- y:b64 } mov.b64 y, x;" X @ + ;
\        ^^^^ error: must only compute its outputs from its inputs
  N same X !
  \! kernel position
  \! param X i64[N]
  : same PTX" { x:b64 -- y:b64 } mov.b64 y, x;" TID-X + ;
\        ^^^^ error: must only compute its outputs from its inputs
  N same X !
