//! Records commands and submits them, with the staging memory that transfers go through.
//!
//! Batches are used in a ring, and each has its own part of the staging buffer. So the host fills
//! or empties one part while the device copies another.

use std::ptr;
use std::sync::Arc;

use ash::vk;

use super::buffer::{Buffer, BufferOffset, MemoryKind};
use super::gpu::Gpu;
use crate::backend::Signal;
use crate::error::{Doing, Error, Result};

const BATCHES: usize = 8;

/// Bytes of staging memory in each batch.
const STAGE: usize = 2 << 20;

/// A batch is submitted when it has this many commands, if nothing has submitted it sooner.
const BATCH_COMMANDS: u32 = 256;

pub(super) struct Commands {
    gpu: Arc<Gpu>,
    queue: vk::Queue,
    pool: vk::CommandPool,
    staging: Buffer,
    batches: Vec<Batch>,
    /// The batch that takes the next command.
    current: usize,
    /// How many commands it has; it has begun if there are any.
    recorded: u32,
    /// How much of its staging memory is taken.
    staged: usize,
    /// How many batches have been submitted.
    submitted: u64,
    /// Why a batch was never run. Later commands may rely on what it wrote, such as the addresses
    /// in a table, so none is taken.
    lost: Option<Error>,
}

struct Batch {
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    /// Whether it was submitted, and has not been waited for.
    running: bool,
}

