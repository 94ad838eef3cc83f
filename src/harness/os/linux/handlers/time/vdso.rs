//! Points the functions of a new process's vDSO at stand-ins, which read the dial.
//!
//! A stop for each reading would be too dear: Node reads the clock 19,000 times as it starts.

use std::sync::OnceLock;

use elf::ElfBytes;
use elf::endian::NativeEndian;

use crate::harness::os::linux::processor::VDSO_FUNCTIONS;
use crate::harness::os::linux::tracing::{STUBS_SIZE, Tracee, vdso_stubs};

const SMALLEST_PAGE: usize = 4096;
const HEADER_SIZE: usize = 64;
/// Where an entry of the table of symbols has its address.
const VALUE_AT: usize = 8;

/// The image is the same in every process. So is its patch, which is words with their offsets.
static PATCH: OnceLock<Vec<(u64, u64)>> = OnceLock::new();

/// The vDSO of the process is at `address`.
pub fn patch(process: Tracee, address: u64, dial: u64) -> Option<()> {
    let words = match PATCH.get() {
        Some(words) => words,
        None => {
            let words = patch_for(read_image(process, address)?)?;
            PATCH.get_or_init(|| words)
        }
    };
    let (&(place_of_dial, _), others) = words.split_last()?;
    others.iter().try_for_each(|(offset, word)| process.force_word(address + offset, *word))?;
    process.force_word(address + place_of_dial, dial)
}

/// Reads whole pages. The image ends with the headers of its sections, which a running program has no
/// use for.
fn read_image(process: Tracee, address: u64) -> Option<Vec<u8>> {
    let mut start = [0; HEADER_SIZE];
    process.read(address, &mut start);
    let (identity, rest) = start.split_at(elf::abi::EI_NIDENT);
    let identity = elf::file::parse_ident::<NativeEndian>(identity).ok()?;
    let header = elf::file::FileHeader::parse_tail(identity, rest).ok()?;
    let size = header.e_shoff as usize + usize::from(header.e_shnum * header.e_shentsize);
    let mut image = vec![0; size.next_multiple_of(SMALLEST_PAGE)];
    (process.read(address, &mut image) == image.len()).then_some(image)
}

/// Lists the words that change, and last the one for the address of the dial.
fn patch_for(image: Vec<u8>) -> Option<Vec<(u64, u64)>> {
    let patched = with_stubs(&image)?;
    let words = |bytes: &[u8]| -> Vec<u64> {
        bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect()
    };
    let pairs = (0..).step_by(8).zip(words(&image).into_iter().zip(words(&patched)));
    let changed = pairs.filter(|(_, (old, new))| old != new).map(|(at, (_, new))| (at, new));
    Some(changed.chain([(patched.len() as u64, 0)]).collect())
}

fn with_stubs(image: &[u8]) -> Option<Vec<u8>> {
    let file = ElfBytes::<NativeEndian>::minimal_parse(image).ok()?;
    let table = file.section_header_by_name(".dynsym").ok()??;
    let (symbols, names) = file.dynamic_symbol_table().ok()??;
    // If the last page has too little room, they cover some of the headers.
    let stubs_at = image.len() - STUBS_SIZE;
    let mut patched = [&image[..stubs_at], &vdso_stubs()[..STUBS_SIZE - 8]].concat();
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
