//! A top-level form: a bare expression, or a `dag` and its clauses.

use super::input::DeclaredInput;
use super::terms::{SourceTerm, SourceTerms, TermMeaning, UndefinedNames};
use super::{arguments, keyword, unit_name};
use crate::ir::{Convention, Dag, Extension, Flags, FloatMode, Flushing};
use crate::read::build::Operation;
use crate::read::names::UNNAMED;
use crate::read::{stated_denormals, vocabulary};
use crate::syntax::{Diagnostic, Form};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clause {
    In,
    Let,
    Out,
    /// An expression that is there for its effect.
    Effect,
    Denormals,
    Ieee,
    Dx10Clamp,
    Flags,
    Convention,
    Processor,
    WaveSize,
}

pub const CLAUSES: [(&str, Clause); 12] = [
    ("in", Clause::In),
    ("let", Clause::Let),
    ("out", Clause::Out),
    ("store", Clause::Effect),
    ("atomic_add", Clause::Effect),
    ("denormals", Clause::Denormals),
    ("ieee", Clause::Ieee),
    ("dx10-clamp", Clause::Dx10Clamp),
    ("flags", Clause::Flags),
    ("convention", Clause::Convention),
    ("processor", Clause::Processor),
    ("wave-size", Clause::WaveSize),
];

const SWITCH: [(&str, bool); 4] = [("on", true), ("off", false), ("true", true), ("false", false)];

/// What the clauses state of the DAG as a whole.
#[derive(Default)]
struct DagSettings {
    flush_f32: Option<Flushing>,
    flush_f16_f64: Option<Flushing>,
    ieee: Option<bool>,
    dx10_clamp: Option<bool>,
    flags: Flags,
    convention: Option<Convention>,
    processor: Option<String>,
    wave_size: Option<u8>,
}

pub fn read(form: Form, defaults: FloatMode) -> Result<Dag, Diagnostic> {
    if let Some(word) = form.atom() {
        let error = form.error(format!("expected `(`, found `{word}`"));
        return Err(error.with_help("an expression is written `(add a b)`, and a comment starts with `;`"));
    }
    let is_long = form.starts_with("dag");
    let declares_inputs = is_long && form.members().any(|clause| clause.starts_with("in"));
    let undefined_names = if declares_inputs { UndefinedNames::AreErrors } else { UndefinedNames::AreInputs };
    let mut terms = SourceTerms::new(undefined_names);
    let mut settings = DagSettings::default();
    if is_long {
        long_form(form, &mut terms, &mut settings)?;
    } else {
        terms.output(form, Extension::Garbage)?;
    }
    let denormals = stated_denormals(settings.flush_f32, settings.flush_f16_f64).unwrap_or(defaults);
    Ok(Dag {
        name: unit_name(form.text()).unwrap_or_else(|| UNNAMED.to_owned()),
        mode: FloatMode {
            ieee: settings.ieee.unwrap_or(true),
            dx10_clamp: settings.dx10_clamp.unwrap_or(true),
            ..denormals
        },
        convention: settings.convention.unwrap_or_default(),
        processor: settings.processor,
        wave_size: settings.wave_size,
        ..terms.build(settings.flags)?
    })
}

fn long_form<'t>(form: Form<'t>, terms: &mut SourceTerms<'t>, settings: &mut DagSettings) -> Result<(), Diagnostic> {
    let mut members = form.members().skip(1).peekable();
    members.next_if(|name| name.atom().is_some());
    // The next clause is last.
    let mut clauses: Vec<Form> = members.collect();
    clauses.reverse();
    while let Some(clause) = clauses.pop() {
        let head = clause.members().next().ok_or_else(|| clause.error("expected a clause, such as `(out x)`"))?;
        match clause_named(head)? {
            Clause::In => clause.members().skip(1).try_for_each(|input| terms.declare(DeclaredInput::parse(input)?))?,
            Clause::Let if let Some(list) = clause.members().nth(1).filter(|list| list.atom().is_none()) => {
                for [name, value] in vocabulary::bindings(list)? {
                    let term = terms.expression(value)?;
                    terms.bind(name, term)?;
                }
                let body: Vec<Form> = clause.members().skip(2).collect();
                clauses.extend(body.into_iter().rev());
            }
            Clause::Let => {
                let [name, value] = arguments(clause, "(let NAME EXPRESSION)")?;
                let term = terms.expression(value)?;
                terms.bind(name, term)?;
            }
            Clause::Out => clause.members().skip(1).try_for_each(|result| output(result, terms))?,
            Clause::Effect => _ = terms.expression(clause)?,
            setting => settings.take(setting, clause)?,
        }
    }
    let is_access =
        |term: &SourceTerm| matches!(term.meaning, TermMeaning::Apply(Operation::Plain(op)) if op.is_access());
    if terms.outputs.is_empty() && !terms.terms.iter().any(is_access) {
        return Err(form.error("this DAG has no results: add `(out ...)`"));
    }
    Ok(())
}

