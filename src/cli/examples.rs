//! The examples at the end of each command's help.

use clap::Command;

/// A command's help shows those that have its words.
const EXAMPLES: &[&str] = &[
    "gcnsat opt -e '(fadd (fadd a a) b)' --denormals flush",
    "gcnsat opt kernel.ll --only 'blur.*' --emit inline-asm -o blur.h",
    "gcnsat opt kernel.ll --prove",
    "gcnsat check math.ll math.s --mcpu gfx1100",
    "gcnsat check math.ll --llc llc-22 --reduce",
    "gcnsat check combine.ll --prove",
    "gcnsat rewrite kernel.s -o faster.s",
    "gcnsat rewrite kernel.s -o faster.s --diff --prove",
    "gcnsat cc clang++ -x hip --offload-arch=gfx942 -O3 -c kernel.hip",
    "gcnsat compare kernel.ll --llc llc-22",
    "gcnsat compare dags/ --mcpu fiji,gfx900 -o report.html",
    "gcnsat missed kernels/ --llc llc-22 --top 10 -o tests/",
    "gcnsat missed kernel.ll --llc llc-22 --mcpu gfx1100 --report missed.html",
    "gcnsat costs --mcpu gfx1030",
    "gcnsat export -e '(add (shl a 2) b)' -o graph.json",
    "gcnsat explain -e '(mul a (lshr b 8))' --why-not mul-u24",
    "gcnsat explain -e '(mul a 5)' --to '(add (shl a 2) a)'",
    "gcnsat explore kernel.ll --only blur -o blur.html",
    "gcnsat rules list --only 'byte-*'",
    "gcnsat rules stats dags/ --format csv",
    "gcnsat rules growth dags/ -o growth.svg",
    "gcnsat rules ablate dags/ --rule 'fneg*'",
    "gcnsat rules interactions dags/ --format dot -o rules.dot",
    "gcnsat rules discover dags/ --llc llc-22 -o found.rules",
    "gcnsat rules witnesses --only fields",
    "gcnsat rules check --rules mine.rules",
    "gcnsat rules prove --only fneg",
    "gcnsat completions bash > ~/.local/share/bash-completion/completions/gcnsat",
];

pub fn added_to(command: Command) -> Command {
    add(command, "")
}

fn add(command: Command, parent: &str) -> Command {
    let words = format!("{parent}{} ", command.get_name());
    let own = EXAMPLES.iter().filter(|example| example.starts_with(&words));
    let lines: String = own.map(|example| format!("\n  {example}")).collect();
    let help = (!lines.is_empty()).then(|| format!("Examples:{lines}"));
    help.into_iter().fold(command, Command::after_help).mut_subcommands(|subcommand| add(subcommand, &words))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use clap::error::ErrorKind;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_example_is_right_usage() {
        for example in EXAMPLES {
            let words = shlex::split(example).unwrap().into_iter().take_while(|word| word != ">");
            // Files and programs that an example names need not exist here.
            let error = Cli::command().try_get_matches_from(words).err();
            assert!(error.is_none_or(|error| error.kind() == ErrorKind::ValueValidation), "{example}");
        }
    }
}
