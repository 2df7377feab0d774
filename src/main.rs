//! The `offlift` program: everything that knows about paths, processes and protocols.

mod cli;
mod lsp;
mod output;
mod project;
mod report;
mod toolchain;
mod tune;

/// It also replaces `malloc` for tree-sitter. A rewrite spends a fifth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