fn clause_named(head: Form) -> Result<Clause, Diagnostic> {
    keyword(head, "a clause", &CLAUSES).map_err(|error| match vocabulary::head(head.text()) {
        Some(_) => error.with_help("a result is written `(out EXPRESSION)`"),
        None => error,
    })
}

fn output<'t>(result: Form<'t>, terms: &mut SourceTerms<'t>) -> Result<(), Diagnostic> {
    match Extension::NAMES.iter().find(|(name, _)| result.starts_with(name)) {
        Some(&(name, extension)) => {
            let [value] = arguments(result, &format!("({name} EXPRESSION)"))?;
            terms.output(value, extension)
        }
        None => terms.output(result, Extension::Garbage),
    }
}

impl DagSettings {
    fn take(&mut self, meaning: Clause, clause: Form) -> Result<(), Diagnostic> {
        let word = || arguments(clause, "(SETTING VALUE)").map(|[word]| word);
        match meaning {
            Clause::Denormals => self.denormals(clause),
            Clause::Ieee => set(&mut self.ieee, keyword(word()?, "`on` or `off`", &SWITCH)?, clause),
            Clause::Dx10Clamp => set(&mut self.dx10_clamp, keyword(word()?, "`on` or `off`", &SWITCH)?, clause),
            Clause::Convention => {
                set(&mut self.convention, keyword(word()?, "a convention", &Convention::NAMES)?, clause)
            }
            Clause::Processor => set(&mut self.processor, super::name_of(word()?.text()).to_lowercase(), clause),
            Clause::WaveSize => {
                set(&mut self.wave_size, keyword(word()?, "a wave size", &[("32", 32), ("64", 64)])?, clause)
            }
            _ => clause.members().skip(1).try_for_each(|word| {
                let unknown = || word.error(format!("unknown flag `{}`", word.text()));
                let flag = vocabulary::flag(word.text());
                self.flags |= flag.ok_or_else(|| unknown().suggesting(word.text(), Flags::all().words()))?;
                Ok(())
            }),
        }
    }

    /// `(denormals MODE)`, or any number of types each followed by its mode.
    fn denormals(&mut self, clause: Form) -> Result<(), Diagnostic> {
        let mode = |word| keyword(word, "a denormal mode", &Flushing::NAMES);
        let words: Vec<_> = clause.members().skip(1).collect();
        if let [word] = words[..] {
            set(&mut self.flush_f32, mode(word)?, clause)?;
            return set(&mut self.flush_f16_f64, mode(word)?, clause);
        }
        if words.is_empty() || words.len() % 2 == 1 {
            return Err(clause.error("expected `(denormals MODE)` or `(denormals TYPE MODE)`"));
        }
        words.chunks(2).try_for_each(|pair| {
            let width = keyword(pair[0], "a float type", &[("f16", 16), ("f32", 32), ("f64", 64)])?;
            if width == 32 {
                set(&mut self.flush_f32, mode(pair[1])?, clause)
            } else {
                let shared = |error: Diagnostic| error.with_help("f16 and f64 share one mode, as in the hardware");
                set(&mut self.flush_f16_f64, mode(pair[1])?, clause).map_err(shared)
            }
        })
    }
}

fn set<T: PartialEq>(setting: &mut Option<T>, value: T, clause: Form) -> Result<(), Diagnostic> {
    if setting.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(clause.error("this contradicts an earlier setting"));
    }
    *setting = Some(value);
    Ok(())
}
