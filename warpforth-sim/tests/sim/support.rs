//! A short way to write and run a test kernel.

use warpforth_sim::{Error, Launch, Module, Options, Outcome, Region, Report, SharedArray};

pub const HEADER: &str = ".version 8.0\n.target sm_90\n.address_size 64\n";

/// Bytes that are aligned for any access.
#[derive(Clone)]
pub struct Buffer {
    storage: Vec<u8>,
    len: usize,
}

impl Buffer {
    const ALIGN: usize = 256;

    pub fn new(words: &[u32]) -> Self {
        let len = size_of_val(words);
        let mut buffer = Self {
            storage: vec![0; len + Self::ALIGN],
            len,
        };
        for (bytes, word) in buffer.bytes().chunks_mut(4).zip(words) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        buffer
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let padding = self.storage.as_ptr().align_offset(Self::ALIGN);
        &mut self.storage[padding..][..self.len]
    }

    pub fn words(&mut self) -> Vec<u32> {
        let (words, _) = self.bytes().as_chunks();
        words.iter().copied().map(u32::from_le_bytes).collect()
    }
}

/// A kernel with one parameter, which points to `data`.
///
/// Its body finds `%t` = `%tid.x`, `%b` = `%ctaid.x`, `%data`, `%own` = the address of word
/// `%b × %ntid.x + %t` of it, `%tile` = the address of 16 KiB of shared memory, and `%slot` = that
/// of its word `%t`. It may use `%p0…7`, `%r0…31` and `%rd0…7`.
pub struct Kernel {
    pub items: String,
    pub body: String,
    pub grid: u32,
    pub block: u32,
    pub data: Vec<u32>,
    pub options: Options,
    /// The index of the word of `data` that stops the launch.
    pub stop_word: Option<u64>,
}

pub fn kernel(grid: u32, block: u32, body: &str) -> Kernel {
    Kernel {
        items: String::new(),
        body: body.to_owned(),
        grid,
        block,
        data: vec![0; 4096],
        options: Options::default(),
        stop_word: None,
    }
}

impl Kernel {
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn ptx(&self) -> String {
        let Self { items, body, .. } = self;
        format!(
            "{HEADER}.shared .align 128 .b8 tile[16384];
            {items}
            .visible .entry test(.param .u64 data) {{
                .reg .pred %p<8>;
                .reg .b32 %t, %b, %tile, %slot, %r<32>;
                .reg .b64 %data, %own, %rd<8>;
                ld.param.u64 %data, [data];
                mov.u32 %t, %tid.x;
                mov.u32 %b, %ctaid.x;
                mov.u32 %slot, %ntid.x;
                mad.lo.u32 %slot, %b, %slot, %t;
                mad.wide.u32 %own, %slot, 4, %data;
                mov.u32 %tile, tile;
                mad.lo.u32 %slot, %t, 4, %tile;
                {body}
            }}"
        )
    }

    /// The outcome, and the data afterwards. The two halves of the tile are `front` and `back`.
    pub fn launch(&self) -> (Outcome, Vec<u32>) {
        let module = Module::parse(&self.ptx()).unwrap_or_else(|error| panic!("{error}"));
        let mut data = Buffer::new(&self.data);
        let regions = [Region::writable("data", data.bytes())];
        let params = [regions[0].address()];
        let shared_arrays = [("front", 0..8192), ("back", 8192..16384)]
            .map(|(name, bytes)| SharedArray { name, bytes });
        let mut launch = Launch::new([self.grid, 1, 1], [self.block, 1, 1], &params, &regions);
        launch.shared_arrays = &shared_arrays;
        launch.stop_word = self.stop_word.map(|index| params[0] + 4 * index);
        launch.options = self.options;
        (module.entries()[0].launch(&launch), data.words())
    }

    /// The data after a launch that must succeed.
    #[track_caller]
    pub fn run(&self) -> Vec<u32> {
        let (outcome, data) = self.launch();
        if let Err(error) = outcome.result {
            panic!("{error}");
        }
        data
    }

    /// The report of a launch that must give one.
    #[track_caller]
    pub fn report(&self) -> Report {
        match self.launch().0.result {
            Err(Error::Report(report)) => *report,
            other => panic!("expected a report, got {other:?}"),
        }
    }
}
