//! The verbs.

mod backtest;
mod client;
mod decisions;
mod domain;
mod erase;
mod export;
mod import;
mod init;
mod mcp;
mod mirror;
mod output;
mod place;
mod serve;
mod token;
mod upkeep;
mod v1;
mod verify;
mod why;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use output::say;
use place::Data;

use crate::error::{Result, bad_request};

/// A signed log of automated decisions that the reader's own browser checks.
#[derive(Parser)]
#[command(name = "lineage", version)]
struct Cli {
    #[command(flatten)]
    remote: place::Remote,
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Serve two example domains, which anyone can read without a token
    Demo(serve::Demo),
    /// Serve a log and the app
    Serve(serve::Serve),
    /// Add a domain for an app that only records, and print its tokens
    Init(init::Args),
    /// Write, check or log a domain file
    #[command(subcommand)]
    Domain(domain::Verb),
    /// Issue, list or revoke tokens
    #[command(subcommand)]
    Token(token::Verb),
    /// Print the log's verifier key
    Key(Data),
    #[command(flatten)]
    Upkeep(upkeep::Verb),
    /// Take decisions from a file
    #[command(subcommand)]
    Import(import::Verb),
    /// Start an MCP server behind a proxy that records its tool calls
    Mcp(Box<mcp::Args>),
    /// Print a domain's state
    State(decisions::State),
    /// Print a row's lineage, one decision, or a domain's decisions
    Decisions(Box<decisions::Decisions>),
    /// Destroy the personal values of a user, a row or a decision. Every proof still holds
    Erase(erase::Erase),
    /// Decide history again under an edited domain file, and report what flips. Nothing is written
    Backtest(backtest::Args),
    /// Check a log as the browser does: its tree, and every record that the reader may see
    Verify(verify::Args),
    /// Write the app and the log as static files, for any web host
    Export(export::Args),
    /// Walk from a result, an entry or a name to all that stands behind it, and check each step
    Why(Box<why::Why>),
    /// Log a check that was made outside the log
    Confirm(why::Confirm),
    /// Follow a World daemon into a store of its own, and serve it
    Mirror(mirror::Follow),
    #[command(flatten)]
    V1(v1::Verb),
}

fn dispatch(Cli { remote, verb }: Cli) -> Result<()> {
    match verb {
        // To pass over `--addr` would be to answer for another log than the one named.
        Verb::Init(_)
        | Verb::Domain(_)
        | Verb::Token(_)
        | Verb::Key(_)
        | Verb::Upkeep(_)
        | Verb::Import(_)
        | Verb::Export(_)
            if remote.addr.is_some() =>
        {
            Err(bad_request("this verb works on --data, even while a server runs; leave out --addr"))
        }
        Verb::Demo(args) => args.run(),
        Verb::Serve(args) => args.run(),
        Verb::Init(args) => args.run(&remote),
        Verb::Domain(verb) => verb.run(&remote),
        Verb::Token(verb) => verb.run(&remote),
        Verb::Key(data) => say(data.open()?.verifier_key()),
        Verb::Upkeep(verb) => verb.run(),
        Verb::Import(verb) => verb.run(&remote),
        Verb::Mcp(args) => args.run(&remote),
        Verb::State(args) => args.run(&remote),
        Verb::Decisions(args) => args.run(&remote),
        Verb::Erase(args) => args.run(&remote),
        Verb::Why(args) => args.run(&remote),
        Verb::Confirm(args) => args.run(&remote),
        Verb::Mirror(args) => args.run(&remote),
        Verb::V1(verb) => verb.run(&remote),
        Verb::Backtest(args) => args.run(&remote),
        Verb::Export(args) => args.run(),
        Verb::Verify(args) => args.run(&remote),
    }
}

pub fn run() -> ExitCode {
    let result = match Cli::try_parse() {
        Ok(cli) => dispatch(cli),
        // Clap's own code for a usage error is 2, which here means a failed start-up.
        Err(error) => return ExitCode::from(u8::from(error.print().is_err() || error.use_stderr())),
    };
    result.map_or_else(
        |error| {
            output::warn(format!("lineage: {error}"));
            ExitCode::from(error.class.exit_code())
        },
        |()| ExitCode::SUCCESS,
    )
}
