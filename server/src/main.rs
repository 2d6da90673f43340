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

fn main() -> std::process::ExitCode {
    cli::run()
}
