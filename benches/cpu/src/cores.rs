//! Keeps a process to some of the machine's cores.

use std::io;

/// The cores that this thread may use.
#[cfg(target_os = "linux")]
pub fn allowed() -> io::Result<Vec<usize>> {
    // SAFETY: zeros are an empty set, the size is the set's, and every index is within it.
    unsafe {
        let mut set = std::mem::zeroed();
        if libc::sched_getaffinity(0, size_of_val(&set), &mut set) != 0 {
            return Err(io::Error::last_os_error());
        }
        let cores = 0..libc::CPU_SETSIZE as usize;
        Ok(cores.filter(|&core| libc::CPU_ISSET(core, &set)).collect())
    }
}

/// Keeps this thread to `cores`, and so the threads and processes that it goes on to start.
#[cfg(target_os = "linux")]
pub fn keep_to(cores: &[usize]) -> io::Result<()> {
    // SAFETY: zeros are an empty set, the size is the set's, and `CPU_SET` checks its index.
    unsafe {
        let mut set = std::mem::zeroed();
        cores.iter().for_each(|&core| libc::CPU_SET(core, &mut set));
        match libc::sched_setaffinity(0, size_of_val(&set), &set) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn allowed() -> io::Result<Vec<usize>> {
    Err(io::Error::other("choosing cores needs Linux"))
}

#[cfg(not(target_os = "linux"))]
pub fn keep_to(_cores: &[usize]) -> io::Result<()> {
    allowed().map(drop)
}
