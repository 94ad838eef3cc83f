//! Passes the listener of a confined program's filter up the lifeline, to the runner.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};

use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use crate::harness::os::confinement::Restrictions;

const ROOM: usize = rustix::cmsg_space!(ScmRights(1));
/// Otherwise a supervisor that is forked at that moment would keep it.
#[cfg(target_os = "linux")]
const TO_RECEIVE: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const TO_RECEIVE: RecvFlags = RecvFlags::empty();

/// It goes with the number 0, in the place where an error's number would come. Allocates nothing.
pub fn send(lifeline: impl AsFd, listener: &OwnedFd) -> io::Result<()> {
    let (mut room, descriptors) = ([MaybeUninit::uninit(); ROOM], [listener.as_fd()]);
    let mut extras = SendAncillaryBuffer::new(&mut room);
    extras.push(SendAncillaryMessage::ScmRights(&descriptors));
    let flags = SendFlags::from_bits_retain(Restrictions::FLAGS_OF_HAND_OVER as _);
    Ok(net::sendmsg(lifeline, &[IoSlice::new(&[0; 4])], &mut extras, flags).map(drop)?)
}

pub fn receive(lifeline: impl AsFd) -> io::Result<OwnedFd> {
    let (mut room, mut number) = ([MaybeUninit::uninit(); ROOM], [0; 4]);
    let mut extras = RecvAncillaryBuffer::new(&mut room);
    rustix::io::retry_on_intr(|| {
        net::recvmsg(&lifeline, &mut [IoSliceMut::new(&mut number)], &mut extras, TO_RECEIVE)
    })?;
    let listener = extras.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    // The kernel drops a descriptor for which this process has no room.
    let error =
        Some(i32::from_ne_bytes(number)).filter(|&error| error != 0).unwrap_or(libc::EMFILE);
    listener.ok_or_else(|| io::Error::from_raw_os_error(error))
}
