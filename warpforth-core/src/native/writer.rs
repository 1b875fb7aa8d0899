//! The text of an entry: its variables, and the jumps that its control flow is made of.
//!
//! Rust cannot suspend a function at a barrier, so code that has one is cut into *pieces*: the arms
//! of a `match` on the gang's state. What one piece leaves for another is kept in the gang's *frame*.

use super::gang::Gang;
use super::indices::operands;
use super::shapes::{Shape, Shapes};
use crate::analysis::read_only_arrays;
use crate::ir::{Def, Function, Inst, Kernel, Op, Region, Type, Value};

/// Adds a line, formatted.
macro_rules! emit {
    ($writer:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $writer.lines.push(line);
    }};
}

pub(super) use emit;

pub(super) struct Writer<'a> {
    pub kernel: &'a Kernel,
    pub function: &'a Function,
    pub gang: Gang,
    pub shapes: Shapes<'a>,
    /// For each value, whether the code uses it. An indexed access does without its offset.
    pub is_used: Vec<bool>,
    pub lines: Vec<String>,
    /// The frame's fields, with their types.
    pub frame: Vec<String>,
    /// The constructs that the current code is in.
    pub open: Vec<Open<'a>>,
    /// Which lanes run the current code.
    pub lanes: Lanes,
    /// The indices that have been found to have their likely stride.
    pub known_runs: Vec<Value>,
    pub can_fault: bool,
    /// For each array, whether nothing writes to it.
    pub read_only: Vec<bool>,
    homes: Vec<Home>,
    piece: u32,
    names: u32,
}

/// What is known of the lanes that are running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lanes {
    All,
    /// Perhaps all.
    Any,
    /// Fewer, or else all on a rare path. No access is tested for being dense.
    Fewer,
}

impl Lanes {
    /// What is known once some may have left.
    pub fn reduced(self) -> Lanes {
        match self {
            Lanes::All | Lanes::Any => Lanes::Any,
            Lanes::Fewer => Lanes::Fewer,
        }
    }
}

/// A construct that is being written.
pub(super) struct Open<'a> {
    pub inst: &'a Inst,
    /// The end of its current region, or of the whole for a loop.
    pub end: Point,
    /// If it reconverges, the variable with the lanes that wait at its end.
    pub waiting: Option<String>,
    /// Whether some of its lanes may leave for a construct further out.
    pub is_escaped: bool,
}

/// Somewhere to jump to.
#[derive(Clone, Copy)]
pub(super) enum Point {
    /// The end of the Rust block or loop with this label.
    Label(u32),
    /// The start of this piece.
    Piece(u32),
}

/// Where a value is kept.
#[derive(Clone, Copy)]
enum Home {
    /// In a local variable that every piece sees, or that only one needs.
    Local,
    /// In a local variable of this piece, which is complete after this line.
    Piece {
        piece: u32,
        line: usize,
        is_saved: bool,
    },
    Frame,
}

