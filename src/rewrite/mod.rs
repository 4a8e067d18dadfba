//! Makes a compiler's finished assembly cheaper, block by block. `docs/rewrite.md` says what holds.
//!
//! `flow` finds what the whole function says of each block, `block` rewrites one, and `function` checks each change
//! and redoes the waits.

mod block;
mod cost;
mod descriptor;
mod flow;
mod function;
#[cfg(feature = "cli")]
mod page;
mod report;
mod text;
mod waits;

pub use flow::Obstacle;
pub use report::{Figures, FunctionReport, LoopReport, OpaqueReport, Stretch};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::asm::{AsmParser, Class, Function, Listing, ListingItem, target_of};
use crate::hazard::Model;
use crate::optimise::Optimiser;
use crate::syntax::{Diagnostic, Span};
use crate::target::Processor;
use crate::threads::thread_pool;
use descriptor::{Descriptor, Fields};
use flow::{Blocks, branch_targets};
use text::Edit;

#[derive(Clone, Copy)]
pub struct RewriteSettings<'o> {
    /// Whether the function with this name is to be rewritten.
    pub is_chosen: &'o (dyn Fn(&str) -> bool + Sync),
    pub detail: ReportDetail,
    pub threads: usize,
}

/// What the report has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReportDetail {
    Figures,
    /// Also the changed stretches, and the rules behind them.
    Changes,
}

#[derive(Debug, Clone)]
pub struct Rewritten {
    pub text: String,
    pub processor: &'static Processor,
    pub functions: Vec<FunctionReport>,
}

