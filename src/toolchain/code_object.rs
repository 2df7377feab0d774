//! What the AMDGPU code objects in a linked program say about their kernels.

mod calls;
mod container;
mod name;
mod occupancy;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use object::elf::{ELFMAG, EM_AMDGPU, NoteType};
use object::read::elf::{ElfFile64, ElfSymbol64, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use serde::{Deserialize, Serialize};

pub use name::KernelName;

use crate::project::files;

type Elf<'a> = ElfFile64<'a, LittleEndian>;
type Symbol<'a> = ElfSymbol64<'a, 'a, LittleEndian>;

/// The GPUs whose register file and instruction encoding this module knows.
const ARCHS: [&str; 2] = ["gfx90a", "gfx942"];
const NT_AMDGPU_METADATA: NoteType = NoteType(32);
/// Where `KernelEnvironmentTy`, of offload/include/Shared/Environment.h, holds the execution mode.
const MODE_OFFSET: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct Kernel {
    #[serde(skip)]
    pub arch: &'static str,
    #[serde(skip)]
    pub name: KernelName,
    pub symbol: String,
    /// Where its own code lies in the code object.
    pub address: u64,
    pub bytes: u64,
    pub vgprs: u32,
    pub agprs: u32,
    pub sgprs: u32,
    /// Bytes a thread.
    pub scratch: u32,
    pub dynamic_stack: bool,
    /// VGPRs that the kernel's own body spills. The metadata leaves out those of its callees.
    pub spills: u32,
    /// Bytes a team.
    pub lds: u32,
    /// Wavefronts on one SIMD.
    pub occupancy: u32,
    pub mode: Mode,
    /// The functions that stayed out of line, however deep.
    pub calls: Vec<calls::Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Bare,
    /// One thread a team runs the kernel, and wakes the others for each parallel region.
    Generic,
    Spmd,
    /// Written as generic, and turned into SPMD by OpenMPOpt.
    GenericSpmd,
    NoLoop,
}

/// The note that LLVM's AMDGPUUsage describes under "Code Object V5 Metadata".
#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.target", default)]
    target: String,
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelMetadata>,
}

#[derive(Deserialize)]
struct KernelMetadata {
    #[serde(rename = ".name")]
    name: String,
    /// Includes the AGPRs, which share the register file.
    #[serde(rename = ".vgpr_count")]
    vector_registers: u32,
    #[serde(rename = ".agpr_count", default)]
    agprs: u32,
    #[serde(rename = ".sgpr_count")]
    sgprs: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    dynamic_stack: bool,
    #[serde(rename = ".vgpr_spill_count", default)]
    spills: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    lds: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    team_size: u32,
}

/// The gfx90a and gfx942 OpenMP kernels of a program, a shared library or a bare code object.
pub fn read(path: &Path) -> Result<Vec<Kernel>> {
    parse(&files::read(path)?).with_context(|| format!("cannot read the kernels of {}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Vec<Kernel>> {
    let file = Elf::parse(bytes).context("it is not a 64-bit ELF file")?;
    let images = match file.section_by_name(container::SECTION) {
        Some(section) => container::images(section.data()?)?,
        None if is_amdgpu(&file) => vec![bytes],
        None => bail!("it has no device code; link it with -fopenmp --offload-arch=gfx90a"),
    };
    let mut kernels = Vec::new();
    for image in images {
        ensure!(image.starts_with(&ELFMAG), "its device code is not linked yet");
        let image = Elf::parse(image)?;
        if is_amdgpu(&image) {
            kernels.extend(kernels_of(&image)?);
        }
    }
    ensure!(!kernels.is_empty(), "it has no OpenMP kernel for {}", ARCHS.join(" or "));
    Ok(kernels)
}

fn is_amdgpu(file: &Elf) -> bool {
    file.elf_header().e_machine(LittleEndian) == EM_AMDGPU
}

fn kernels_of(image: &Elf) -> Result<Vec<Kernel>> {
    let metadata = metadata(image)?;
    // A target reads amdgcn-amd-amdhsa--gfx90a:xnack-.
    let Some(arch) = ARCHS.into_iter().find(|&arch| metadata.target.split(['-', ':']).any(|part| part == arch)) else {
        return Ok(Vec::new());
    };
    let all_symbols = image.dynamic_symbols().chain(image.symbols());
    let symbols: HashMap<_, _> = all_symbols.filter_map(|symbol| Some((symbol.name().ok()?, symbol))).collect();
    let graph = calls::Graph::new(image)?;
    let mut kernels = Vec::new();
    for found in metadata.kernels {
        // Constructors of global objects are kernels too.
        let Some(name) = KernelName::parse(&found.name) else { continue };
        let symbol = |suffix: &str| {
            let wanted = format!("{}{suffix}", found.name);
            symbols.get(wanted.as_str()).with_context(|| format!("the symbol {wanted} is missing"))
        };
        let environment = contents(image, symbol("_kernel_environment")?)?;
        let code = symbol("")?;
        kernels.push(Kernel {
            arch,
            name,
            address: code.address(),
            bytes: code.size(),
            vgprs: found.vector_registers.saturating_sub(found.agprs),
            agprs: found.agprs,
            sgprs: found.sgprs,
            scratch: found.scratch,
            dynamic_stack: found.dynamic_stack,
            spills: found.spills,
            lds: found.lds,
            occupancy: occupancy::waves(&found),
            mode: Mode::decode(environment.get(MODE_OFFSET).copied())?,
            calls: graph.reachable_from(code.address()),
            symbol: found.name,
        });
    }
    Ok(kernels)
}

fn metadata(image: &Elf) -> Result<Metadata> {
    for segment in image.elf_program_headers() {
        for note in segment.notes(LittleEndian, image.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                return rmp_serde::from_slice(note.desc()).context("a code object's metadata is damaged");
            }
        }
    }
    bail!("a code object has no metadata")
}

fn contents<'a>(image: &Elf<'a>, symbol: &Symbol) -> Result<&'a [u8]> {
    let section = image.section_by_index(symbol.section_index().context("a symbol has no section")?)?;
    section.data_range(symbol.address(), symbol.size())?.context("a symbol lies outside its section")
}

impl Mode {
    /// The values are those of llvm/Frontend/OpenMP/OMPDeviceConstants.h.
    fn decode(flags: Option<u8>) -> Result<Self> {
        Ok(match flags {
            Some(0) => Self::Bare,
            Some(1) => Self::Generic,
            Some(2) => Self::Spmd,
            Some(3) => Self::GenericSpmd,
            Some(6) => Self::NoLoop,
            _ => bail!("a kernel has an unknown execution mode"),
        })
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
