//! Recognises the runtimes whose leads follow rules of their own.

use std::fs::File;

use elf::ElfStream;
use elf::endian::NativeEndian;

use crate::harness::os::linux::proc::{self, ThreadId};

/// Go moves its tasks from thread to thread, and its scheduler reads the clock as races have it. So
/// there the threads share one lead, which only `time.Now` adds to.
pub fn is_go(process: u32) -> bool {
    let has_its_section = || {
        let file = File::open(format!("/proc/{process}/exe")).ok()?;
        let mut sections = ElfStream::<NativeEndian, File>::open_stream(file).ok()?;
        sections.section_header_by_name(".go.buildinfo").ok()?.map(drop)
    };
    has_its_section().is_some()
}

/// Java seeds its random numbers with the clock, which the JVM reads in the program's own threads as
/// races have it. So it gets no leads.
pub fn is_java(id: ThreadId) -> bool {
    let maps = std::fs::read(format!("/proc/{}/maps", id.thread)).unwrap_or_default();
    ["/libjli.so", "/libjvm.so"]
        .iter()
        .any(|name| memchr::memmem::find(&maps, name.as_bytes()).is_some())
}

/// .NET is known by this thread, which is among its first.
pub fn is_finalizer_of_dotnet(id: ThreadId) -> bool {
    !id.is_main() && proc::read(id, "comm").is_some_and(|name| name == ".NET Finalizer\n")
}
