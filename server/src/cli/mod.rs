//! The verbs.

mod backtest;
mod brand;
mod client;
mod clock;
mod convert;
mod decisions;
mod domain;
mod domain_add;
mod erase;
mod exec;
mod export;
mod follow;
mod hold;
mod import;
mod init;
mod key;
mod language;
mod mcp;
mod mirror;
mod outcomes;
mod output;
mod person;
mod place;
mod reads;
mod serve;
mod sign_in;
#[cfg(unix)]
mod signals;
mod threads;
mod token;
mod trial;
mod upkeep;
mod user;
mod v1;
mod verify;
mod webhook;
mod why;
mod witness;

use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use lineage_ledger::discard_scratch;
use lineage_ledger::error::{Result, bad_request};

/// A signed log of automated decisions that the reader's own browser checks.
#[derive(Parser)]
#[command(name = "lineage", version)]
struct Cli {
    #[command(flatten)]
    remote: place::Remote,
    /// A folder of language files, which add languages or reword those that ship
    #[arg(long, global = true, env = "LINEAGE_LANGUAGES", value_name = "DIR")]
    languages: Option<std::path::PathBuf>,
    /// A font file, or a folder of them, for what PDFs cannot print in ours; repeatable
    #[arg(long = "font", global = true, env = "LINEAGE_FONT", value_name = "PATH")]
    fonts: Vec<std::path::PathBuf>,
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Serve three example domains, which anyone can read without a token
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
    /// List those who have signed in, or erase a name
    #[command(subcommand)]
    User(user::Verb),
    /// List who looked at whose records, or check that log
    #[command(subcommand)]
    Reads(reads::Verb),
    /// Add, list, change or remove webhooks
    #[command(subcommand)]
    Webhook(webhook::Verb),
    /// Put the operator's name, logo, colour and contact on pages and documents
    #[command(subcommand)]
    Brand(brand::Verb),
    /// Mend a log whose time has run ahead
    #[command(subcommand)]
    Clock(clock::Verb),
    /// Print or check language files
    #[command(subcommand)]
    Language(language::Verb),
    /// Print the log's verifier key, or change it
    Key(Box<key::Args>),
    #[command(flatten)]
    Upkeep(upkeep::Verb),
    /// Take decisions from a file
    #[command(subcommand)]
    Import(import::Verb),
    /// Stand between an agent and an MCP server, to record its tool calls or to decide them
    Mcp(Box<mcp::Args>),
    /// Propose an intent, or with --dry-run see how it would be decided
    Exec(exec::Args),
    /// Print a domain's state
    State(decisions::State),
    /// Print a row's lineage, one decision, or a domain's decisions
    Decisions(Box<decisions::Decisions>),
    /// Count a domain's decisions: by outcome, reason, request, model, rules and protected group
    Outcomes(outcomes::Args),
    /// Find a person, list what concerns them, give them their copy, or erase them in every domain
    #[command(subcommand)]
    Person(person::Verb),
    /// Destroy the personal values of a user, a row or a decision. Every proof still holds
    Erase(erase::Erase),
    /// Place, list or release legal holds, which make an erasure wait
    #[command(subcommand)]
    Hold(hold::Verb),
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
    /// Cosign other people's logs, so that none of them can show two histories
    Witness(witness::Args),
    #[command(flatten)]
    V1(v1::Verb),
}

