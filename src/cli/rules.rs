//! `gcnsat rules`

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::{Args, Subcommand};
use gcnsat::Dag;
use gcnsat::discovery::Witnesses;
use gcnsat::rule_set::{Proof, Prover, Rule, RuleSet, SolverError};
use indicatif::{ProgressBar, ProgressStyle};

use super::discover::Discover;
use super::output::{Destination, format_for};
use super::parallel::{Threads, map_in_order};
use super::records::RecordFormat;
use super::rule_set::{RuleGlob, RuleOptions, proof_cache};
use super::settings::seconds;
use super::{Status, growth, report, survey};

/// List, test, prove, measure and discover rules
#[derive(Subcommand)]
pub enum RulesCommand {
    /// Print each rule's group, name, widths, source, targets, pattern and condition
    List(ListRules),
    /// Test each rule on edge and random values that meet its conditions, and look for a DAG on which it fires
    Check(CheckRules),
    /// Print for each rule a DAG on which it fires
    Witnesses(CheckRules),
    /// Prove each rule at every width and in every float mode
    Prove(Prove),
    /// Count each rule's matches, firings, nodes and uses in chosen code, over the DAGs
    Stats(survey::Stats),
    /// Show how many e-nodes each rule adds in each iteration, as a table or a plot
    Growth(growth::Grow),
    /// Measure what the DAGs lose without each rule and each group
    Ablate(survey::Ablate),
    /// Find which rules enable, beat, complement and overlap each other on the DAGs
    Interactions(survey::Interact),
    /// Find and prove rules that make the DAGs cheaper, and print them as a rule file
    Discover(Discover),
}

#[derive(Args)]
pub struct ListRules {
    #[command(flatten)]
    chosen: Chosen,
    /// How to write the rows [default: by the extension of the output file, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<RecordFormat>,
}

#[derive(Args)]
pub struct Chosen {
    #[command(flatten)]
    rules: RuleOptions,
    /// Take only the rules whose name or group matches
    #[arg(long, value_name = "GLOB", value_parser = RuleGlob::parse)]
    only: Vec<RuleGlob>,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct CheckRules {
    #[command(flatten)]
    chosen: Chosen,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Args)]
pub struct Prove {
    #[command(flatten)]
    chosen: Chosen,
    /// A command that answers SMT-LIB on its standard input [default: the built-in prover, and then Bitwuzla if it is installed]
    #[arg(long, value_name = "COMMAND")]
    solver: Option<String>,
    /// How long to wait for each answer; a quarter of it for a built-in rule that is already proved at f16
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Print how long each rule took
    #[arg(long)]
    times: bool,
    #[command(flatten)]
    threads: Threads,
}

impl RulesCommand {
    pub fn run(self) -> io::Result<Status> {
        match self {
            Self::List(ListRules { chosen, format }) => {
                let format = format_for(format, chosen.output.as_deref());
                chosen.run(|rules, _, output| output.write(&survey::list(rules, format)).map(|()| true))
            }
            Self::Check(command) => {
                command.chosen.run(|rules, all, output| command.check(&patterns(rules), &Witnesses::among(all), output))
            }
            Self::Witnesses(command) => {
                command.chosen.run(|rules, all, output| command.print(&patterns(rules), &Witnesses::among(all), output))
            }
            Self::Prove(command) => command.chosen.run(|rules, _, output| command.run(&patterns(rules), output)),
            Self::Stats(command) => command.run(),
            Self::Growth(command) => command.run(),
            Self::Ablate(command) => command.run(),
            Self::Interactions(command) => command.run(),
            Self::Discover(command) => command.run(),
        }
    }
}

impl Chosen {
    /// `work` gets the chosen rules, and all that are loaded. It says whether all the chosen ones passed.
    fn run(&self, work: impl FnOnce(&[Rule], &RuleSet, &mut Destination) -> io::Result<bool>) -> io::Result<Status> {
        let (all, loading) = self.rules.load_unchecked();
        let rules = RuleGlob::chosen(&self.only, "--only", all.rules(), loading);
        let mut output = Destination::create(self.output.as_deref())?;
        let all_pass = work(&rules, &all, &mut output)?;
        output.finish()?;
        Ok(if all_pass { loading } else { Status::Refused })
    }
}

/// Procedures have no pattern to test or prove.
fn patterns<'r>(rules: &[Rule<'r>]) -> Vec<Rule<'r>> {
    rules.iter().copied().filter(|rule| !rule.is_procedure()).collect()
}

