//! The thread that waits for the broker's answer, and the arguments in its memory.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use libc::{AF_UNIX, EINVAL, ENAMETOOLONG, EPERM, PATH_MAX, sockaddr_un};
use rustix::fs::OFlags;

pub enum Answer {
    /// The kernel carries on, with Landlock's checks.
    Proceed,
    Done,
    /// The caller gets this file, as the call's result or in place of one that it has.
    Opened {
        file: OwnedFd,
        flags: OFlags,
        replaces: Option<u32>,
    },
}

pub fn refusal() -> io::Error {
    io::Error::from_raw_os_error(EPERM)
}

pub struct Caller(pub u32);

impl Caller {
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let [ours, theirs] = [buffer.as_mut_ptr() as usize, address as usize]
            .map(|start| libc::iovec { iov_base: start as *mut _, iov_len: buffer.len() });
        // SAFETY: the kernel writes within `buffer`, and checks the other process's address itself.
        let read = unsafe { libc::process_vm_readv(self.0 as i32, &ours, 1, &theirs, 1, 0) };
        // Some containers refuse that call, which is the quicker way.
        usize::try_from(read)
            .or_else(|_| File::open(format!("/proc/{}/mem", self.0))?.read_at(buffer, address))
    }

    /// A null pointer gives an empty text.
    pub fn text(&self, address: u64) -> io::Result<CString> {
        if address == 0 {
            return Ok(CString::default());
        }
        let mut buffer = [0; PATH_MAX as usize];
        let read = self.read(address, &mut buffer)?;
        CStr::from_bytes_until_nul(&buffer[..read])
            .map(CStr::to_owned)
            .map_err(|_| io::Error::from_raw_os_error(ENAMETOOLONG))
    }

    /// The last part of a path that lies directly in the machine's temporary folders.
    pub fn temporary_name(&self, address: u64) -> Option<CString> {
        let path = self.text(address).ok()?;
        let folders = [&b"/tmp"[..], b"/dev/shm"];
        match folders.iter().find_map(|folder| path.to_bytes().strip_prefix(*folder))? {
            b"" | b"/" => Some(c".".to_owned()),
            [b'/', name @ ..] if !name.contains(&b'/') && name != b".." => CString::new(name).ok(),
            _ => None,
        }
    }

    /// The path in the address of a Unix socket. That of an abstract socket is empty.
    pub fn socket_path(&self, address: u64, length: u64) -> io::Result<CString> {
        let mut buffer = [0; size_of::<sockaddr_un>() + 1];
        let length = (length as u32 as usize).min(size_of::<sockaddr_un>());
        self.read(address, &mut buffer[..length])?;
        let path = buffer.strip_prefix(&(AF_UNIX as u16).to_ne_bytes());
        path.and_then(|path| CStr::from_bytes_until_nul(path).ok())
            .map(CStr::to_owned)
            .ok_or(io::Error::from_raw_os_error(EINVAL))
    }

    pub fn flags_of(&self, fd: u32) -> io::Result<OFlags> {
        let table = std::fs::read_to_string(format!("/proc/{}/fdinfo/{fd}", self.0))?;
        let flags = table.lines().find_map(|line| line.strip_prefix("flags:"));
        let flags = flags.and_then(|flags| u32::from_str_radix(flags.trim(), 8).ok());
        Ok(OFlags::from_bits_retain(flags.unwrap_or(0)))
    }
}
