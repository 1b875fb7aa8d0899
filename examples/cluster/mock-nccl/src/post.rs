//! Messages between ranks. Each pair has one file for each direction, which its reader removes.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::{Outcome, require};

/// A longer wait is taken for a deadlock.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Post {
    folder: PathBuf,
    rank: i32,
    ranks: i32,
}

impl Post {
    pub fn new(rank: i32, ranks: i32) -> Outcome<Self> {
        require((0..ranks).contains(&rank), "the rank is out of range")?;
        let folder = env::var("MOCK_NCCL_FOLDER")?.into();
        Ok(Self {
            folder,
            rank,
            ranks,
        })
    }

    pub fn send(&self, peer: i32, bytes: &[u8]) -> Outcome {
        self.wait_until_received(peer)?;
        let file = self.file(self.rank, peer)?;
        fs::write(file.with_extension("partial"), bytes)?;
        Ok(fs::rename(file.with_extension("partial"), file)?)
    }

    pub fn wait_until_received(&self, peer: i32) -> Outcome {
        let file = self.file(self.rank, peer)?;
        wait_until(|| !file.exists())
    }

    pub fn receive(&self, peer: i32) -> Outcome<Vec<u8>> {
        let file = self.file(peer, self.rank)?;
        wait_until(|| file.exists())?;
        let bytes = fs::read(&file)?;
        fs::remove_file(file)?;
        Ok(bytes)
    }

    /// Every rank's bytes, this one's included.
    pub fn all_gather(&self, bytes: &[u8]) -> Outcome<Vec<Vec<u8>>> {
        (0..self.ranks).try_for_each(|peer| self.send(peer, bytes))?;
        (0..self.ranks).map(|peer| self.receive(peer)).collect()
    }

    fn file(&self, from: i32, to: i32) -> Outcome<PathBuf> {
        let are_ranks = from.min(to) >= 0 && from.max(to) < self.ranks;
        require(are_ranks, "the peer is out of range")?;
        Ok(self.folder.join(format!("{from}-to-{to}")))
    }
}

fn wait_until(is_done: impl Fn() -> bool) -> Outcome {
    let start = Instant::now();
    while !is_done() {
        require(
            start.elapsed() < PATIENCE,
            "deadlock: a call never met its peer's",
        )?;
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}
