//! Threads share a device, and mix faulting and correct work at random. A model on the host says
//! what each array holds, or which faults may have spoiled it.
//!
//! Each fault is an index that no other has, so an error shows whose it is.

use std::collections::BTreeSet;
use std::ops::Range;
use std::thread;

use fastrand::Rng;
use warpforth::__private::Arg;
use warpforth::{Buffer, Device, Error, Launch, Result};

use super::SUM;
use crate::support::{Outcome, Suite, TestKernel, compile};

const THREADS: u64 = 4;
const STEPS: usize = 250;
const LEN: usize = 8;

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock: each_result_is_right_or_is_its_own_fault);
}

struct Kernels {
    /// `Y[i] += X[i] + X[AT]`
    add: TestKernel,
    /// `Y[i] = X[i] + X[AT]`
    set: TestKernel,
    sum: TestKernel,
}

fn each_result_is_right_or_is_its_own_fault(device: &Device) -> Outcome {
    let kernel = |old| {
        compile(&format!(
            "\\! kernel step\n\\! param X i32[N] in\n\\! param AT i64\n\\! param Y i32[N]\n\
             \\! threads N\nX GLOBAL-ID TH@  X AT TH@ +  {old}  Y GLOBAL-ID TH!"
        ))
    };
    let kernels = &Kernels {
        add: kernel("Y GLOBAL-ID TH@ +"),
        set: kernel(""),
        sum: compile(SUM),
    };
    let queues = &[device.clone(), device.new_queue()?, device.new_queue()?];
    let jobs = thread::scope(|scope| {
        let spawn = |seed| scope.spawn(move || Job::run(kernels, queues, seed));
        let threads: Vec<_> = (1..=THREADS).map(spawn).collect();
        let ended = threads.into_iter().map(|thread| thread.join().unwrap());
        ended.collect::<Result<Vec<_>>>()
    })?;

    let mut told: BTreeSet<_> = jobs.iter().flat_map(|job| &job.told).copied().collect();
    for queue in queues {
        while let Err(error) = queue.synchronize() {
            assert!(told.insert(index_of(&error)), "told again: {error}");
        }
    }
    for job in jobs {
        assert!(
            job.good_reads > 10 && job.bad_reads > 10,
            "the mixture is poor"
        );
        assert_eq!(
            job.first_faults.difference(&told).next(),
            None,
            "a fault was lost"
        );
    }
    Ok(())
}

/// An element's value, or the faults of which it must give one.
type Cell = std::result::Result<i32, BTreeSet<i64>>;

struct Job<'a> {
    kernels: &'a Kernels,
    queues: &'a [Device],
    random: Rng,
    /// The index of the latest fault.
    fault: i64,
    /// The faults that were returned to this thread.
    told: BTreeSet<i64>,
    /// Faults of launches whose arrays were all good. Somebody must be told of each.
    first_faults: BTreeSet<i64>,
    good_reads: usize,
    bad_reads: usize,
}

struct Array {
    buffer: Buffer<i32>,
    model: Vec<Cell>,
}

/// A launch of `add` or `set`.
#[derive(Clone, Copy)]
struct Step {
    adds: bool,
    at: i64,
}

impl<'a> Job<'a> {
    fn run(kernels: &'a Kernels, queues: &'a [Device], seed: u64) -> Result<Self> {
        let mut job = Self {
            kernels,
            queues,
            random: Rng::with_seed(seed),
            fault: seed as i64 * 1_000_000,
            told: BTreeSet::new(),
            first_faults: BTreeSet::new(),
            good_reads: 0,
            bad_reads: 0,
        };
        let mut arrays = [job.array()?, job.array()?, job.array()?, job.array()?];
        for _ in 0..STEPS {
            arrays.swap(0, job.random.usize(..4));
            arrays.swap(1, 1 + job.random.usize(..3));
            let [x, y, ..] = &mut arrays;
            job.act(x, y)?;
        }
        Ok(job)
    }

    fn act(&mut self, x: &mut Array, y: &mut Array) -> Result<()> {
        let (queue, part) = (self.queue(), self.part());
        match self.random.usize(..16) {
            0..=3 => {
                let step = self.step();
                let (from, mut to) = (
                    x.buffer.slice(part.clone())?,
                    y.buffer.slice_mut(part.clone())?,
                );
                self.call(step, Arg::array(&from), Arg::array_mut(&mut to))
                    .enqueue(queue)?;
                self.follow(step, &x.model[part.clone()], &mut y.model[part]);
            }
            4 => {
                let step = self.step();
                let launch = self.call(step, Arg::array(&x.buffer), Arg::array_mut(&mut y.buffer));
                let result = launch.launch(queue);
                self.follow(step, &x.model, &mut y.model);
                self.judge(result.map(|()| values(&y.model)), &y.model);
            }
            5 => {
                let (from, mut to) = (
                    x.buffer.slice(..part.len())?,
                    y.buffer.slice_mut(part.clone())?,
                );
                queue.enqueue_copy(&from, &mut to)?;
                y.model[part.clone()].clone_from_slice(&x.model[..part.len()]);
            }
            6 => {
                y.buffer.slice_mut(part.clone())?.zero()?;
                y.model[part].fill(Ok(0));
            }
            7 => {
                let host = self.numbers();
                y.buffer.copy_from(&host)?;
                y.model = host.into_iter().map(Ok).collect();
            }
            8 => *y = self.array()?,
            9 => self.judge(x.buffer.slice(part.clone())?.to_vec(), &x.model[part]),
            10 => {
                let mut total = 0;
                let result = self
                    .kernels
                    .sum
                    .call(args![&x.buffer, &mut total])
                    .launch(queue);
                let expected = sum_of(&x.model);
                self.judge(result.map(|()| vec![total]), &[expected]);
            }
            11 => {
                let mut pinned = queue.pinned(LEN)?;
                self.queue().enqueue_copy(&x.buffer, &mut pinned)?;
                self.judge(pinned.host().map(<[_]>::to_vec), &x.model);
            }
            12 => self.map(x)?,
            13 | 14 => self.replay(x, y)?,
            _ => {
                let asked = match self.random.usize(..2) {
                    0 => queue.synchronize(),
                    _ => queue.poll().map(drop),
                };
                self.told.extend(asked.err().as_ref().map(index_of));
            }
        }
        Ok(())
    }

