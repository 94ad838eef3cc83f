//! The calls about this process that have no safe wrapper: its signals, its user, its children and
//! its exit.
#![allow(unsafe_code)]

pub fn ignores_signal(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Looks the user's name up in the system's list of users.
pub fn user_name() -> Option<String> {
    let mut strings = [0; 4096];
    let mut found = std::ptr::null_mut();
    // SAFETY: all zeros are a valid `passwd`. If one is found, its name is a C string in `strings`.
    unsafe {
        let mut user: libc::passwd = std::mem::zeroed();
        libc::getpwuid_r(
            libc::geteuid(),
            &mut user,
            strings.as_mut_ptr(),
            strings.len(),
            &mut found,
        );
        (!found.is_null()).then(|| std::ffi::CStr::from_ptr(user.pw_name).to_string_lossy().into())
    }
}

/// Gives a child a session of its own, and none of the descriptors that this process has inherited.
/// A caller that waits for one of its pipes to close would otherwise wait for the child too.
pub fn detach(command: &mut std::process::Command) {
    const MOST_INHERITED: libc::c_int = 1024;
    let detach = || {
        for descriptor in libc::STDERR_FILENO + 1..MOST_INHERITED {
            // SAFETY: it takes plain numbers, and closes nothing before the exec.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        Ok(rustix::process::setsid().map(drop)?)
    };
    // SAFETY: the closure makes only system calls.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, detach) };
}

/// Has `handler` called when the process exits, however it was asked to.
pub fn call_at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler is a safe function that lives for ever, and `extern "C"` cannot unwind.
    unsafe { libc::atexit(handler) };
}

/// Writes to stderr without its lock, which another thread may hold for good while the process exits.
pub fn say_while_exiting(text: &str) {
    let _ = rustix::io::write(std::io::stderr(), text.as_bytes());
}
