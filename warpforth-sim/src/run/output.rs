//! Puts what threads print in order.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::sort;

/// A runaway loop must not fill the host's memory with text.
const MAX_OUTPUT_BYTES: usize = 64 << 20;

/// A thread, and what it printed in one call.
type Piece = (usize, Vec<u8>);

/// What a block has printed. Each thread's text since the last barrier is kept together, so that
/// a line made by several calls stays whole.
#[derive(Default)]
pub(super) struct Output {
    text: Vec<u8>,
    pieces: Vec<Piece>,
}

impl Output {
    pub fn push(&mut self, thread: usize, text: Vec<u8>, budget: &OutputBudget) {
        budget.spend(text.len() + size_of::<Piece>());
        self.pieces.push((thread, text));
    }

    pub fn flush(&mut self) {
        for index in sort::indices_by_key(&self.pieces, |&(thread, _)| thread) {
            self.text.extend_from_slice(&self.pieces[index].1);
        }
        self.pieces.clear();
    }

    pub fn take(&mut self) -> Option<String> {
        self.flush();
        let text = std::mem::take(&mut self.text);
        (!text.is_empty()).then(|| String::from_utf8_lossy(&text).into_owned())
    }
}

#[derive(Default)]
pub(super) struct OutputBudget {
    spent: AtomicUsize,
}

impl OutputBudget {
    /// What to add to the output.
    pub fn notice(&self) -> &'static str {
        if self.is_spent() {
            "\n[too much output: the rest is dropped]\n"
        } else {
            ""
        }
    }

    fn spend(&self, bytes: usize) {
        self.spent.fetch_add(bytes, Relaxed);
    }

    pub fn is_spent(&self) -> bool {
        self.spent.load(Relaxed) > MAX_OUTPUT_BYTES
    }
}
