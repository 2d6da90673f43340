//! The `lineage` binary. Each module uses only those listed before it.

mod error;

mod store;

mod ledger;

mod auth;

mod read;

mod export;

mod intake;

mod demo;

mod assets;

mod http;

mod cli;

fn main() -> std::process::ExitCode {
    cli::run()
}
