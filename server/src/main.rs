//! The `lineage` binary. Each module uses only those listed before it.

mod error;

mod store;

mod ledger;

mod auth;

mod read;

mod assets;

mod export;

mod intake;

mod demo;

mod http;

mod cli;

fn main() -> std::process::ExitCode {
    cli::run()
}
