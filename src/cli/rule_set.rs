//! The options that choose rules, which mean the same in every command.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Args, CommandFactory};
use gcnsat::OptimiserBuilder;
use gcnsat::rule_set::{Admission, Refusal, Rule, RuleSet, hint};
use globset::{GlobBuilder, GlobMatcher};
use indexmap::IndexMap;

use super::inputs::{InputSource, file_text, walk};
use super::{Cli, Status, report};

#[derive(Args, Clone)]
pub struct RuleOptions {
    /// Add the rules of a file, or of a folder's .rules files
    #[arg(long = "rules", value_name = "PATH")]
    rule_paths: Vec<PathBuf>,
    /// Use added rules that pass their tests but could not be proved
    #[arg(long)]
    trust_rules: bool,
    /// Use only the added rules, and those for lowering
    #[arg(long)]
    no_builtin_rules: bool,
    /// Switch off the rules whose name or group matches
    #[arg(long, value_name = "GLOB", value_parser = RuleGlob::parse)]
    disable: Vec<RuleGlob>,
}

/// A pattern for the names of rules and of groups.
#[derive(Clone)]
pub struct RuleGlob(GlobMatcher);

impl RuleGlob {
    pub fn parse(glob: &str) -> Result<Self, globset::Error> {
        GlobBuilder::new(glob).case_insensitive(true).build().map(|glob| Self(glob.compile_matcher()))
    }

    fn matches(&self, names: [&str; 2]) -> bool {
        names.into_iter().any(|name| self.0.is_match(name))
    }

    /// Ends the run unless some rule matches. `loading` says whether any of the user's rules were refused.
    fn require_match(&self, option: &str, rules: &[Rule], loading: Status) {
        let matches_any = |rules: &[Rule]| rules.iter().any(|rule| self.matches(rule.names()));
        if matches_any(rules) {
            return;
        }
        if matches_any(&RuleSet::built_in().rules()) {
            self.refuse(option, "only rules that are switched off");
        }
        // The glob may well be right, and name what was refused. So this is no wrong usage.
        if loading == Status::Refused {
            let glob = self.0.glob();
            report(format_args!("error: `{option} {glob}` matches no usable rule: mend the errors above first"));
            std::process::exit(1);
        }
        let help = hint(self.0.glob().glob(), rules);
        self.refuse(option, &format!("no rule or group: {}", help.as_deref().unwrap_or("see `gcnsat rules list`")));
    }

    /// The rules that any of the globs matches. Each must match some.
    pub fn matching<'r>(globs: &[Self], option: &str, mut rules: Vec<Rule<'r>>, loading: Status) -> Vec<Rule<'r>> {
        globs.iter().for_each(|glob| glob.require_match(option, &rules, loading));
        rules.retain(|rule| globs.iter().any(|glob| glob.matches(rule.names())));
        rules
    }

    /// The same, but with no globs it is all of the rules.
    pub fn chosen<'r>(globs: &[Self], option: &str, rules: Vec<Rule<'r>>, loading: Status) -> Vec<Rule<'r>> {
        if globs.is_empty() { rules } else { Self::matching(globs, option, rules, loading) }
    }

    fn refuse(&self, option: &str, what: &str) -> ! {
        Cli::command().error(ErrorKind::InvalidValue, format!("`{option} {}` matches {what}", self.0.glob())).exit()
    }
}

impl RuleOptions {
    /// The rules to optimise with. A user's rule that is ill-formed or not proved is reported and left out.
    fn load(&self) -> (RuleSet, Status) {
        let (mut rules, mut status) = self.load_unchecked();
        for refusal in rules.admit(&Admission { trusts: self.trust_rules, proof_cache: proof_cache() }) {
            report(format_args!("{refusal}{}", advice(&refusal)));
            status = Status::Refused;
        }
        (rules, status)
    }

    /// The start of an optimiser with those rules.
    pub fn builder(&self) -> (OptimiserBuilder, Status) {
        let (rules, status) = self.load();
        (OptimiserBuilder::with_rules(rules).expect("the rules are admitted"), status)
    }