impl<'a> Writer<'a> {
    pub fn new(kernel: &'a Kernel, function: &'a Function, gang: Gang) -> Writer<'a> {
        let shapes = Shapes::of(function, gang);
        Writer {
            kernel,
            function,
            gang,
            is_used: used_values(function, &shapes),
            shapes,
            lines: Vec::new(),
            frame: Vec::new(),
            open: Vec::new(),
            lanes: if gang.is_full { Lanes::All } else { Lanes::Any },
            known_runs: Vec::new(),
            can_fault: function.has_checks(),
            read_only: read_only_arrays(kernel, function, true),
            homes: vec![Home::Local; function.value_count()],
            piece: 0,
            names: 0,
        }
    }

    /// Whether every lane surely runs the current code.
    pub fn has_all_lanes(&self) -> bool {
        self.lanes == Lanes::All
    }

    /// The mask of the lanes that run the current code. It is never empty.
    pub fn running(&self) -> String {
        match self.has_all_lanes() {
            true => format!("{:#x}u32", self.gang.all()),
            false => "m".into(),
        }
    }

    /// The bits in a lane of a value, as the names of operations end.
    pub fn width(&self, value: Value) -> u32 {
        self.function.ty(value).width().max(32)
    }

    /// A value as it is kept: for a linear one, lane 0.
    pub fn kept(&mut self, value: Value) -> String {
        let name = format!("v{}", value.0);
        match (self.function.def(value), self.homes[value.index()]) {
            (Def::Const(1), _) if self.function.ty(value) == Type::Bool => "u32::MAX".into(),
            (Def::Const(bits), _) => format!("{bits:#x}_u{}", self.width(value)),
            (
                _,
                Home::Piece {
                    piece,
                    line,
                    is_saved,
                },
            ) if piece != self.piece => {
                if !is_saved {
                    self.frame
                        .push(format!("{name}: {}", self.rust_type(value)));
                    self.lines[line] += &format!(" f.{name} = {name};");
                    let is_saved = true;
                    self.homes[value.index()] = Home::Piece {
                        piece,
                        line,
                        is_saved,
                    };
                }
                format!("f.{name}")
            }
            (_, Home::Frame) => format!("f.{name}"),
            _ => name,
        }
    }

    /// A value with all its lanes.
    pub fn vector(&mut self, value: Value) -> String {
        let (kept, width) = (self.kept(value), self.width(value));
        match self.shapes.get(value) {
            Shape::Linear { stride: 0, .. } => format!("splat{width}({kept})"),
            Shape::Linear { stride, .. } => format!("run{width}({kept}, {stride})"),
            Shape::Mask => format!("flags({kept})"),
            Shape::Varying { .. } => kept,
        }
    }

    /// A flag as a mask. The bits of lanes that do not run may be anything.
    pub fn mask(&mut self, flag: Value) -> String {
        match (self.shapes.get(flag), self.kept(flag)) {
            (Shape::Varying { .. }, kept) => format!("mask({kept})"),
            (_, kept) => kept,
        }
    }

    /// A value in the form of another, whose shape is at least as general.
    pub fn like(&mut self, value: Value, model: Value) -> String {
        match self.shapes.get(model) {
            Shape::Varying { .. } => self.vector(value),
            _ => self.kept(value),
        }
    }

    pub fn define(&mut self, value: Value, expression: &str) {
        emit!(self, "let v{} = {expression};", value.0);
        self.complete(value);
    }

    /// Notes that a local variable has its final value by the end of the last line.
    pub fn complete(&mut self, value: Value) {
        if !matches!(self.homes[value.index()], Home::Frame) {
            self.homes[value.index()] = Home::Piece {
                piece: self.piece,
                line: self.lines.len() - 1,
                is_saved: false,
            };
        }
    }

    /// Makes a variable for a parameter or a result, which may be assigned from here on.
    pub fn declare(&mut self, value: Value, in_frame: bool) {
        let ty = self.rust_type(value);
        if in_frame {
            self.homes[value.index()] = Home::Frame;
            return self.frame.push(format!("v{}: {ty}", value.0));
        }
        let zero = match self.shapes.get(value) {
            Shape::Varying { .. } => format!("splat{}(0)", self.width(value)),
            _ => "0".into(),
        };
        emit!(self, "let mut v{}: {ty} = {zero};", value.0);
    }

    /// A new variable that holds a mask.
    pub fn mask_variable(&mut self, initial: &str, in_frame: bool) -> String {
        let name = self.fresh_name();
        if !in_frame {
            emit!(self, "let mut {name}: u32 = {initial};");
            return name;
        }
        self.frame.push(format!("{name}: u32"));
        emit!(self, "f.{name} = {initial};");
        format!("f.{name}")
    }

    /// A new variable that holds what an expression is now.
    pub fn temporary(&mut self, expression: &str) -> String {
        let name = self.fresh_name();
        emit!(self, "let {name} = {expression};");
        name
    }

    /// Begins code that can jump to its own end, which [`Writer::place`] marks.
    pub fn begin(&mut self, has_barrier: bool, keyword: &str) -> Point {
        self.names += 1;
        if has_barrier {
            return Point::Piece(self.names);
        }
        emit!(self, "'l{}: {keyword} {{", self.names);
        Point::Label(self.names)
    }

    pub fn place(&mut self, point: Point) {
        match point {
            Point::Label(_) => emit!(self, "}}"),
            Point::Piece(piece) => {
                emit!(self, "state = {piece}; }}\n{piece} => {{");
                self.piece = piece;
            }
        }
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn rust_type(&self, value: Value) -> String {
        match self.shapes.get(value) {
            Shape::Varying { .. } => format!("B{}", self.width(value)),
            _ => format!("u{}", self.width(value)),
        }
    }
}

impl Point {
    /// The statement that goes there.
    pub fn jump(self) -> String {
        match self {
            Point::Label(label) => format!("break 'l{label};"),
            Point::Piece(piece) => format!("state = {piece}; continue 'pieces;"),
        }
    }
}

fn used_values(function: &Function, shapes: &Shapes) -> Vec<bool> {
    let mut pending = Vec::new();
    function.body.walk(&mut |inst| {
        if !matches!(inst.op, Op::Pure(_)) {
            pending.extend(operands(function, shapes, inst));
        }
        let exits = inst.regions.iter().map(|region: &Region| &region.exit);
        pending.extend(exits.flat_map(|exit| &exit.values));
    });
    let mut is_used = vec![false; function.value_count()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_used[value.index()], true)
            && let Def::Pure(op, args) = function.def(value)
        {
            pending.extend(&args[..op.arity()]);
        }
    }
    is_used
}
