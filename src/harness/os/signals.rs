//! The signals by which the user asks the runner to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};

use crate::harness::support::interrupt::RAISED;

/// What the first SIGINT, SIGTERM or SIGHUP does. A second one always ends the process.
#[derive(Clone, Copy, PartialEq)]
pub enum OnSignal {
    /// Raises the flag, so that the command can report what it has.
    WindUp,
    /// Puts the terminal back, removes the temporary folders and ends the process.
    End,
}

static HAS_COME: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static ENDS_AT_ONCE: AtomicBool = AtomicBool::new(false);

/// Never returns once a signal has come that is to end the process. A run that has removed its
/// folders would otherwise race that signal for the process's status.
pub fn give_way_to_an_ending_signal() {
    while ENDS_AT_ONCE.load(Ordering::SeqCst) && HAS_COME.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// Takes over the signals. Only the first call in a process counts.
pub fn catch(on_signal: OnSignal) {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        ENDS_AT_ONCE.store(on_signal == OnSignal::End, Ordering::SeqCst);
        // If this fails the signals keep their default, which also stops the run.
        let _ = install(on_signal);
    });
}

/// Lets a command that has been ending at any signal wind up from now on, as it has something to save.
#[cfg(feature = "cli")]
pub fn wind_up_from_now_on() {
    ENDS_AT_ONCE.store(false, Ordering::SeqCst);
}

#[cfg(unix)]
fn install(on_signal: OnSignal) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut wanted = vec![SIGINT, SIGTERM];
    // Under nohup the run is meant to outlive its terminal.
    if !super::process::ignores_signal(SIGHUP) {
        wanted.push(SIGHUP);
    }
    if on_signal == OnSignal::End && !super::process::ignores_signal(SIGQUIT) {
        wanted.push(SIGQUIT);
    }
    let mut signals = signal_hook::iterator::Signals::new([0; 0])?;
    let listener = signals.handle();
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        let is_final =
            |(earlier, _): &(usize, i32)| *earlier > 0 || ENDS_AT_ONCE.load(Ordering::SeqCst);
        if let Some((_, signal)) = signals.forever().enumerate().find(is_final) {
            super::raw_terminal::restore();
            let _no_new_folders = super::temp_folder::remove_all();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    for signal in wanted {
        listener.add_signal(signal)?;
        signal_hook::flag::register(signal, Arc::clone(&HAS_COME))?;
        signal_hook::flag::register(signal, Arc::clone(&RAISED))?;
    }
    Ok(())
}

/// There are no temporary folders here, so the default serves for `OnSignal::End`.
#[cfg(not(unix))]
fn install(on_signal: OnSignal) -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    if on_signal == OnSignal::WindUp {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&RAISED))?;
            signal_hook::flag::register(signal, Arc::clone(&RAISED))?;
        }
    }
    Ok(())
}