/// Works on the rules in parallel under a progress bar, and takes the results in order.
fn for_each_rule<T: Send>(
    rules: &[Rule],
    threads: &Threads,
    work: impl Fn(Rule) -> T + Sync,
    mut consume: impl FnMut(Rule, T) -> io::Result<()>,
) -> io::Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} rules, {elapsed}").expect("the template is valid");
    let bar = ProgressBar::new(rules.len() as u64).with_style(style);
    bar.enable_steady_tick(Duration::from_secs(1));
    let work = |rule| {
        let result = work(rule);
        bar.inc(1);
        (rule, result)
    };
    let finished = map_in_order(threads.count(), rules.iter().copied(), work, |(rule, result)| {
        bar.suspend(|| consume(rule, result))
    });
    bar.finish_and_clear();
    finished
}

/// The error is a warning.
fn witness(witnesses: &Witnesses, rule: Rule) -> Result<Dag, String> {
    witnesses
        .of(rule)
        .map_err(|idle| format!("{}: warning: rule `{}` has no witness: {idle}", rule.source(), rule.name()))
}

impl CheckRules {
    fn check(&self, rules: &[Rule], witnesses: &Witnesses, output: &mut Destination) -> io::Result<bool> {
        let mut failed = 0;
        let work = |rule: Rule| rule.test().map(|()| witness(witnesses, rule));
        for_each_rule(rules, &self.threads, work, |rule, result| {
            match result {
                Ok(witness) => witness.err().into_iter().for_each(report),
                Err(fault) => {
                    report(rule.error(fault));
                    failed += 1;
                }
            }
            Ok(())
        })?;
        output.write(&format!("{} passed, {failed} failed\n", rules.len() - failed))?;
        Ok(failed == 0)
    }

    fn print(&self, rules: &[Rule], witnesses: &Witnesses, output: &mut Destination) -> io::Result<bool> {
        let mut all_have_one = true;
        let write = |_: Rule, witness: Result<Dag, String>| match witness {
            Ok(dag) => output.write(&dag.to_string()),
            Err(warning) => {
                report(warning);
                all_have_one = false;
                Ok(())
            }
        };
        for_each_rule(rules, &self.threads, |rule| witness(witnesses, rule), write)?;
        Ok(all_have_one)
    }
}

impl Prove {
    fn run(&self, rules: &[Rule], output: &mut Destination) -> io::Result<bool> {
        let start_prover = || Prover::new(self.solver.as_deref(), self.timeout, proof_cache());
        // The first is started here so that a missing solver is reported once.
        let idle = Mutex::new(vec![start_prover().map_err(io::Error::other)?]);
        let idle = || idle.lock().expect("nothing panics under the lock");
        let work = |rule: Rule| {
            let prover = idle().pop();
            let (mut prover, start) = (prover.map_or_else(start_prover, Ok)?, Instant::now());
            let verdict = prover.prove(rule)?;
            idle().push(prover);
            Ok((verdict, start.elapsed()))
        };
        let (mut proved, mut at_half, mut refuted, mut undecided) = (0, 0, 0, 0);
        for_each_rule(rules, &self.threads, work, |rule, result: Result<_, SolverError>| {
            let (verdict, time) = result.map_err(|error| io::Error::other(format!("in `{}`: {error}", rule.name())))?;
            if self.times {
                report(format_args!("{:8.2} s  {}", time.as_secs_f64(), rule.name()));
            }
            match verdict {
                Proof::Proved => proved += 1,
                Proof::ProvedAtHalf(settings) => {
                    output.write(&format!(
                        "{}: proved at f16, and only tested {}\n",
                        rule.name(),
                        settings.join("; ")
                    ))?;
                    at_half += 1;
                }
                Proof::Refuted(fault) => {
                    report(rule.error(fault));
                    refuted += 1;
                }
                Proof::Undecided(settings) => {
                    report(rule.error(format_args!("is undecided {}", settings.join("; "))));
                    undecided += 1;
                }
            }
            Ok(())
        })?;
        if let Some(error) = idle().iter().find_map(Prover::missing_solver).filter(|_| undecided + at_half > 0) {
            report(format_args!("note: {error}"));
        }
        let partly = if at_half > 0 { format!("{at_half} proved at f16 and tested wider, ") } else { String::new() };
        output.write(&format!("{proved} proved, {partly}{refuted} refuted, {undecided} undecided\n"))?;
        Ok(refuted + undecided == 0)
    }
}
