//! Which variants there are, and how they share the work on one DAG.

use std::time::Duration;

use cpu_time::ThreadTime;
use serde::Serialize;

use super::{Entry, Measured, NoCode};
use crate::cost::{Clock, CostModel};
use crate::ir::Dag;
use crate::optimise::{Effort, Error, Method, Optimiser, Options, Selected};
use crate::read::Denormals;
use crate::rules::Rules;
use crate::target::Processor;

/// The values of each setting. Every combination is a variant.
#[derive(Clone)]
pub struct Axes {
    /// `None` leaves the choice to each DAG.
    pub processors: Vec<Option<&'static Processor>>,
    pub denormals: Vec<Denormals>,
    pub models: Vec<CostModel>,
    pub efforts: Vec<Effort>,
    /// Each with a name.
    pub rule_sets: Vec<(String, Rules)>,
    /// `None` leaves a limit to the effort.
    pub iteration_limits: Vec<Option<usize>>,
    pub node_limits: Vec<Option<usize>>,
    /// Only this list may be empty: then the plan chooses.
    pub extractors: Vec<Method>,
    pub with_llc: bool,
    /// The settings that do not vary.
    pub options: Options,
}

/// Who makes a variant's code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// `llc`, with the cheaper of its selectors that is right.
    Llc,
    /// The input, selected with no combine applied.
    Before,
    /// gcnsat, with this extractor.
    Extracted(Method),
}

/// One combination of settings.
#[derive(Debug, Clone, Serialize)]
pub struct Variant {
    /// All its settings, which find it in a baseline.
    pub id: String,
    /// The settings that tell it from the others.
    pub label: String,
    /// The variant that its ratios are taken against, which has the same cost model.
    #[serde(skip)]
    pub reference: usize,
    /// Who makes its code.
    #[serde(skip)]
    pub source: Author,
    /// The place of its denormal mode among the plan's.
    #[serde(skip)]
    pub denormals: usize,
    /// The place of its cost model among the plan's.
    #[serde(skip)]
    pub model: usize,
    #[serde(skip)]
    optimiser: usize,
}

/// The settings of one saturation, with the rule set as its place in the list.
#[derive(Clone, Copy)]
struct SearchSettings {
    effort: Effort,
    rules: usize,
    iteration_limit: Option<usize>,
    node_limit: Option<usize>,
}

pub struct Plan {
    pub variants: Vec<Variant>,
    pub denormals: Vec<Denormals>,
    pub models: Vec<CostModel>,
    optimisers: Vec<Optimiser>,
}

impl Axes {
    /// The same variants, with time counted by another clock.
    pub fn with_clock(&self, clock: Clock) -> Self {
        Self { models: self.models.iter().map(|model| model.with_clock(clock)).collect(), ..self.clone() }
    }

    /// Whether there is something to compare under one cost model, without adding `before`.
    fn has_rivals(&self) -> bool {
        let lengths = [self.processors.len(), self.denormals.len(), self.searches().len()];
        self.with_llc || self.extractors.len() > 1 || lengths.iter().any(|&length| length > 1)
    }

    fn searches(&self) -> Vec<SearchSettings> {
        let mut searches = Vec::new();
        for (effort, rules) in pairs(self.efforts.len(), self.rule_sets.len()) {
            for (iterations, nodes) in pairs(self.iteration_limits.len(), self.node_limits.len()) {
                let (iteration_limit, node_limit) = (self.iteration_limits[iterations], self.node_limits[nodes]);
                searches.push(SearchSettings { effort: self.efforts[effort], rules, iteration_limit, node_limit });
            }
        }
        searches
    }

    fn sources(&self, effort: Effort) -> impl Iterator<Item = Author> {
        let methods = match self.extractors[..] {
            [] if self.has_rivals() || self.models.len() > 1 => vec![effort.extractor()],
            [] => vec![Method::Tree, Method::Greedy, Method::Exact],
            _ => self.extractors.clone(),
        };
        (!self.has_rivals()).then_some(Author::Before).into_iter().chain(methods.into_iter().map(Author::Extracted))
    }