impl Cli {
    /// To pass over one of these flags would be to work on another log than the one named, or with other rights.
    fn check(&self, is_token_typed: bool) -> Result<()> {
        use Verb::*;
        let Self { remote, verb, .. } = self;
        let problem = match verb {
            Language(_) if remote.addr.is_some() => "this verb works on files; leave out --addr",
            Demo(_) | Serve(_) | Mirror(_) | Witness(_) if remote.addr.is_some() => {
                "this verb serves on --listen; leave out --addr"
            }
            Verify(args) if remote.addr.as_ref().is_some_and(|addr| *addr != args.target) => {
                "this verb checks the place named after it; leave out --addr"
            }
            Demo(_) | Serve(_) | Mirror(_) | Mcp(_) | Export(_) | Witness(_) if remote.json => {
                "this verb prints no JSON; leave out --json"
            }
            Domain(domain::Verb::Add(_)) if remote.addr.is_some() => return Ok(()),
            Mirror(_) | Verify(_) | Why(_) | V1(_) => return Ok(()),
            Demo(_) | Serve(_) | Init(_) | Domain(_) | Token(_) | Clock(_) | Key(_) | Upkeep(_) | Import(_)
            | Export(_) | User(_) | Webhook(_) | Brand(_)
                if remote.addr.is_some() || is_token_typed =>
            {
                "this verb works on --data, even while a server runs; leave out --addr and --token"
            }
            _ if is_token_typed && remote.addr.is_none() => "--token needs --addr; on --data this verb has every right",
            _ => return Ok(()),
        };
        Err(bad_request(problem))
    }
}

fn dispatch(Cli { remote, languages, fonts, verb }: Cli) -> Result<()> {
    lineage_documents::use_fonts(&fonts).map_err(bad_request)?;
    if let Some(folder) = languages.filter(|_| !matches!(verb, Verb::Language(_))) {
        language::install(&folder)?;
    }
    // A verb that serves answers signals itself.
    #[cfg(unix)]
    if !matches!(verb, Verb::Demo(_) | Verb::Serve(_) | Verb::Mirror(_) | Verb::Mcp(_) | Verb::Witness(_)) {
        signals::clean_up_when_stopped()?;
    }
    match verb {
        Verb::Demo(args) => args.run(),
        Verb::Serve(args) => args.run(),
        Verb::Init(args) => args.run(&remote),
        Verb::Domain(verb) => verb.run(&remote),
        Verb::Language(verb) => verb.run(&remote),
        Verb::Brand(verb) => verb.run(&remote),
        Verb::Clock(verb) => verb.run(&remote),
        Verb::Token(verb) => verb.run(&remote),
        Verb::User(verb) => verb.run(&remote),
        Verb::Reads(verb) => verb.run(&remote),
        Verb::Webhook(verb) => verb.run(&remote),
        Verb::Key(args) => args.run(&remote),
        Verb::Upkeep(verb) => verb.run(&remote),
        Verb::Import(verb) => verb.run(&remote),
        Verb::Mcp(args) => args.run(&remote),
        Verb::Exec(args) => args.run(&remote),
        Verb::State(args) => args.run(&remote),
        Verb::Decisions(args) => args.run(&remote),
        Verb::Outcomes(args) => args.run(&remote),
        Verb::Person(verb) => verb.run(&remote),
        Verb::Erase(args) => args.run(&remote),
        Verb::Hold(verb) => verb.run(&remote),
        Verb::Why(args) => args.run(&remote),
        Verb::Confirm(args) => args.run(&remote),
        Verb::Mirror(args) => args.run(&remote),
        Verb::V1(verb) => verb.run(&remote),
        Verb::Backtest(args) => args.run(&remote),
        Verb::Export(args) => args.run(),
        Verb::Verify(args) => args.run(&remote),
        Verb::Witness(args) => args.run(),
    }
}

pub fn run() -> ExitCode {
    let parsed = Cli::command().try_get_matches().and_then(|matches| {
        Ok((Cli::from_arg_matches(&matches)?, matches.value_source("token") == Some(ValueSource::CommandLine)))
    });
    let result = match parsed {
        Ok((cli, is_token_typed)) => cli.check(is_token_typed).and_then(|()| dispatch(cli)),
        // Clap's own code for a usage error is 2, which here means a failed start-up.
        Err(error) => return ExitCode::from(u8::from(error.print().is_err() || error.use_stderr())),
    };
    discard_scratch(|| ());
    result.map_or_else(
        |error| {
            output::warn(format!("lineage: {error}"));
            ExitCode::from(error.class.exit_code())
        },
        |()| ExitCode::SUCCESS,
    )
}
