//! The command line: a thin layer over the library.

mod batch;
mod cc;
mod check;
mod compare;
mod completions;
mod costs;
mod discover;
mod examples;
mod explain;
mod export;
mod growth;
mod inputs;
mod missed;
mod only;
mod opt;
mod output;
mod parallel;
mod records;
mod rewrite;
mod rule_set;
mod rules;
mod runs;
mod settings;
mod survey;
mod table;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// An equality-saturation optimiser and instruction selector for AMD GCN.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Opt(opt::Opt),
    Check(check::Check),
    Rewrite(rewrite::RewriteCommand),
    Cc(cc::Cc),
    Compare(compare::Compare),
    Missed(missed::Missed),
    Costs(costs::Costs),
    Explain(explain::Explain),
    Explore(explain::Explore),
    Export(export::Export),
    #[command(subcommand)]
    Rules(rules::RulesCommand),
    Completions(completions::Completions),
}

/// How a command ended. Wrong usage, status 2, is left to clap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done,
    /// Something was refused, and has been reported.
    Refused,
}

fn parse() -> Cli {
    let mut matches = examples::added_to(Cli::command()).get_matches();
    Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit())
}

pub fn run() -> ExitCode {
    let outcome = match parse().command {
        Command::Opt(opt) => opt.run(),
        Command::Check(check) => check.run(),
        Command::Rewrite(rewrite) => rewrite.run(),
        // Its status is the compiler's.
        Command::Cc(cc) => match cc.run() {
            Ok(status) => return status,
            Err(error) => Err(error),
        },
        Command::Compare(compare) => compare.run(),
        Command::Missed(missed) => missed.run(),
        Command::Costs(costs) => costs.run(),
        Command::Export(export) => export.run(),
        Command::Explain(explain) => explain.run(),
        Command::Explore(explore) => explore.run(),
        Command::Rules(command) => command.run(),
        Command::Completions(completions) => completions.run(),
    };
    match outcome {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Refused) => ExitCode::FAILURE,
        // The reader has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            report(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// Writes a line to standard error in one piece. Unlike `eprintln!`, it does not panic if that is closed.
///
/// Messages quote paths, inputs and other programs' complaints, none of which may steer the terminal.
fn report(message: impl std::fmt::Display) {
    let is_safe = |character: char| !character.is_control() || matches!(character, '\n' | '\t');
    let text = format!("{message}\n").replace("\r\n", "\n");
    let shown: String = text.chars().map(|it| if is_safe(it) { it } else { char::REPLACEMENT_CHARACTER }).collect();
    let _ = io::stderr().write_all(shown.as_bytes());
}