    /// An id and a label, for a place on each axis.
    fn names(
        &self,
        source: Author,
        [processor, denormals, model]: [usize; 3],
        search: SearchSettings,
    ) -> (String, String) {
        let settings = [
            ("mcpu", self.processors[processor].map_or("default", |it| it.name).to_owned(), self.processors.len()),
            ("denormals", self.denormals[denormals].to_string(), self.denormals.len()),
            ("cost", self.models[model].name.clone(), self.models.len()),
            ("effort", search.effort.to_string(), self.efforts.len()),
            ("rules", self.rule_sets[search.rules].0.clone(), self.rule_sets.len()),
        ];
        let (author, settings) = match source {
            Author::Llc => ("llc".to_owned(), &settings[..3]),
            Author::Before => ("before".to_owned(), &settings[..3]),
            Author::Extracted(method) => (method.to_string(), &settings[..]),
        };
        let all = settings.iter().map(|(key, value, _)| format!(" {key}={value}"));
        let varied = settings.iter().filter(|(.., count)| *count > 1).map(|(_, value, _)| format!(" {value}"));
        // A limit that does not vary is in no id, so that a baseline can hold a change of limit to account.
        let limits = [
            ("iter-limit", search.iteration_limit, self.iteration_limits.len()),
            ("node-limit", search.node_limit, self.node_limits.len()),
        ];
        let limits = limits.into_iter().filter(|&(.., count)| count > 1 && matches!(source, Author::Extracted(_)));
        let limits: String = limits.filter_map(|(key, value, _)| Some(format!(" {key}={}", value?))).collect();
        let [all, varied]: [String; 2] = [all.collect(), varied.collect()];
        (format!("{author}{all}{limits}"), format!("{author}{varied}{limits}"))
    }
}

impl Plan {
    pub fn new(axes: Axes) -> Self {
        let (mut optimisers, mut variants) = (Vec::new(), Vec::<Variant>::new());
        let searches = axes.searches();
        for (place, &processor) in axes.processors.iter().enumerate() {
            let first = optimisers.len();
            optimisers.extend(searches.iter().map(|&SearchSettings { effort, rules, iteration_limit, node_limit }| {
                let cost = axes.models[0].clone();
                let options = Options { processor, effort, cost, iteration_limit, node_limit, ..axes.options.clone() };
                Optimiser::new(axes.rule_sets[rules].1.clone(), options).with_models(&axes.models[1..])
            }));
            for (denormals, model) in pairs(axes.denormals.len(), axes.models.len()) {
                let earlier = variants.iter().position(|variant| variant.model == model);
                let reference = earlier.filter(|_| !axes.with_llc).unwrap_or(variants.len());
                for (index, &search) in searches.iter().enumerate() {
                    let llc = (axes.with_llc && index == 0).then_some(Author::Llc);
                    for source in llc.into_iter().chain(axes.sources(search.effort)) {
                        let (id, label) = axes.names(source, [place, denormals, model], search);
                        variants.push(Variant {
                            id,
                            label,
                            reference,
                            source,
                            denormals,
                            model,
                            optimiser: first + index,
                        });
                    }
                }
            }
        }
        Self { variants, denormals: axes.denormals, models: axes.models, optimisers }
    }

    pub fn processor_for(&self, variant: &Variant, dag: &Dag) -> Result<&'static Processor, Error> {
        self.optimisers[variant.optimiser].processor_for(dag)
    }

    /// An entry for each variant, with `llc`'s left to fill in.
    /// `dags` has the same DAG as read under each of the plan's denormal modes.
    pub fn measure(&self, dags: &[Dag]) -> Vec<Entry> {
        let blank = |variant| {
            let processor = self.processor_for(variant, &dags[0]);
            let cause = processor.as_ref().map_or_else(Error::to_string, |_| "`llc` has not run".to_owned());
            Entry {
                result: Err(NoCode::Refused(cause)),
                processor: processor.ok().map(|it| it.name),
                miscompiles: Vec::new(),
                time: Duration::ZERO,
            }
        };
        let mut entries: Vec<_> = self.variants.iter().map(blank).collect();
        for (denormals, optimiser) in pairs(dags.len(), self.optimisers.len()) {
            let (saturated, saturating) = timed(|| self.optimisers[optimiser].saturate(&dags[denormals]));
            for model in 0..self.models.len() {
                let (selected, selecting) = timed(|| saturated.as_ref().map(|saturated| saturated.select(model)));
                for (variant, entry) in self.variants.iter().zip(&mut entries) {
                    let place = (variant.denormals, variant.optimiser, variant.model);
                    if place == (denormals, optimiser, model) && variant.source != Author::Llc {
                        let selected = selected.as_ref().map_err(|&error| error.clone());
                        let (result, finishing) = timed(|| finish(selected?, variant.source));
                        entry.time = saturating + selecting + finishing;
                        entry.result = result.map_err(|error| NoCode::Refused(error.to_string()));
                    }
                }
            }
        }
        entries
    }
}

fn pairs(outer: usize, inner: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..outer).flat_map(move |first| (0..inner).map(move |second| (first, second)))
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let clock = ThreadTime::now();
    (work(), clock.elapsed())
}

fn finish(selected: &Selected, source: Author) -> Result<Measured, Error> {
    let ((code, counts, score), extraction) = match source {
        Author::Extracted(method) => {
            let optimised = selected.extract(method)?;
            ((optimised.code, optimised.after, optimised.score), Some(optimised.extraction))
        }
        _ => (selected.before()?, None),
    };
    Ok(Measured { score: score.value(), counts, extraction, selector: None, unchecked: None, asm: code.to_string() })
}