    /// Named sets to compare: the built-in rules, then those with `--rules`, then those without `--disable`.
    pub fn load_each_step(&self) -> (Vec<(String, RuleSet)>, Status) {
        let (mut rules, status) = Self { disable: Vec::new(), no_builtin_rules: false, ..self.clone() }.load();
        let built_in = if self.rule_paths.is_empty() { rules.clone() } else { RuleSet::built_in() };
        let (mut steps, mut name) = (vec![("built-in".to_owned(), built_in)], String::new());
        if !self.rule_paths.is_empty() {
            name.extend(self.rule_paths.iter().map(|path| format!(" +{}", path.display())));
            steps.push((name.trim_start().to_owned(), rules.clone()));
        }
        if !self.disable.is_empty() || self.no_builtin_rules {
            self.remove_disabled(&mut rules, status);
            name.extend(self.no_builtin_rules.then_some(" -built-in"));
            name.extend(self.disable.iter().map(|glob| format!(" -{}", glob.0.glob())));
            steps.push((name.trim_start().to_owned(), rules));
        }
        (steps, status)
    }

    /// The rules as written, for the commands that judge them.
    pub fn load_unchecked(&self) -> (RuleSet, Status) {
        let (mut rules, mut errors) = (RuleSet::built_in(), Vec::new());
        for path in self.files(&mut errors) {
            match file_text(&path) {
                Ok(text) => errors.extend(rules.add(&path.to_string_lossy(), &text).iter().map(ToString::to_string)),
                Err(cause) => errors.push(format!("{}: error: {cause}", path.display())),
            }
        }
        errors.iter().for_each(report);
        let status = if errors.is_empty() { Status::Done } else { Status::Refused };
        self.remove_disabled(&mut rules, status);
        (rules, status)
    }

    fn remove_disabled(&self, rules: &mut RuleSet, loading: Status) {
        for glob in &self.disable {
            let matched = RuleGlob::matching(std::slice::from_ref(glob), "--disable", rules.rules(), loading);
            if !matched.into_iter().any(Rule::can_be_disabled) {
                glob.refuse("--disable", "only rules for lowering, which is always on");
            }
        }
        rules.disable(|names| self.disable.iter().any(|glob| glob.matches(names)));
        if self.no_builtin_rules {
            rules.disable_built_in();
        }
    }

    /// Each file once, however often it is named.
    fn files(&self, errors: &mut Vec<String>) -> impl Iterator<Item = PathBuf> + use<> {
        let mut files = IndexMap::new();
        for path in &self.rule_paths {
            let mut found = Vec::new();
            if path.is_dir() {
                let is_rules = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("rules"));
                for input in walk(path, None) {
                    match input {
                        InputSource::File(path) if is_rules(&path) => found.push(path),
                        InputSource::Unreadable(path, cause) => {
                            errors.push(format!("{}: error: {cause}", path.display()))
                        }
                        _ => {}
                    }
                }
                errors.extend(found.is_empty().then(|| format!("{}: error: no .rules file is here", path.display())));
            } else {
                found.push(path.clone());
            }
            for file in found {
                files.entry(file.canonicalize().unwrap_or_else(|_| file.clone())).or_insert(file);
            }
        }
        files.into_values()
    }
}

/// Where the outcomes of proofs are kept.
pub fn proof_cache() -> Option<PathBuf> {
    dirs::cache_dir().map(|folder| folder.join("gcnsat").join("proofs"))
}

/// The lines that say how to get a refused rule used.
fn advice(refusal: &Refusal) -> String {
    let proving = match &refusal.solver_error {
        Some(error) => format!("\nnote: {error}"),
        None if refusal.is_undecided => {
            "\nhelp: `gcnsat rules prove` tries for longer, and its proofs are remembered".into()
        }
        None => String::new(),
    };
    proving + if refusal.is_for_want_of_proof { "\nhelp: `--trust-rules` uses the rule without a proof" } else { "" }
}
