//! A Vulkan buffer with memory of its own.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ash::prelude::VkResult;
use ash::vk::{self, MemoryPropertyFlags as Flags};

use super::gpu::Gpu;

/// Its owner must let the queue finish with it before dropping it.
pub(super) struct Buffer {
    pub address: u64,
    pub bytes: u64,
    /// Its contents, if the host can see them; else null.
    pub host: *mut u8,
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    gpu: Arc<Gpu>,
}

// SAFETY: the mapping belongs to the buffer, and to no thread.
unsafe impl Send for Buffer {}

/// Where a buffer lives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MemoryKind {
    Device,
    Host,
}

/// A byte of a buffer, as a transfer names it.
#[derive(Clone, Copy)]
pub(super) struct BufferOffset {
    pub buffer: vk::Buffer,
    pub offset: u64,
}

impl BufferOffset {
    pub fn plus(self, bytes: usize) -> Self {
        Self {
            offset: self.offset + bytes as u64,
            ..self
        }
    }
}

impl Buffer {
    pub fn new(gpu: &Arc<Gpu>, bytes: u64, home: MemoryKind) -> VkResult<Self> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        let mut buffer = Self {
            address: 0,
            bytes,
            host: ptr::null_mut(),
            // SAFETY: the size is not zero, and the usages are enabled.
            handle: unsafe { gpu.create_buffer(&info, None) }?,
            memory: vk::DeviceMemory::null(),
            gpu: gpu.clone(),
        };
        if gpu.allocations.fetch_add(1, Relaxed) >= gpu.support.most_allocations {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        buffer.back_with_memory(home)?;
        Ok(buffer)
    }

    fn back_with_memory(&mut self, home: MemoryKind) -> VkResult<()> {
        let gpu = &self.gpu;
        // SAFETY: the buffer is this device's.
        let needed = unsafe { gpu.get_buffer_memory_requirements(self.handle) };
        let memory_type = memory_type(&gpu.memory, needed, home);
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needed.size)
            .memory_type_index(memory_type.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?)
            .push_next(&mut flags);
        let addressed = vk::BufferDeviceAddressInfo::default().buffer(self.handle);
        // SAFETY: the memory meets the buffer's requirements, and is mapped only if it can be.
        unsafe {
            self.memory = gpu.allocate_memory(&info, None)?;
            gpu.bind_buffer_memory(self.handle, self.memory, 0)?;
            self.address = gpu.get_buffer_device_address(&addressed);
            if home == MemoryKind::Host {
                let no_flags = vk::MemoryMapFlags::empty();
                self.host = gpu
                    .map_memory(self.memory, 0, vk::WHOLE_SIZE, no_flags)?
                    .cast();
            }
        }
        Ok(())
    }

    pub fn at(&self, offset: u64) -> BufferOffset {
        BufferOffset {
            buffer: self.handle,
            offset,
        }
    }
}

/// The best kind of memory whose heap is large enough.
fn memory_type(
    memory: &vk::PhysicalDeviceMemoryProperties,
    needed: vk::MemoryRequirements,
    home: MemoryKind,
) -> Option<u32> {
    let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    let wishes = match home {
        MemoryKind::Device => [Flags::DEVICE_LOCAL, Flags::empty()],
        // The host reads uncached memory very slowly.
        MemoryKind::Host => [mappable | Flags::HOST_CACHED, mappable],
    };
    wishes.into_iter().find_map(|wish| {
        (0..memory.memory_type_count).find(|&index| {
            let kind = memory.memory_types[index as usize];
            needed.memory_type_bits & (1 << index) != 0
                && kind.property_flags.contains(wish)
                && memory.memory_heaps[kind.heap_index as usize].size >= needed.size
        })
    })
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the queue has finished with the buffer. Null memory is ignored.
        unsafe {
            self.gpu.destroy_buffer(self.handle, None);
            self.gpu.free_memory(self.memory, None);
        }
        self.gpu.allocations.fetch_sub(1, Relaxed);
    }
}
