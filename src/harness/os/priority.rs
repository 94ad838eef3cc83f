//! Lowers the priority of one thread, where the system allows that.

#[derive(Clone, Copy)]
pub struct Priority {
    #[cfg(target_os = "linux")]
    thread: rustix::process::Pid,
}

impl Priority {
    pub fn of_this_thread() -> Self {
        Self {
            #[cfg(target_os = "linux")]
            thread: rustix::thread::gettid(),
        }
    }

    /// A hung thread may spin for good, and must not starve other sessions into timeouts.
    pub fn lower(self) {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::setpriority_process(Some(self.thread), 19);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_the_lowered_thread_loses_its_priority() {
        let own = || rustix::process::getpriority_process(Some(rustix::thread::gettid())).unwrap();
        let before = own();
        let lowered = std::thread::spawn(move || {
            Priority::of_this_thread().lower();
            own()
        });
        assert_eq!((lowered.join().unwrap(), own()), (19, before));
    }
}