impl Commands {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let mut commands = Self {
            gpu: gpu.clone(),
            // SAFETY: the device was opened with one queue of this family.
            queue: unsafe { gpu.get_device_queue(gpu.support.family, 0) },
            pool: vk::CommandPool::null(),
            staging: Buffer::new(gpu, (BATCHES * STAGE) as u64, MemoryKind::Host)
                .doing("allocate staging memory")?,
            batches: Vec::new(),
            current: 0,
            recorded: 0,
            staged: 0,
            submitted: 0,
            lost: None,
        };
        commands.make_batches().doing("make command buffers")?;
        Ok(commands)
    }

    fn make_batches(&mut self) -> ash::prelude::VkResult<()> {
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.gpu.support.family);
        // SAFETY: the structures are complete, and `drop` destroys whatever was made.
        unsafe {
            self.pool = self.gpu.create_command_pool(&pool, None)?;
            let buffers = vk::CommandBufferAllocateInfo::default()
                .command_pool(self.pool)
                .command_buffer_count(BATCHES as u32);
            for commands in self.gpu.allocate_command_buffers(&buffers)? {
                self.batches.push(Batch {
                    commands,
                    fence: self.gpu.create_fence(&Default::default(), None)?,
                    running: false,
                });
            }
        }
        Ok(())
    }

    /// Adds a command, whose writes every later one sees, and the host once it has waited.
    pub fn record(&mut self, command: impl FnOnce(&Gpu, vk::CommandBuffer)) -> Result<()> {
        self.check_nothing_is_lost()?;
        let commands = self.batches[self.current].commands;
        if self.recorded == 0 {
            self.wait_for(self.current)?;
            let once = vk::CommandBufferBeginInfo::default()
                .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            // SAFETY: the batch is neither running nor recording.
            unsafe { self.gpu.begin_command_buffer(commands, &once) }.doing("record commands")?;
        }
        command(&self.gpu, commands);

        let device = vk::PipelineStageFlags::COMPUTE_SHADER | vk::PipelineStageFlags::TRANSFER;
        let everyone = device | vk::PipelineStageFlags::HOST;
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the batch is recording.
        unsafe {
            self.gpu
                .cmd_pipeline_barrier(commands, device, everyone, flags, &barrier, &[], &[])
        };
        self.recorded += 1;
        if self.recorded == BATCH_COMMANDS {
            self.submit()?;
        }
        Ok(())
    }

    /// Starts the commands that have been recorded.
    pub fn submit(&mut self) -> Result<()> {
        // Even an empty batch may hold staging memory, for a command that could not be recorded.
        self.staged = 0;
        if self.recorded == 0 {
            return Ok(());
        }
        let batch = &mut self.batches[self.current];
        (self.current, self.recorded) = ((self.current + 1) % BATCHES, 0);
        let commands = [batch.commands];
        let (timeline, count) = ([self.gpu.timeline], [self.submitted + 1]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&count);
        let submission = [vk::SubmitInfo::default()
            .command_buffers(&commands)
            .signal_semaphores(&timeline)
            .push_next(&mut values)];
        let gpu = &self.gpu;
        // SAFETY: the batch is recording, so its fence is idle. Only this value uses the queue.
        let submitted = unsafe {
            gpu.end_command_buffer(batch.commands)
                .and_then(|()| gpu.reset_fences(&[batch.fence]))
                .and_then(|()| gpu.queue_submit(self.queue, &submission, batch.fence))
        };
        batch.running = submitted.is_ok();
        self.submitted += u64::from(batch.running);
        self.lost = submitted.doing("submit commands").err();
        self.check_nothing_is_lost()
    }

    /// Runs every command to its end. Those that did start are waited for even if others could not.
    pub fn wait(&mut self) -> Result<()> {
        let submitted = self.submit();
        (0..BATCHES).try_for_each(|batch| self.wait_for(batch))?;
        submitted.and(self.check_nothing_is_lost())
    }

    /// Starts the commands that have been recorded, and gives what tells when they have ended.
    pub fn signal(&mut self) -> Result<Submission> {
        self.submit()?;
        self.check_nothing_is_lost()?;
        Ok(Submission {
            gpu: self.gpu.clone(),
            count: self.submitted,
        })
    }

    /// Takes no more commands, since those so far are only part of something.
    pub fn abandon(&mut self, why: Error) {
        self.lost.get_or_insert(why);
        self.recorded = 0;
    }

    fn check_nothing_is_lost(&self) -> Result<()> {
        self.lost.clone().map_or(Ok(()), Err)
    }

    fn wait_for(&mut self, batch: usize) -> Result<()> {
        let batch = &mut self.batches[batch];
        if batch.running {
            // SAFETY: the fence was submitted.
            unsafe { self.gpu.wait_for_fences(&[batch.fence], true, u64::MAX) }
                .doing(format_args!("wait for {}", self.gpu.name))?;
            batch.running = false;
        }
        Ok(())
    }

    /// Copies between ranges that lie in their buffers and do not overlap.
    pub fn copy(&mut self, to: BufferOffset, from: BufferOffset, bytes: usize) -> Result<()> {
        let region = [vk::BufferCopy {
            src_offset: from.offset,
            dst_offset: to.offset,
            size: bytes as u64,
        }];
        // SAFETY: the batch is recording, and buffers are dropped only when the queue is empty.
        self.record(|gpu, commands| unsafe {
            gpu.cmd_copy_buffer(commands, from.buffer, to.buffer, &region);
        })
    }

    pub fn zero(&mut self, start: BufferOffset, bytes: usize) -> Result<()> {
        // A fill takes whole words, so the ends are written.
        let head = bytes.min(start.offset.wrapping_neg() as usize % 4);
        let tail = (bytes - head) % 4;
        self.write(start, &[0; 3][..head])?;
        self.write(start.plus(bytes - tail), &[0; 3][..tail])?;
        let (words, size) = (start.plus(head), (bytes - head - tail) as u64);
        if size == 0 {
            return Ok(());
        }
        // SAFETY: as in `copy`, and both the offset and the size are multiples of four.
        self.record(|gpu, commands| unsafe {
            gpu.cmd_fill_buffer(commands, words.buffer, words.offset, size, 0);
        })
    }

    pub fn write(&mut self, to: BufferOffset, from: &[u8]) -> Result<()> {
        for (index, piece) in from.chunks(STAGE).enumerate() {
            let offset = self.stage(piece.len())?;
            // SAFETY: that part of the mapping is ours, and the device is done with it.
            unsafe {
                ptr::copy_nonoverlapping(piece.as_ptr(), self.staging.host.add(offset), piece.len())
            };
            self.copy(
                to.plus(index * STAGE),
                self.staging.at(offset as u64),
                piece.len(),
            )?;
        }
        Ok(())
    }

    pub fn read(&mut self, mut from: BufferOffset, to: &mut [u8]) -> Result<()> {
        for round in to.chunks_mut(BATCHES * STAGE) {
            // A round's pieces take one batch each, so none is staged over an earlier one.
            let mut offsets = [0; BATCHES];
            for (offset, piece) in offsets.iter_mut().zip(round.chunks(STAGE)) {
                *offset = self.stage(piece.len())?;
                self.copy(self.staging.at(*offset as u64), from, piece.len())?;
                self.submit()?;
                from = from.plus(piece.len());
            }
            for (offset, piece) in offsets.into_iter().zip(round.chunks_mut(STAGE)) {
                self.wait_for(offset / STAGE)?;
                // SAFETY: the device has filled that part of the mapping, and is done with it.
                unsafe {
                    ptr::copy_nonoverlapping(
                        self.staging.host.add(offset),
                        piece.as_mut_ptr(),
                        piece.len(),
                    )
                };
            }
        }
        Ok(())
    }

    /// Takes up to [`STAGE`] bytes of staging memory for the next command, and gives their offset.
    fn stage(&mut self, bytes: usize) -> Result<usize> {
        if self.staged + bytes > STAGE {
            self.submit()?;
        }
        self.wait_for(self.current)?;
        let offset = self.current * STAGE + self.staged;
        self.staged += bytes;
        Ok(offset)
    }
}

/// The end of the first `count` batches.
pub(super) struct Submission {
    gpu: Arc<Gpu>,
    count: u64,
}

impl Signal for Submission {
    fn is_raised(&self) -> Result<bool> {
        // SAFETY: the semaphore is this device's timeline.
        let finished = unsafe { self.gpu.get_semaphore_counter_value(self.gpu.timeline) };
        Ok(finished.doing(format_args!("ask how far {} is", self.gpu.name))? >= self.count)
    }

    fn wait(&self) -> Result<()> {
        let (timeline, count) = ([self.gpu.timeline], [self.count]);
        let info = vk::SemaphoreWaitInfo::default()
            .semaphores(&timeline)
            .values(&count);
        // SAFETY: a batch that signals this count has been submitted.
        unsafe { self.gpu.wait_semaphores(&info, u64::MAX) }
            .doing(format_args!("wait for {}", self.gpu.name))
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // SAFETY: once the device is idle or lost, nothing uses the fences or the pool.
        unsafe {
            let _ = self.gpu.device_wait_idle();
            for batch in &self.batches {
                self.gpu.destroy_fence(batch.fence, None);
            }
            self.gpu.destroy_command_pool(self.pool, None);
        }
    }
}
