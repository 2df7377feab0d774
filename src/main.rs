//! The `offlift` program: everything that knows about paths, processes and protocols.

mod cli;
mod lsp;
mod output;
mod project;
mod report;
mod toolchain;
mod tune;

fn main() -> std::process::ExitCode {
    cli::main()
}
