//! The `lineage` binary. Each module uses only those listed before it.

mod assets;

mod languages;

mod demo;

mod outbound;

mod sign_in;

mod webhooks;

mod http;
mod mcp;
mod witnessing;

mod cli;

/// The system's allocator takes a sixth of a busy server's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
