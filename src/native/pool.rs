//! Threads that help with a launch, and outlive it.
//!
//! A general pool such as rayon's would let the launching thread take up other tasks while it waits,
//! and one of those could ask for the device's lock, which that thread holds.

use std::hint;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Launches come in runs, so a thread watches for the next this long before it sleeps.
const PATIENCE: Duration = Duration::from_micros(50);

/// Work for a helper, which keeps a `T` from one job to the next.
type Job<'a, T> = &'a (dyn Fn(&mut T) + Sync);

/// Its threads are started when they are first wanted, and end when it is dropped.
#[derive(Default)]
pub(super) struct Pool<T: 'static> {
    shared: Arc<Shared<T>>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared<T: 'static> {
    board: Mutex<Board<T>>,
    posted: Condvar,
    finished: Condvar,
    /// How many jobs have been posted. Like `busy`, it changes only under the lock.
    jobs: AtomicUsize,
    /// How many helpers are in the job.
    busy: AtomicUsize,
}

#[derive(Default)]
struct Board<T: 'static> {
    job: Option<Job<'static, T>>,
    is_closed: bool,
}

impl<T: Default> Pool<T> {
    /// Runs `own` here, and `help` on those helpers that wake before it ends. Wakes this many.
    pub fn share<R>(&mut self, helpers: usize, help: Job<'_, T>, own: impl FnOnce() -> R) -> R {
        while self.threads.len() < helpers {
            let (shared, builder) = (self.shared.clone(), thread::Builder::new());
            match builder
                .name("warpforth".into())
                .spawn(move || shared.serve())
            {
                Ok(thread) => self.threads.push(thread),
                Err(_) => break,
            }
        }
        // SAFETY: helpers use the job only while it is posted or they are busy, and `Posting`
        // waits for both to end, even in a panic.
        let job = unsafe { std::mem::transmute::<Job<'_, T>, Job<'static, T>>(help) };
        let _posting = Posting(&self.shared);
        self.shared.announce(|board| board.job = Some(job));
        match helpers < self.threads.len() {
            true => (0..helpers).for_each(|_| self.shared.posted.notify_one()),
            false => self.shared.posted.notify_all(),
        }
        own()
    }
}

impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.shared.announce(|board| board.is_closed = true);
        self.shared.posted.notify_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

/// Takes the job down when it is dropped, and waits for those who took it.
struct Posting<'a, T: 'static>(&'a Shared<T>);

impl<T> Drop for Posting<'_, T> {
    fn drop(&mut self) {
        self.0.lock().job = None;
        let is_idle = || self.0.busy.load(Ordering::Relaxed) == 0;
        drop(self.0.wait_until(&self.0.finished, is_idle));
    }
}

impl<T> Shared<T> {
    fn serve(&self)
    where
        T: Default,
    {
        let (mut kept, mut seen) = (T::default(), 0);
        loop {
            let board = self.wait_until(&self.posted, || self.jobs.load(Ordering::Relaxed) != seen);
            seen = self.jobs.load(Ordering::Relaxed);
            if board.is_closed {
                return;
            }
            let Some(job) = board.job else { continue };
            self.busy.fetch_add(1, Ordering::Relaxed);
            drop(board);
            job(&mut kept);
            let _board = self.lock();
            if self.busy.fetch_sub(1, Ordering::Relaxed) == 1 {
                self.finished.notify_one();
            }
        }
    }

    fn announce(&self, change: impl FnOnce(&mut Board<T>)) {
        let mut board = self.lock();
        change(&mut board);
        self.jobs.fetch_add(1, Ordering::Relaxed);
    }

    /// Watches for a moment, and then sleeps. The lock orders what the other side did before.
    fn wait_until(&self, signal: &Condvar, is_done: impl Fn() -> bool) -> MutexGuard<'_, Board<T>> {
        let start = Instant::now();
        while !is_done() && start.elapsed() < PATIENCE {
            hint::spin_loop();
        }
        let board = signal.wait_while(self.lock(), |_| !is_done());
        board.unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Board<T>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
