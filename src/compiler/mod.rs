//! What is known about the compiler that will read the output.

mod defect;

pub use defect::Defect;

/// The release against which every rule is tested. It has every defect, though one only on some GPUs.
pub const TESTED_FLANG: u32 = 22;

/// The default is that release with optimisation, for any GPU.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Compiler {
    /// The defects that it is known not to have.
    lacks: Vec<Defect>,
    /// It runs at `-O0`, where a rewrite for speed gains nothing, and may rely on a link that does not optimise.
    pub is_unoptimised: bool,
}

impl Compiler {
    /// For the GPUs that `--offload-arch` names.
    pub fn new(gpus: &[&str], is_unoptimised: bool) -> Self {
        // Where scratch is reached through a buffer, LLVM scales a run-time allocation's address in only some uses.
        let has_flat_scratch = |gpu: &&str| ["gfx94", "gfx95", "gfx11", "gfx12"].iter().any(|new| gpu.starts_with(new));
        let compiler = Self { lacks: Vec::new(), is_unoptimised };
        if !gpus.is_empty() && gpus.iter().all(has_flat_scratch) {
            compiler.without(Defect::DynamicStack)
        } else {
            compiler
        }
    }

    pub fn without(mut self, defect: Defect) -> Self {
        self.lacks.push(defect);
        self
    }

    pub fn has(&self, defect: Defect) -> bool {
        !self.lacks.contains(&defect)
    }
}
