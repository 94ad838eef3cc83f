//! The names of the user and of the machine that the runner runs on.

/// A user may have several, or none.
pub fn user_names() -> Vec<String> {
    let names = ["USER", "LOGNAME"].into_iter().flat_map(std::env::var);
    #[cfg(unix)]
    let names = names.chain(super::process::user_name());
    names.collect()
}

/// Gives the machine's name without its domain.
pub fn host_name() -> Option<String> {
    #[cfg(unix)]
    return Some(rustix::system::uname().nodename().to_str().ok()?.split('.').next()?.to_owned());
    #[cfg(not(unix))]
    std::env::var("COMPUTERNAME").ok()
}
