//! What is known about the compiler that will read the output.

/// The default is flang 22 with optimisation, for any GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compiler {
    /// An array of run-time size can live on a thread's stack.
    pub has_dynamic_stack: bool,
    /// It runs at `-O0`, where a rewrite for speed gains nothing, and may rely on a link that does not optimise.
    pub is_unoptimised: bool,
}

impl Compiler {
    /// flang 22, for the GPUs that `--offload-arch` names.
    pub fn new(gpus: &[&str], is_unoptimised: bool) -> Self {
        // Where scratch is reached through a buffer, LLVM scales a run-time allocation's address in only some uses.
        let has_flat_scratch = |gpu: &&str| ["gfx94", "gfx95", "gfx11", "gfx12"].iter().any(|new| gpu.starts_with(new));
        Self { has_dynamic_stack: !gpus.is_empty() && gpus.iter().all(has_flat_scratch), is_unoptimised }
    }
}
