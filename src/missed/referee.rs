//! Costs functions under both compilers: many to a run of `llc`, and each distinct one once.

use std::io;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::whole::NAME;
use super::{Amount, Search};
use crate::check::LlcAnswer;
use crate::compare::llc::{LlcFunction, by_processor};
use crate::compare::{Measured, NoCode};
use crate::cost::thousandths;
use crate::ir::Dag;
use crate::panics::as_internal_error;
use crate::target::Processor;
use crate::threads::thread_pool;

/// How many functions one run of `llc` takes. Starting it costs as much as compiling a few dozen.
const FUNCTIONS_A_RUN: usize = 250;

/// The number of a distinct function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ticket(usize);

/// A function in LLVM IR, and the processor that it is for.
#[derive(Debug, Clone)]
pub struct PieceFunction {
    pub text: String,
    pub processor: &'static Processor,
}

/// Both compilers' code for a function.
#[derive(Debug)]
pub struct Duel {
    pub llc: Measured,
    pub score: f64,
    pub asm: String,
}

pub struct Referee<'r> {
    pub search: Search<'r>,
    progress: &'r (dyn Fn(usize) + Sync),
    pool: rayon::ThreadPool,
    /// By the text and the number of the processor.
    subjects: IndexMap<(String, usize), &'static Processor>,
    /// For the subjects that are settled, which are the first. There is none where either compiler has no code.
    duels: Vec<Option<Duel>>,
    /// The message of each panic that a piece met.
    pub bugs: IndexSet<String>,
}

impl PieceFunction {
    pub fn named(&self, name: &str) -> LlcFunction {
        let definition = self.text.replacen(&format!("@{NAME}("), &format!("@{name}("), 1);
        LlcFunction::standalone(name.to_owned(), definition)
    }

    /// gcnsat reads the very text that `llc` is given, so neither knows more than the other.
    pub fn dag(&self) -> Option<Dag> {
        let Self { processor, .. } = self;
        let dag = self.named(NAME).source().ok()?.refined();
        Some(Dag { processor: Some(processor.name.to_owned()), wave_size: processor.is_widened().then_some(64), ..dag })
    }
}

impl<'r> Referee<'r> {
    pub fn new(search: Search<'r>, progress: &'r (dyn Fn(usize) + Sync)) -> io::Result<Self> {
        let pool = thread_pool(search.threads)?;
        Ok(Self { search, progress, pool, subjects: IndexMap::new(), duels: Vec::new(), bugs: IndexSet::new() })
    }

    /// `llc`'s cheapest right code for each function, or why there is none.
    pub fn rivals(
        &self,
        functions: &[(&LlcFunction, &'static Processor)],
    ) -> io::Result<Vec<Result<Measured, NoCode>>> {
        let groups = by_processor(functions.iter().enumerate().map(|(index, &(_, processor))| (processor, index)));
        let runs: Vec<_> = groups.iter().flat_map(|(_, indices)| indices.chunks(FUNCTIONS_A_RUN)).collect();
        let run = |indices: &&[usize]| -> io::Result<Vec<_>> {
            let own: Vec<_> = indices.iter().map(|&index| functions[index].0).collect();
            let (answers, _) = LlcAnswer::ask(self.search.llc, &own, functions[indices[0]].1)?;
            (self.progress)(own.len());
            let results = answers.iter().map(|answer| answer.cheapest(&self.search.optimiser.options().cost));
            Ok(indices.iter().copied().zip(results).collect())
        };
        let results: Vec<_> = self.pool.install(|| runs.par_iter().map(run).collect::<io::Result<_>>())?;
        let mut results: Vec<_> = results.into_iter().flatten().collect();
        results.sort_by_key(|&(index, _)| index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Adds a function to those that the next [`Self::settle`] costs, unless it is known.
    pub fn enter(&mut self, text: String, processor: &'static Processor) -> Ticket {
        Ticket(self.subjects.insert_full((text, processor.number()), processor).0)
    }

    pub fn settle(&mut self) -> io::Result<()> {
        let open = self.duels.len()..self.subjects.len();
        let optimise = |number: usize| {
            let subject = self.subject(Ticket(number));
            let optimised = self.search.optimiser.optimise(&subject.dag()?).ok()?;
            let function = subject.named(&format!("{NAME}{number}"));
            Some((function, subject.processor, optimised.score.value(), optimised.code.to_string()))
        };
        let attempt = |number| as_internal_error(|| optimise(number));
        let attempts: Vec<_> = self.pool.install(|| open.into_par_iter().map(attempt).collect());
        // A piece is none of the user's input, so a bug that it meets only rules it out.
        self.bugs.extend(attempts.iter().filter_map(|attempt| attempt.as_ref().err()).cloned());
        let ours: Vec<_> = attempts.into_iter().map(Result::unwrap_or_default).collect();
        let functions: Vec<_> = ours.iter().flatten().map(|(function, processor, ..)| (function, *processor)).collect();
        let mut rivals = self.rivals(&functions)?.into_iter();
        self.duels.extend(ours.into_iter().map(|ours| {
            let (_, _, score, asm) = ours?;
            Some(Duel { llc: rivals.next()?.ok()?, score, asm })
        }));
        Ok(())
    }

    pub fn subject(&self, Ticket(number): Ticket) -> PieceFunction {
        let ((text, _), &processor) = self.subjects.get_index(number).expect("a ticket has its subject");
        PieceFunction { text: text.clone(), processor }
    }

    pub fn duel(&self, Ticket(number): Ticket) -> Option<&Duel> {
        self.duels[number].as_ref()
    }
}

impl Duel {
    /// How much dearer `llc`'s code is.
    pub fn gap(&self) -> Amount {
        thousandths(self.llc.score) - thousandths(self.score)
    }
}

/// How many instructions of a listing work on two f32 values.
pub fn packed_floats(listing: &str) -> usize {
    let mnemonics = listing.lines().filter_map(|line| line.split_whitespace().next());
    mnemonics.filter(|mnemonic| mnemonic.starts_with("v_pk_") && mnemonic.ends_with("_f32")).count()
}
