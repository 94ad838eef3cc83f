//! Points the functions of a new process's vDSO at stand-ins, which read the dial.
//!
//! A stop for each reading would be too dear: Node reads the clock 19,000 times as it starts.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

use elf::ElfBytes;
use elf::endian::NativeEndian;

use crate::harness::os::linux::processor::VDSO_FUNCTIONS;
use crate::harness::os::linux::tracing::{STUBS_SIZE, vdso_stubs};

const SMALLEST_PAGE: usize = 4096;
const HEADER_SIZE: usize = 64;
/// Where an entry of the table of symbols has its address.
const VALUE_AT: usize = 8;

/// The whole image, which is the same in every process. The dial's address goes at its end.
static PATCHED: OnceLock<Vec<u8>> = OnceLock::new();

/// `memory` is the process's, and its vDSO is at `address`.
pub fn patch(memory: &File, address: u64, dial: u64) -> Option<()> {
    let patched = match PATCHED.get() {
        Some(patched) => patched,
        None => {
            let patched = with_stubs(read_image(memory, address)?)?;
            PATCHED.get_or_init(|| patched)
        }
    };
    memory.write_all_at(&[patched, &dial.to_ne_bytes()[..]].concat(), address).ok()
}

/// It ends with the headers of its sections, which a running program has no use for.
fn read_image(memory: &File, address: u64) -> Option<Vec<u8>> {
    let mut start = [0; HEADER_SIZE];
    memory.read_exact_at(&mut start, address).ok()?;
    let (identity, rest) = start.split_at(elf::abi::EI_NIDENT);
    let identity = elf::file::parse_ident::<NativeEndian>(identity).ok()?;
    let header = elf::file::FileHeader::parse_tail(identity, rest).ok()?;
    let size = header.e_shoff as usize + usize::from(header.e_shnum * header.e_shentsize);
    let mut image = vec![0; size];
    memory.read_exact_at(&mut image, address).ok()?;
    Some(image)
}

fn with_stubs(image: Vec<u8>) -> Option<Vec<u8>> {
    let file = ElfBytes::<NativeEndian>::minimal_parse(&image).ok()?;
    let table = file.section_header_by_name(".dynsym").ok()??;
    let (symbols, names) = file.dynamic_symbol_table().ok()??;
    // If the last page has too little room, they cover some of the headers.
    let stubs_at = image.len().next_multiple_of(SMALLEST_PAGE) - STUBS_SIZE;
    let mut patched = image.clone();
    patched.resize(stubs_at, 0);
    patched.extend(&vdso_stubs()[..STUBS_SIZE - 8]);
    for (index, symbol) in symbols.iter().enumerate() {
        let name = names.get(symbol.st_name as usize).ok()?;
        let name = name.trim_start_matches("__vdso_").trim_start_matches("__kernel_");
        let entry = &mut patched[table.sh_offset as usize + index * table.sh_entsize as usize..];
        if let Some((_, place)) = VDSO_FUNCTIONS.iter().find(|(known, _)| *known == name) {
            entry[VALUE_AT..][..8].copy_from_slice(&(stubs_at as u64 + place).to_ne_bytes());
        } else if name == "getrandom" {
            // Under another name it is not found, and the program makes the real call.
            entry[..4].copy_from_slice(&(symbol.st_name + 1).to_ne_bytes());
        }
    }
    Some(patched)
}
