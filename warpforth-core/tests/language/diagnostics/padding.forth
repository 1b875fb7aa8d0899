  \! kernel no-multiple
  \! param X f32[N] in
  \! pad N
\        ^ error: followed by names and a multiple

  \! kernel odd-multiple
  \! param X f32[N] in
  \! pad N to 6
\             ^ error: a power of two

  \! kernel no-extent
  \! param N i32
  \! pad N to 8
\        ^ error: the name of an array parameter's extent

  \! kernel updated
  \! param X f32[N]
  \! pad N to 8
\        ^ error: `X` cannot be padded along `N`

  \! kernel middle
  \! param X f32[2,N,2] in
  \! pad N to 8
\        ^ error: `X` cannot be padded along `N`

  \! kernel derived
  \! param X f32[N] in
  \! param Y f32[N+1] out
  \! pad N to 8
\        ^ error: `Y` cannot be padded along `N`

  \! kernel indices
  \! param X f32[N] in
  \! threads N
  \! pad N to 8
\    ^^^ error: cannot be used with `threads`