#[derive(Debug, thiserror::Error)]
pub enum RewriteError {
    /// The text is not whole, or is not assembly for this processor.
    #[error(transparent)]
    Text(#[from] Diagnostic),
    /// The text may well be right, but is for a processor that is not known.
    #[error(transparent)]
    UnknownProcessor(Diagnostic),
    #[error(transparent)]
    Threads(#[from] std::io::Error),
}

/// What all functions of a file share.
struct FileContext<'f> {
    /// One thread needs none.
    pool: Option<rayon::ThreadPool>,
    text: &'f str,
    optimiser: &'f Optimiser,
    options: RewriteSettings<'f>,
    processor: &'static Processor,
    parser: AsmParser,
    hazards: Model,
    /// The file writes 16-bit operands as `v0.l`, so its assembler reads them.
    names_halves: bool,
    /// Some kernel's waves are not of the processor's size, and the functions that it calls have its size too.
    has_other_waves: bool,
    kernels: FxHashMap<&'f str, Fields<'f>>,
    source_files: FxHashMap<&'f str, &'f str>,
    /// By label, the one function whose branches name it, or `None` if several do.
    branchers: FxHashMap<&'f str, Option<usize>>,
}

pub fn rewrite(text: &str, optimiser: &Optimiser, options: RewriteSettings) -> Result<Rewritten, RewriteError> {
    let processor = processor_of(text, optimiser.options().processor)?;
    let stated = descriptor::states_wave64(text).then_some(64);
    let processor = processor.with_lanes(stated).and_then(|it| it.with_lanes(optimiser.options().wave_size));
    let processor = processor.map_err(|misfit| Diagnostic::new(0..0, misfit.to_string()))?;
    let listing = Listing::read(text, processor);
    let kernels = descriptor::kernels(&listing, text).map_err(|span| cut_short(span, "this descriptor"))?;
    require_whole(&listing, text, &kernels)?;
    let mut branchers = FxHashMap::default();
    for (number, function) in listing.functions.iter().enumerate() {
        for label in branch_targets(function) {
            let brancher = branchers.entry(label).or_insert(Some(number));
            *brancher = brancher.filter(|&other| other == number);
        }
    }
    let has_xnack =
        !target_of(text).is_some_and(|(_, span)| text[span.end..].lines().take(1).any(|it| it.contains("xnack-")));
    let file = FileContext {
        pool: (options.threads > 1).then(|| thread_pool(options.threads)).transpose()?,
        text,
        optimiser,
        options,
        processor,
        parser: AsmParser::new(processor),
        hazards: if has_xnack { Model::cautious(processor) } else { Model::cautious(processor).without_xnack() },
        names_halves: names_halves(&listing, text),
        has_other_waves: kernels.values().any(|fields| descriptor::has_other_wave_size(fields, processor)),
        kernels,
        source_files: text::source_files(&listing, text),
        branchers,
    };

    let results = file.map(listing.functions.len(), |number| {
        Some(&listing.functions[number])
            .filter(|it| (options.is_chosen)(&it.name))
            .map(|function| file.rewrite(number, function))
    });
    let (functions, edits): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    Ok(Rewritten { text: text::edited(text, edits.into_iter().flatten()), processor, functions })
}

fn processor_of(text: &str, chosen: Option<&'static Processor>) -> Result<&'static Processor, RewriteError> {
    let Some((name, span)) = target_of(text) else {
        let missing =
            Diagnostic::new(0..0, "this is no AMDGPU assembly, or names no processor: it has no `.amdgcn_target`");
        return chosen.ok_or_else(|| missing.with_help("for code without one, give `--mcpu`").into());
    };
    match (Processor::named(name), chosen) {
        (None, _) => Err(RewriteError::UnknownProcessor(Diagnostic::new(span, format!("unknown processor `{name}`")))),
        (Some(own), Some(chosen)) if own.name != chosen.name => Err(Diagnostic::new(
            span,
            format!("the code is for {}, and cannot become code for {}", own.name, chosen.name),
        )
        .into()),
        (Some(own), _) => Ok(own),
    }
}

fn cut_short(span: Span, what: &str) -> Diagnostic {
    Diagnostic::new(span, format!("the file is cut short: {what} never ends"))
}

/// What is missing from a file that a compiler began to write, or from one that is no assembly.
fn require_whole(listing: &Listing, text: &str, kernels: &FxHashMap<&str, Fields>) -> Result<(), Diagnostic> {
    if let Some(opener) = &listing.unclosed {
        return Err(cut_short(opener.span.clone(), "this part"));
    }
    let end = text.trim_end().len();
    let at_end = text.floor_char_boundary(end.saturating_sub(1))..end;
    let instructions = || listing.functions.iter().flat_map(Function::instructions);
    if target_of(text).is_none() && instructions().all(|instruction| instruction.footprint.class == Class::Unknown) {
        return Err(Diagnostic::new(0..0, "this is no AMDGPU assembly: it has no instruction that is known"));
    }
    let has = |start: &str| listing.directives.iter().any(|entry| text[entry.span.clone()].starts_with(start));
    // LLVM names the code object's version first, and writes its metadata last, even for a file with no code.
    let is_from_llvm =
        has(".amdhsa_code_object_version") && (text.contains("-- Begin function") || instructions().next().is_none());
    if is_from_llvm && !has(".amdgpu_metadata") {
        return Err(Diagnostic::new(at_end, "the file is cut short: its `.amdgpu_metadata` is missing"));
    }
    let Some(last) = listing.functions.last().filter(|_| target_of(text).is_some()) else { return Ok(()) };
    let leaves = |class| matches!(class, Class::End | Class::Jump | Class::Branch);
    let is_closed = last.instructions().last().is_some_and(|instruction| leaves(instruction.footprint.class))
        || kernels.contains_key(last.name.as_str())
        || listing.directives.last().is_some_and(|directive| directive.line > last.line);
    if is_closed { Ok(()) } else { Err(cut_short(at_end, &format!("the function `{}`", last.name))) }
}

fn names_halves(listing: &Listing, text: &str) -> bool {
    let mut entries = listing.functions.iter().flat_map(|function| &function.entries);
    entries.any(|entry| {
        let is_vector = entry.instruction().is_some_and(|instruction| instruction.footprint.class == Class::Vector);
        let words = &text[entry.span.clone()];
        is_vector && !words.contains('@') && (words.contains(".l") || words.contains(".h"))
    })
}

impl FileContext<'_> {
    /// The work's result for each number below the count, in order.
    fn map<R: Send>(&self, count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
        match &self.pool {
            Some(pool) => pool.install(|| (0..count).into_par_iter().map(&work).collect()),
            None => (0..count).map(work).collect(),
        }
    }

    fn rewrite(&self, number: usize, function: &Function) -> (FunctionReport, Vec<Edit>) {
        let descriptor = Descriptor::of(function, self.kernels.get(function.name.as_str()), self.processor);
        let mut report = FunctionReport::unchanged(function, &descriptor, self.processor);
        let attempt = self.blocks(number, function, &descriptor).and_then(|blocks| {
            let outcome = function::rewritten(self, &blocks, &descriptor)?;
            Ok((blocks, outcome))
        });
        let (blocks, outcome) = match attempt {
            Ok(both) => both,
            Err(obstacle) => return (FunctionReport { left: Some(obstacle), ..report }, Vec::new()),
        };
        let locations = text::locations(function, self.text);
        report.record(&blocks, &outcome, self.processor);
        if self.options.detail == ReportDetail::Changes {
            report.record_changes(&blocks, &outcome, &locations, &self.source_files);
        }
        let changed = outcome.changed.iter().enumerate().filter_map(|(block, lines)| Some((block, lines.as_ref()?)));
        (report, changed.flat_map(|(block, lines)| text::edits(&blocks, block, lines, &locations, self.text)).collect())
    }

    fn blocks<'l>(
        &'l self,
        number: usize,
        function: &'l Function,
        descriptor: &Descriptor,
    ) -> Result<Blocks<'l>, Obstacle> {
        if self.has_other_waves {
            let reason = format!("the file's waves are not of {} lanes", self.processor.lanes());
            return Err(Obstacle { line: function.line, reason });
        }
        for entry in function.entries.iter().filter(|entry| matches!(entry.item, ListingItem::Label)) {
            let label = &self.text[entry.span.clone()];
            if self.branchers.get(label).is_some_and(|&brancher| brancher != Some(number)) {
                return Err(Obstacle { line: entry.line, reason: format!("another function branches to `{label}`") });
            }
        }
        Blocks::read(function, self.text, descriptor)
    }
}
