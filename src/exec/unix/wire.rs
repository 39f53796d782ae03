//! Messages between the grader and a helper, with open files attached.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::model::KernelGap;
use crate::exec::run::{Activity, Execution, Launch};

/// The argument that makes this executable a helper.
pub const HELPER_ARGUMENT: &str = "__helper";

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// With the input and standard output attached, and then the keyboard of any terminal.
    Launch(Launch),
    /// Sets the size of the scratch space.
    Reserve(u64),
    /// Asks for a safe view of the attached file.
    View,
    Probe,
    Kill,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// With the scratch space attached, and its path.
    Ready(std::ffi::OsString, Vec<KernelGap>),
    /// With the view attached, if one was asked for.
    Done,
    Activity(Activity),
    Finished(Execution),
    Failed(String),
}

pub struct Wire(pub UnixStream);

impl Wire {
    pub fn send(&self, message: &impl Serialize, files: &[BorrowedFd]) -> io::Result<()> {
        let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
        let length = bytes.len() as u32 - 4;
        bytes[..4].copy_from_slice(&length.to_le_bytes());
        send_bytes(&self.0, &bytes, files)
    }

    /// Fails with `UnexpectedEof` when the other side is gone.
    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut length = [0; 4];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        #[cfg(target_os = "linux")]
        let flags = RecvFlags::CMSG_CLOEXEC;
        #[cfg(not(target_os = "linux"))]
        let flags = RecvFlags::empty();
        let received = rustix::io::retry_on_intr(|| {
            let slices = &mut [IoSliceMut::new(&mut length)];
            rustix::net::recvmsg(&self.0, slices, &mut attached, flags)
        })?;
        let mut files = Vec::new();
        for message in attached.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                files.extend(rights);
            }
        }
        #[cfg(not(target_os = "linux"))]
        for file in &files {
            rustix::io::fcntl_setfd(file, rustix::io::FdFlags::CLOEXEC)?;
        }
        (&self.0).read_exact(&mut length[received.bytes..])?;
        let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
        (&self.0).read_exact(&mut bytes)?;
        let message = postcard::from_bytes(&bytes).map_err(io::Error::other)?;
        Ok((message, files))
    }
}

/// Sends bytes as they are, with up to four files attached to the first.
pub fn send_bytes(mut socket: &UnixStream, bytes: &[u8], files: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !files.is_empty() {
        attached.push(SendAncillaryMessage::ScmRights(files));
    }
    let slices = [IoSlice::new(bytes)];
    let sent = rustix::io::retry_on_intr(|| {
        rustix::net::sendmsg(socket, &slices, &mut attached, SendFlags::empty())
    })?;
    socket.write_all(&bytes[sent..])
}

impl AsFd for Wire {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
