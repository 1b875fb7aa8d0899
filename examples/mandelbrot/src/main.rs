//! `cargo run -p warpforth-mandelbrot` draws the Mandelbrot set into `mandelbrot.png`, or into the
//! file named on the command line.
//!
//! A complex number is just two cells on the stack, so its arithmetic takes three short words.

use std::error::Error;
use std::fs::File;
use std::path::Path;

use warpforth::{Device, forth_kernel};

forth_kernel!(
    r#"
\ Gives each pixel the number of steps that its point takes to escape, or 0 if it never does.
\! kernel escape-times
\! const PATIENCE 100
\! param WIDTH    u32
\! param HEIGHT   u32
\! param TIMES    u8[HEIGHT,WIDTH] out
\! threads WIDTH,HEIGHT

: z+       ( a b c d -- re im )  { a b c d -- }  a c F+  b d F+ ;
: z-square ( re im -- re' im' )  { re im -- }    re re F* im im F* F-  re im F* 2.0 F* ;
: z-norm   ( re im -- r )        { re im -- }    re re F* im im F* F+ ;

\ The picture is 3.2 wide, around -0.7 + 0i.
: from-centre ( pixel size -- r )  2/ - S>F  3.2 WIDTH S>F F/  F* ;
: my-point    ( -- re im )         GLOBAL-X WIDTH from-centre 0.7 F-  GLOBAL-Y HEIGHT from-centre ;

: escape-time ( re im -- n )  { re im -- }
  re im  PATIENCE 1 DO
    2DUP z-norm 4.0 F> IF  2DROP I UNLOOP EXIT  THEN
    z-square re im z+
  LOOP  2DROP 0 ;

my-point escape-time  TIMES GLOBAL-Y GLOBAL-X AT!
"#
);

/// Each pixel's escape time, row by row.
pub fn render(device: &Device, width: u32, height: u32) -> warpforth::Result<Vec<u8>> {
    let mut times = vec![0; width as usize * height as usize];
    escape_times(width, height, &mut times).launch(device)?;
    Ok(times)
}

/// Writes escape times as a PNG whose palette runs from black through blue to white.
pub fn save(path: &Path, width: u32, height: u32, times: &[u8]) -> Result<(), Box<dyn Error>> {
    let colour = |time: u8| [5, 9, 20].map(|rate| time.saturating_mul(rate));
    let mut encoder = png::Encoder::new(File::create(path)?, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..=255).flat_map(colour).collect::<Vec<u8>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(times)?;
    Ok(writer.finish()?)
}

/// Renders the picture and saves it.
pub fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1);
    let path = Path::new(path.as_deref().unwrap_or("mandelbrot.png".as_ref()));
    let (width, height) = (800, 600);
    let times = render(&Device::best()?, width, height)?;
    save(path, width, height, &times)?;
    println!("wrote {}", path.display());
    Ok(())
}
