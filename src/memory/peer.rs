//! Copies between devices.

use super::allocation::Span;
use crate::cuda::Cuda;
use crate::error::Result;
use crate::queue::{Queue, Usage};

/// The most that passes through the host at a time.
const PIECE: usize = 16 << 20;

impl Span<'_> {
    /// Copies an equally long span of any device, and waits for both devices.
    pub(crate) fn copy_from_peer(self, from: Span<'_>) -> Result<()> {
        let (ours, theirs) = (self.device(), from.device());
        let Some(source) = from.access(Usage::Read) else {
            return Ok(());
        };
        // The two queues are never locked together. The borrow keeps the source as it is.
        let failure = theirs.queue().inspect(&[source])?;
        if let Some(failure) = failure {
            self.overwrite(ours, |queue, to| queue.spoil(&[to], failure.clone()))?;
            return Err(failure.tell());
        }
        let are_on_gpus = [self, from]
            .iter()
            .all(|span| !span.allocation.has_pinned());
        if let (Some(stream), Some(peer), true) =
            (ours.cuda_stream(), theirs.cuda_stream(), are_on_gpus)
        {
            cuda(&mut theirs.queue()).share_with(stream.context())?;
            return self.overwrite(ours, |queue, to| {
                queue.perform(to, |queue| {
                    cuda(queue).copy_from_peer(to.start, from.address, peer.context(), from.bytes)
                })
            });
        }
        let mut host = vec![0; self.bytes.min(PIECE)];
        for start in (0..self.bytes).step_by(PIECE) {
            let range = start..self.bytes.min(start + PIECE);
            let piece = &mut host[..range.len()];
            from.slice::<u8>(range.clone())?.read(piece)?;
            self.slice::<u8>(range)?.write(piece)?;
        }
        Ok(())
    }
}

fn cuda(queue: &mut Queue) -> &mut Cuda {
    queue.backend_as().expect("it has a stream")
}
