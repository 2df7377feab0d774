//! Loads a code object into device memory.

use crate::memory::Memory;
use object::elf::RelocationType;
use object::{Object, ObjectSegment, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget};

const R_AMDGPU_ABS64: RelocationType = RelocationType(3);
const R_AMDGPU_RELATIVE64: RelocationType = RelocationType(13);

pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
}

#[derive(Default)]
pub struct Image {
    pub symbols: Vec<Symbol>,
}

/// The kernel descriptor of LLVM's AMDGPUUsage.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Descriptor {
    pub lds_bytes: u32,
    pub scratch_bytes: u32,
    pub argument_bytes: u32,
    reserved: u32,
    pub entry_offset: i64,
    more_reserved: [u32; 5],
    rsrc3: u32,
    rsrc1: u32,
    pub rsrc2: u32,
    pub properties: u16,
}

impl Descriptor {
    pub fn at(address: u64) -> Self {
        unsafe { *(address as *const Self) }
    }

    pub fn vector_registers(&self) -> usize {
        ((self.rsrc1 & 63) as usize + 1) * 8
    }

    pub fn scalar_registers(&self) -> usize {
        ((self.rsrc1 >> 6 & 15) as usize / 2 + 1) * 16
    }

    pub fn first_accumulator(&self) -> usize {
        ((self.rsrc3 & 63) as usize + 1) * 4
    }

    pub fn has_dynamic_stack(&self) -> bool {
        self.properties >> 11 & 1 != 0
    }
}

impl Image {
    pub fn load(bytes: &[u8], memory: &mut Memory) -> Option<Self> {
        let file = object::File::parse(bytes).ok()?;
        let base = memory.allocate(file.segments().map(|segment| segment.address() + segment.size()).max()?, 0)?;
        for segment in file.segments() {
            let data = segment.data().ok()?;
            unsafe { ((base + segment.address()) as *mut u8).copy_from(data.as_ptr(), data.len()) };
        }
        for (offset, relocation) in file.dynamic_relocations().into_iter().flatten() {
            let target = match (relocation.flags(), relocation.target()) {
                (RelocationFlags::Elf { r_type: R_AMDGPU_RELATIVE64 }, _) => base,
                (RelocationFlags::Elf { r_type: R_AMDGPU_ABS64 }, RelocationTarget::Symbol(index)) => {
                    let symbol = file.dynamic_symbol_table()?.symbol_by_index(index).ok()?;
                    if symbol.is_undefined() { 0 } else { base + symbol.address() }
                }
                _ => return None,
            };
            unsafe { ((base + offset) as *mut u64).write_unaligned(target.wrapping_add_signed(relocation.addend())) };
        }
        let defined = file.dynamic_symbols().chain(file.symbols()).filter(|symbol| symbol.section_index().is_some());
        let symbols = defined.filter_map(|symbol| {
            Some(Symbol { name: symbol.name().ok()?.into(), address: base + symbol.address(), size: symbol.size() })
        });
        Some(Self { symbols: symbols.collect() })
    }

    /// `ExecMode` in the kernel's `KernelEnvironmentTy`, which only an OpenMP kernel has.
    pub fn execution_mode(&self, kernel: &str) -> Option<u8> {
        let is_environment = |symbol: &&Symbol| symbol.name.strip_prefix(kernel) == Some("_kernel_environment");
        self.symbols.iter().find(is_environment).map(|symbol| unsafe { *((symbol.address + 2) as *const u8) })
    }

    pub fn symbol_at(&self, address: u64) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| (symbol.address..symbol.address + symbol.size).contains(&address))
    }
}