    fn map(&mut self, x: &Array) -> Result<()> {
        let (step, before) = (self.step(), self.numbers());
        let (mut host, mut model) = (
            before.clone(),
            Vec::from_iter(before.iter().copied().map(Ok)),
        );
        let mut mapped = self.queue().copy(&mut host)?;
        let launch = self.call(step, Arg::array(&x.buffer), Arg::array_mut(&mut mapped));
        launch.enqueue(self.queue())?;
        self.follow(step, &x.model, &mut model);
        if self.random.usize(..2) == 0 {
            let result = mapped.finish();
            self.judge(result.map(|()| host.clone()), &model);
        } else {
            drop(mapped);
        }
        assert_eq!(
            host,
            if model[0].is_ok() {
                values(&model)
            } else {
                before
            }
        );
        Ok(())
    }

    fn replay(&mut self, x: &mut Array, y: &mut Array) -> Result<()> {
        let (there, back, queue) = (self.step(), self.step(), self.queue());
        let mut recording = queue.record((&mut x.buffer, &mut y.buffer), |recorder, (x, y)| {
            recorder.add(self.call(there, Arg::array(&**x), Arg::array_mut(&mut **y)))?;
            recorder.add(self.call(back, Arg::array(&**y), Arg::array_mut(&mut **x)))
        })?;
        recording.replay()?;
        recording.replay()?;
        drop(recording);
        for _ in 0..2 {
            self.follow(there, &x.model, &mut y.model);
            self.follow(back, &y.model, &mut x.model);
        }
        Ok(())
    }

    fn call<'b>(&self, step: Step, x: Arg<'b>, y: Arg<'b>) -> Launch<'b>
    where
        'a: 'b,
    {
        let Kernels { add, set, .. } = self.kernels;
        (if step.adds { add } else { set }).call(args![x, step.at, y])
    }

    /// Does to the model what a step does to the arrays.
    fn follow(&mut self, step: Step, x: &[Cell], y: &mut [Cell]) {
        let mut faults = faults_of(x);
        if step.adds {
            faults.extend(faults_of(y));
        }
        if faults.is_empty() && step.at != 0 {
            self.first_faults.insert(step.at);
            faults.insert(step.at);
        }
        if !faults.is_empty() {
            return y.fill(Err(faults));
        }
        let x = values(x);
        for (cell, addend) in y.iter_mut().zip(&x) {
            let old = if step.adds { cell.clone().unwrap() } else { 0 };
            *cell = Ok(old.wrapping_add(*addend).wrapping_add(x[0]));
        }
    }

    fn judge(&mut self, result: Result<Vec<i32>>, model: &[Cell]) {
        let faults = faults_of(model);
        match result {
            Ok(got) => {
                assert!(faults.is_empty(), "no error for {faults:?}");
                assert_eq!(got, values(model));
                self.good_reads += 1;
            }
            Err(error) => {
                assert!(
                    faults.contains(&index_of(&error)),
                    "not in {faults:?}: {error}"
                );
                self.told.insert(index_of(&error));
                self.bad_reads += 1;
            }
        }
    }

    fn step(&mut self) -> Step {
        self.fault += 1;
        Step {
            adds: self.random.usize(..2) == 0,
            at: if self.random.usize(..8) == 0 {
                self.fault
            } else {
                0
            },
        }
    }

    fn queue(&mut self) -> &'a Device {
        &self.queues[self.random.usize(..self.queues.len())]
    }

    fn part(&mut self) -> Range<usize> {
        let (start, end) = self
            .random
            .choice([(0, LEN), (0, LEN), (0, 4), (4, LEN), (2, 5)])
            .unwrap();
        start..end
    }

    fn numbers(&mut self) -> Vec<i32> {
        (0..LEN).map(|_| self.random.i32(..)).collect()
    }

    fn array(&mut self) -> Result<Array> {
        let host = self.numbers();
        Ok(Array {
            buffer: self.queue().copyin(&host)?,
            model: host.into_iter().map(Ok).collect(),
        })
    }
}

fn values(cells: &[Cell]) -> Vec<i32> {
    cells.iter().flatten().copied().collect()
}

fn sum_of(cells: &[Cell]) -> Cell {
    match faults_of(cells) {
        faults if faults.is_empty() => Ok(values(cells).into_iter().fold(0, i32::wrapping_add)),
        faults => Err(faults),
    }
}

fn faults_of(cells: &[Cell]) -> BTreeSet<i64> {
    let spoiled = cells.iter().filter_map(|cell| cell.as_ref().err());
    spoiled.flatten().copied().collect()
}

fn index_of(error: &Error) -> i64 {
    let message = error.to_string();
    let index = message
        .split_once("element ")
        .and_then(|(_, rest)| rest.split_once(' '));
    index
        .and_then(|(index, _)| index.parse().ok())
        .unwrap_or_else(|| panic!("{message}"))
}
