//! A ray tracer: coloured spheres under one distant light, with shadows.
//!
//! The scene is an array of nested structs, and the picture an array of RGB rows.

use warpforth::{Device, Result, forth_kernel};

forth_kernel! {
    /// A point or a direction.
    #[derive(Debug)]
    pub struct Vec3 {
        /// To the right.
        pub x: f32,
        /// Upward.
        pub y: f32,
        /// Away from the eye, which is at the origin.
        pub z: f32,
    }

    /// A thing in the scene.
    #[derive(Debug)]
    pub struct Sphere {
        /// Its middle.
        pub centre: Vec3,
        /// Its size.
        pub radius: f32,
        /// How much red, green and blue it reflects.
        pub colour: [f32; 3],
    }

    : xyz@ { v -- x y z }  v .x@ v .y@ v .z@ ;
    : xyz! { x y z v -- }  x v .x!  y v .y!  z v .z! ;
    : dot { a b c x y z -- r }  a x F*  b y F* F+  c z F* F+ ;
    : minus { a b c x y z -- a b c }  a x F-  b y F-  c z F- ;
    : scaled { x y z r -- x y z }  x r F*  y r F*  z r F* ;
    : unit { x y z -- x y z }  x y z  1.0 x y z x y z dot FSQRT F/  scaled ;

    // How far along a ray it meets a sphere; negative if it never does.
    : distance { from toward sphere -- r }
        sphere .centre xyz@ from xyz@ minus { x y z -- }
        x y z toward xyz@ dot { along -- }
        sphere .radius@ DUP F*  along along F* F+  x y z x y z dot F- { gap -- }
        gap F0< IF -1.0 ELSE along gap FSQRT F- THEN ;

    // The first sphere that a ray meets, or -1, and how far away it is.
    : nearest { from toward spheres -- index r }
        -1 1e30 { index least -- }
        spheres LENGTH 0 +DO
            from toward spheres I TH distance { r -- }
            r 1e-3 F>  r least F< AND IF  I TO index  r TO least  THEN
        LOOP
        index least ;

    /// Follows one ray for each pixel. `light` points toward the light.
    #[threads(w, h)]
    fn trace(w: usize, h: usize, light: Vec3, spheres: &[Sphere], #[out] picture: &mut [[[f32; 3]; w]; h]) {
        : from-middle { i n -- r }  i S>F 0.5 F+  n S>F 0.5 F* F-  w S>F F/ ;

        SCRATCH point Vec3  SCRATCH ray Vec3
        GLOBAL-X w from-middle  GLOBAL-Y h from-middle FNEGATE  1.0 unit  ray xyz!
        point ray spheres nearest { index far -- }
        index 0< IF EXIT THEN

        spheres index TH { sphere -- }
        ray xyz@ far scaled  point xyz!
        point xyz@ sphere .centre xyz@ minus unit  light xyz@ dot  0.0 FMAX { facing -- }
        point light spheres nearest DROP 0< IF facing ELSE 0.0 THEN  0.1 F+ { brightness -- }
        3 0 DO  sphere .colour I TH@ brightness F*  picture GLOBAL-Y GLOBAL-X I AT3!  LOOP
    }
}

/// The pixels of a picture, row by row. `light` has length 1.
pub fn render(
    device: &Device,
    [width, height]: [usize; 2],
    light: Vec3,
    spheres: &[Sphere],
) -> Result<Vec<[f32; 3]>> {
    let mut picture = vec![[0.0; 3]; width * height];
    trace(width, height, light, spheres, &mut picture).launch(device)?;
    Ok(picture)
}

/// The light, and two balls on a large one.
pub fn scene() -> (Vec3, [Sphere; 3]) {
    let sphere = |[x, y, z]: [f32; 3], radius, colour| Sphere {
        centre: Vec3 { x, y, z },
        radius,
        colour,
    };
    let spheres = [
        sphere([-1.1, 0.0, 6.0], 1.0, [0.9, 0.3, 0.2]),
        sphere([1.2, -0.3, 5.0], 0.7, [0.3, 0.6, 0.9]),
        sphere([0.0, -21.0, 6.0], 20.0, [0.6, 0.6, 0.6]),
    ];
    (
        Vec3 {
            x: -0.48,
            y: 0.8,
            z: -0.36,
        },
        spheres,
    )
}

/// Draws the scene in characters, each of which is two pixels high.
pub fn main() -> Result<()> {
    const SHADES: &[u8] = b" .:-=+*#%@";
    let ((light, spheres), size) = (scene(), [72, 48]);
    let picture = render(&Device::best()?, size, light, &spheres)?;
    let shade =
        |pixel: &[f32; 3]| SHADES[(pixel.iter().sum::<f32>() * 4.5).ceil().min(9.0) as usize];
    for row in picture.chunks(size[0]).step_by(2) {
        println!(
            "{}",
            String::from_iter(row.iter().map(shade).map(char::from))
        );
    }
    Ok(())
}
