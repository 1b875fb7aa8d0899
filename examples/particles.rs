//! A particle system: balls fall under gravity and bounce on the floor.
//!
//! The kernel takes the program's own `Vec<Particle>`, and its settings as a struct by value.

use warpforth::{Device, Result, forth_kernel};

forth_kernel! {
    /// A ball.
    #[derive(Debug, PartialEq)]
    pub struct Particle {
        /// In metres; the second axis points up.
        pub pos: [f32; 3],
        /// In kilograms.
        pub mass: f32,
        /// In metres a second.
        pub vel: [f32; 3],
        /// How often it has bounced.
        pub hits: u32,
    }

    /// What all the balls have in common.
    pub struct World {
        /// In metres a second squared.
        pub gravity: f32,
        /// The part of its speed that a ball keeps when it bounces.
        pub bounce: f32,
        /// The length of a step, in seconds.
        pub dt: f32,
    }

    /// Moves each particle on by one step.
    #[threads(n)]
    fn step(world: World, particles: &mut [Particle; n]) {
        : fall { p -- }  world .gravity@ world .dt@ F* FNEGATE  p .vel 1 TH+! ;
        : move { p -- }  3 0 DO  p .vel I TH@ world .dt@ F*  p .pos I TH+!  LOOP ;
        : rebound { p -- }
            p .pos 1 TH@ FNEGATE  p .pos 1 TH!
            p .vel 1 TH@ world .bounce@ F* FNEGATE  p .vel 1 TH!
            p .hits@ 1+ p .hits! ;

        particles GLOBAL-ID TH { p -- }
        p fall  p move
        p .pos 1 TH@ F0< IF  p rebound  THEN
    }
}

/// Runs some steps, during which the particles stay on the device.
pub fn simulate(
    device: &Device,
    world: World,
    particles: &mut [Particle],
    steps: u32,
) -> Result<()> {
    let mut resident = device.copy(particles)?;
    for _ in 0..steps {
        step(world, &mut resident).enqueue(device)?;
    }
    resident.finish()
}

/// Drops balls from several heights.
pub fn main() -> Result<()> {
    let world = World {
        gravity: 9.81,
        bounce: 0.8,
        dt: 0.01,
    };
    let ball = |height| Particle {
        pos: [0.0, height, 0.0],
        mass: 1.0,
        vel: [1.0, 0.0, 0.0],
        hits: 0,
    };
    let mut balls = [0.5, 2.0, 8.0].map(ball);
    simulate(&Device::best()?, world, &mut balls, 300)?;
    for ball in balls {
        println!("{} bounces, now at {:.2?}", ball.hits, ball.pos);
    }
    Ok(())
}
