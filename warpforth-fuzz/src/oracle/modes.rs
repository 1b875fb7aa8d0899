//! The words that run a token with another width of arithmetic, or under another `math`.

use super::header::Math;
use super::machine::taken;
use super::op::Primitive;
use super::state::{Machine, Mode};
use super::{Element, Step};

/// Each but `(leave-mode)` enters a mode.
pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "(f32)" => |m| m.enter(Element::Float(4), m.mode().math),
        "(kernel-width)" => |m| m.enter(m.world.header.float, m.mode().math),
        "(strict)" => |m| m.enter(m.mode().width, Math::Strict),
        "(fast)" => |m| m.enter(m.mode().width, Math::Fast),
        "(as-ptx)" => |m| m.enter(m.world.header.float, Math::Strict),
        "(leave-mode)" => |m| taken(m.thread.modes.pop()).map(drop),
        _ => return None,
    })
}

impl Machine<'_, '_> {
    pub fn mode(&self) -> Mode {
        self.thread.modes.last().copied().unwrap_or(Mode {
            width: self.world.header.float,
            math: self.world.header.math,
        })
    }

    fn enter(&mut self, width: Element, math: Math) -> Step {
        self.thread.modes.push(Mode { width, math });
        Ok(())
    }
}
