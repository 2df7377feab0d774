//! What a kernel costs on an AMD GPU.

/// A figure is `None` where the back end leaves it symbolic, as it does for recursion and indirect calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resources {
    /// The mangled procedure and the line, such as `_QMk_flux8Pkernel_l18`.
    pub kernel: String,
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    /// Bytes a thread.
    pub scratch: Option<u32>,
    /// True unless it is known that the kernel needs none.
    pub dynamic_stack: bool,
    pub occupancy: Option<u32>,
    pub spills: Option<u32>,
}

impl Resources {
    /// Reads a line that `ompbuild amd` prints.
    pub(super) fn parse(line: &str) -> Self {
        let field = |key: &str| line.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let number = |key: &str| field(key)?.parse().ok();
        Self {
            kernel: line.split(' ').next().unwrap_or_default().to_owned(),
            vgprs: number("vgpr"),
            agprs: number("agpr"),
            scratch: number("scratch"),
            dynamic_stack: field("dynamic_stack") != Some("False"),
            occupancy: number("occupancy"),
            spills: number("spills"),
        }
    }

    /// Whether the kernel has no scratch, no dynamic stack and no spills.
    pub fn fits_in_registers(&self) -> bool {
        self.scratch == Some(0) && self.spills == Some(0) && !self.dynamic_stack
    }
}
