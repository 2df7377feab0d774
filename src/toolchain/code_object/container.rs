//! The offload binaries that a host file embeds. The layout is that of llvm/Object/OffloadBinary.h.

use anyhow::{Context, Result, ensure};

pub const SECTION: &str = ".llvm.offloading";

const MAGIC_AND_VERSION: [u8; 8] = [0x10, 0xff, 0x10, 0xad, 1, 0, 0, 0];
const ALIGNMENT: usize = 8;
const HEADER_SIZE_FIELD: usize = 8;
const HEADER_ENTRY_FIELD: usize = 16;
const ENTRY_IMAGE_FIELD: usize = 24;
const ENTRY_IMAGE_SIZE_FIELD: usize = 32;

/// The device image of each binary in the section.
pub fn images(mut section: &[u8]) -> Result<Vec<&[u8]>> {
    let mut images = Vec::new();
    while !section.is_empty() {
        ensure!(section.starts_with(&MAGIC_AND_VERSION), "its device code is not packed as LLVM 22 packs it");
        let (image, rest) = split_first(section).context("its device code is cut short")?;
        images.push(image);
        section = rest;
    }
    Ok(images)
}

fn split_first(section: &[u8]) -> Option<(&[u8], &[u8])> {
    let field = |bytes: &[u8], at: usize| usize::try_from(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?)).ok();
    let binary = section.get(..field(section, HEADER_SIZE_FIELD)?)?;
    let entry = binary.get(field(binary, HEADER_ENTRY_FIELD)?..)?;
    let image = binary.get(field(entry, ENTRY_IMAGE_FIELD)?..)?.get(..field(entry, ENTRY_IMAGE_SIZE_FIELD)?)?;
    Some((image, section.get(binary.len().next_multiple_of(ALIGNMENT)..).unwrap_or_default()))
}
