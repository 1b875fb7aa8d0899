//! Streams an array through the device in chunks, so it may be larger than the device's memory.
//!
//! Each of three stages has a queue of its own. While one chunk goes to the device, another is
//! computed and a third comes back. The host waits only when it needs a stage again.

use warpforth::{Buffer, Device, Pinned, Result, forth_kernel};

forth_kernel! {
    /// Replaces each `x` by 3x² − 2x³.
    #[threads(n)]
    fn smoothstep(x: &mut [f32; n]) {
        x GLOBAL-ID TH@ { t -- }
        3.0  2.0 t F* F-  t F* t F*  x GLOBAL-ID TH!
    }
}

const STAGES: usize = 3;

/// What one chunk needs on its way.
struct Stage<'a> {
    queue: Device,
    pinned: Pinned<f32>,
    buffer: Buffer<f32>,
    /// The chunk that is under way.
    chunk: &'a mut [f32],
}

impl<'a> Stage<'a> {
    fn new(device: &Device, chunk_len: usize) -> Result<Self> {
        let queue = device.new_queue()?;
        Ok(Self {
            pinned: queue.pinned(chunk_len)?,
            buffer: queue.create(chunk_len)?,
            queue,
            chunk: &mut [],
        })
    }

    /// Enqueues the copy in, the kernel and the copy out, and waits for none of them.
    fn start(&mut self, chunk: &'a mut [f32]) -> Result<()> {
        self.pinned.host_mut()?[..chunk.len()].copy_from_slice(chunk);
        let mut pinned = self.pinned.slice_mut(..chunk.len())?;
        let mut buffer = self.buffer.slice_mut(..chunk.len())?;
        self.queue.enqueue_copy(&pinned, &mut buffer)?;
        smoothstep(&mut buffer).enqueue(&self.queue)?;
        self.queue.enqueue_copy(&buffer, &mut pinned)?;
        self.chunk = chunk;
        Ok(())
    }

    /// Waits for this stage's work alone, and puts its result in place.
    fn finish(&mut self) -> Result<()> {
        let chunk = std::mem::take(&mut self.chunk);
        chunk.copy_from_slice(&self.pinned.host()?[..chunk.len()]);
        Ok(())
    }
}

/// Applies the kernel to all of `data`, with at most three chunks of it on the device.
pub fn stream(device: &Device, data: &mut [f32], chunk_len: usize) -> Result<()> {
    let stages = (0..STAGES).map(|_| Stage::new(device, chunk_len));
    let mut stages = stages.collect::<Result<Vec<_>>>()?;
    for (index, chunk) in data.chunks_mut(chunk_len).enumerate() {
        let stage = &mut stages[index % STAGES];
        stage.finish()?;
        stage.start(chunk)?;
    }
    stages.iter_mut().try_for_each(Stage::finish)
}

/// Smooths a ramp, and prints a point of it.
pub fn main() -> Result<()> {
    const LEN: usize = 1 << 20;
    let device = Device::best()?;
    let mut ramp: Vec<f32> = (0..LEN).map(|index| index as f32 / LEN as f32).collect();
    stream(&device, &mut ramp, LEN / 8)?;
    println!("on {device}, smoothstep(0.25) = {}", ramp[LEN / 4]);
    Ok(())
}
