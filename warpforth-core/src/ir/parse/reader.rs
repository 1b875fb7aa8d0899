//! What is known while a function's text is read.

use std::collections::HashMap;

use warpforth_abi::Slot;

use super::scope::Scope;
use crate::ir::{Function, Input, Kernel, Label, Op, Type, Value};
use crate::source::Source;

pub(super) struct Reader<'a> {
    pub kernel: &'a mut Kernel,
    pub function: Function,
    pub slots: Vec<Slot>,
    pub values: Scope<Value>,
    pub constants: HashMap<(Type, u64), Value>,
    pub inputs: HashMap<Input, Value>,
    pub source: &'a Source,
    pub ops: HashMap<String, Op>,
    pub labels: Scope<Label>,
    pub depth: usize,
}
