//! Which program to start on which terminal, as the runner sends it to a supervisor.
//!
//! It is a list of C strings: the terminal if there is one, the folder, the file, whether it is to be traced, the
//! number of words, the words, and then the variables.

use std::ffi::{CStr, c_char};
use std::io::PipeWriter;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::{io, ptr};

use crate::harness::os::confinement::Confinement;
use crate::harness::support::error::Error;

const TRACED: &CStr = c"traced";

/// What to start, and on which terminal.
pub struct Startup<'a> {
    /// Only its words, folder and variables count. It inherits none.
    pub command: &'a Command,
    /// It is run under the command's first word as its name.
    pub file: Option<&'a Path>,
    pub outlet: Outlet<'a>,
    pub confinement: Option<&'a Confinement>,
    pub is_traced: bool,
}

/// Where the output goes.
#[derive(Clone, Copy)]
pub enum Outlet<'a> {
    Terminal(&'a CStr),
    /// A helper has no terminal and no input.
    Pipe(&'a PipeWriter),
}

/// Whose first process is started. A *helper* is a service, `setup` or the command of a `<run>`.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    Program,
    /// No other helper of the run has this name, and its random numbers follow from it.
    Helper(&'a str),
}

pub enum Failure {
    NotStarted(io::Error),
    NoClock(Error),
}

pub struct Launch<'a> {
    pub terminal: Option<&'a CStr>,
    pub folder: &'a CStr,
    pub file: &'a CStr,
    pub is_traced: bool,
    /// Each of these two lists ends in a null pointer, as `exec` wants.
    pub words: &'a [*const c_char],
    pub variables: &'a [*const c_char],
}

pub fn encode(program: &Startup) -> io::Result<Vec<u8>> {
    let &Startup { command, file, outlet, is_traced, .. } = program;
    let terminal = if let Outlet::Terminal(name) = outlet { name } else { c"" };
    let file = file.map_or(command.get_program(), Path::as_os_str);
    let mut bytes = terminal.to_bytes_with_nul().to_vec();
    let folder = command.get_current_dir().unwrap_or(".".as_ref());
    push(&mut bytes, &[folder.as_os_str().as_bytes()])?;
    push(&mut bytes, &[file.as_bytes()])?;
    push(&mut bytes, &[if is_traced { TRACED.to_bytes() } else { b"" }])?;
    push(&mut bytes, &[(1 + command.get_args().len()).to_string().as_bytes()])?;
    for word in [command.get_program()].into_iter().chain(command.get_args()) {
        push(&mut bytes, &[word.as_bytes()])?;
    }
    for (name, value) in command.get_envs().filter_map(|(name, value)| Some((name, value?))) {
        push(&mut bytes, &[name.as_bytes(), b"=", value.as_bytes()])?;
    }
    Ok(bytes)
}

fn push(bytes: &mut Vec<u8>, parts: &[&[u8]]) -> io::Result<()> {
    for part in parts {
        if part.contains(&0) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a NUL character was given"));
        }
        bytes.extend_from_slice(part);
    }
    bytes.push(0);
    Ok(())
}

/// Allocates nothing, if `pointers` has room for as many as there are bytes.
pub fn decode<'a>(bytes: &'a [u8], pointers: &'a mut Vec<*const c_char>) -> Option<Launch<'a>> {
    let strings = bytes.split_inclusive(|&byte| byte == 0);
    let mut strings = strings.filter_map(|string| CStr::from_bytes_with_nul(string).ok());
    let terminal = Some(strings.next()?).filter(|name| !name.is_empty());
    let folder = strings.next()?;
    let file = strings.next()?;
    let is_traced = strings.next()? == TRACED;
    let words: usize = strings.next()?.to_str().ok()?.parse().ok()?;
    pointers.clear();
    pointers.extend(strings.by_ref().take(words).map(CStr::as_ptr));
    pointers.push(ptr::null());
    pointers.extend(strings.map(CStr::as_ptr));
    pointers.push(ptr::null());
    let (words, variables) = pointers.split_at_checked(words + 1)?;
    Some(Launch { terminal, folder, file, is_traced, words, variables })
}
