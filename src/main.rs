//! The `offlift` program: everything that knows about paths, processes and protocols.

mod cli;
mod lsp;
mod output;
mod project;
mod toolchain;

fn main() -> std::process::ExitCode {
    cli::main()
}
