//! The examples over structs and tensors, each beside the same job done in plain Rust.

use fastrand::Rng;
use warpforth::Device;

use crate::example::*;
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: particles, ray_tracer, gguf);
    #[cfg(feature = "ndarray")]
    tests!(suite.on_devices: stencil3d);
}

fn particles(device: &Device) -> Outcome {
    use particles::{Particle, World};
    // With powers of two every step is exact, however it is rounded.
    let world = World {
        gravity: 8.0,
        bounce: 0.5,
        dt: 0.125,
    };
    let particle = |index: u16| Particle {
        pos: [1.0, f32::from(index) / 16.0, 2.0],
        mass: index.into(),
        vel: [0.5, 0.0, -1.0],
        hits: 0,
    };
    let mut actual: Vec<_> = (0..100).map(particle).collect();
    let mut expected = actual.clone();
    for p in &mut expected {
        for _ in 0..8 {
            p.vel[1] -= world.gravity * world.dt;
            p.pos = [0, 1, 2].map(|axis| p.pos[axis] + p.vel[axis] * world.dt);
            if p.pos[1] < 0.0 {
                (p.pos[1], p.vel[1], p.hits) = (-p.pos[1], -p.vel[1] * world.bounce, p.hits + 1);
            }
        }
    }
    particles::simulate(device, world, &mut actual, 8)?;
    assert!(expected[0].hits > 0 && expected[99].hits == 0);
    assert_eq!(actual, expected);
    Ok(())
}

fn ray_tracer(device: &Device) -> Outcome {
    type Point = [f64; 3];
    let dot = |a: Point, b: Point| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let minus = |a: Point, b: Point| [0, 1, 2].map(|axis| a[axis] - b[axis]);
    let unit = |a: Point| a.map(|each| each / dot(a, a).sqrt());
    let point = |v: ray_tracer::Vec3| [v.x, v.y, v.z].map(f64::from);
    let ((light, spheres), [width, height]) = (ray_tracer::scene(), [33, 20]);
    let nearest = |from: Point, toward: Point| {
        let hits = spheres.iter().map(|sphere| {
            let to = minus(point(sphere.centre), from);
            let gap = f64::from(sphere.radius).powi(2) + dot(to, toward).powi(2) - dot(to, to);
            (dot(to, toward) - gap.sqrt(), sphere)
        });
        hits.filter(|hit| hit.0 > 1e-3)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    };

    let picture = ray_tracer::render(device, [width, height], light, &spheres)?;
    for (index, pixel) in picture.iter().enumerate() {
        let offset = |i: usize, n: usize| (i as f64 + 0.5 - n as f64 / 2.0) / width as f64;
        let ray = unit([
            offset(index % width, width),
            -offset(index / width, height),
            1.0,
        ]);
        let expected = nearest([0.0; 3], ray).map_or([0.0; 3], |(far, sphere)| {
            let at = ray.map(|each| each * far);
            let facing = dot(unit(minus(at, point(sphere.centre))), point(light)).max(0.0);
            let lit = nearest(at, point(light)).map_or(facing, |_| 0.0);
            sphere.colour.map(|each| f64::from(each) * (lit + 0.1))
        });
        let error = minus(pixel.map(f64::from), expected);
        assert!(
            dot(error, error) < 1e-5,
            "pixel {index} is {pixel:?}, not {expected:?}"
        );
    }
    assert!(picture.contains(&[0.0; 3]) && picture.iter().any(|pixel| pixel[0] > 0.8));
    Ok(())
}

#[cfg(feature = "ndarray")]
fn stencil3d(device: &Device) -> Outcome {
    use warpforth::ndarray::{Array3, s};
    let mut random = Rng::with_seed(1);
    let field = Array3::from_shape_fn((5, 9, 37), |_| f32::from(random.i8(..)));
    let views = [
        s![.., .., ..],
        s![..;-1, .., ..],
        s![1..;2, ..;-3, 3..;2],
        s![..1, ..0, ..],
    ];
    for view in views
        .map(|view| field.slice(view))
        .into_iter()
        .chain([field.t()])
    {
        let expected = Array3::from_shape_fn(view.dim(), |(z, y, x)| {
            let near = |(axis, step): (usize, isize)| {
                let mut at = [z, y, x];
                at[axis] = at[axis]
                    .saturating_add_signed(step)
                    .min(view.shape()[axis] - 1);
                view[at] - view[[z, y, x]]
            };
            (0..3)
                .flat_map(|axis| [(axis, -1), (axis, 1)])
                .map(near)
                .sum::<f32>()
        });
        assert_eq!(stencil3d::laplacian(device, view)?, expected);
    }
    Ok(())
}

fn gguf(device: &Device) -> Outcome {
    let mut random = Rng::with_seed(2);
    for (rows, blocks) in [(1, 1), (3, 35), (0, 2)] {
        let mut floats = |count| Vec::from_iter((0..count).map(|_| random.f32() - 0.5));
        let (x, weights) = (
            floats(32 * blocks),
            gguf::quantise(&floats(32 * blocks * rows)),
        );
        let y = gguf::multiply(device, &weights, rows, &x)?;
        for (row, actual) in weights.chunks(blocks).zip(y) {
            let unpacked = row.iter().flat_map(|block| {
                let nibbles = [0, 4]
                    .into_iter()
                    .flat_map(|shift| block.qs.map(|q| q >> shift & 15));
                nibbles.map(|nibble| block.d.to_f64() * (f64::from(nibble) - 8.0))
            });
            let expected: f64 = unpacked
                .zip(&x)
                .map(|(weight, &x)| weight * f64::from(x))
                .sum();
            assert!(
                (f64::from(actual) - expected).abs() < 1e-4,
                "{actual} is not {expected}"
            );
        }
    }
    Ok(())
}
