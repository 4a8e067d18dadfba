//! The whole pipeline, for one DAG at a time.

mod stages;
mod stretch;

pub use stages::{Choice, Saturated, Selected};
pub use stretch::Stretch;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::cost::{CostModel, Prices, Score};
use crate::egraph::Lowering;
use crate::emit::{Code, Cost, OutOfRegisters, Program};
use crate::extract::{Exact, Extractor, Greedy, Tree};
use crate::ir::Dag;
use crate::lower::{Unfit, Unsupported};
use crate::machine::{Fidelity, Lifted, lift};
use crate::rules::Rules;
use crate::saturate::{Limits, Matcher, Saturation};
use crate::select::Selector;
use crate::target::{Interface, PROCESSORS, Processor};
use crate::verify::output::{Assurance, Mismatch};

/// Late rounds of rewriting take time in proportion to the graph, and save little in a large one. So at
/// default effort only a graph of up to this many e-nodes gets them.
const SMALL_GRAPH: usize = 128;

/// The limit on e-nodes counts these beside the input's, which gives small DAGs room to grow.
const SPARE_NODES: usize = 50;

/// How long to look for cheaper code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumString, strum::Display, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Effort {
    /// One round of rewriting.
    Fast,
    /// Five rounds, or three for a large DAG.
    #[default]
    Default,
    /// Many rounds, and exact extraction.
    Max,
}

impl Effort {
    pub(crate) fn extractor(self) -> Method {
        if self == Effort::Max { Method::Exact } else { Method::Greedy }
    }
}

/// Which extractor chooses the code.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, strum::EnumString, strum::Display, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The cheapest tree, blind to sharing.
    Tree,
    /// A local search that pays for shared values once.
    Greedy,
    /// The cheapest DAG, by a solver with a limit on its work.
    Exact,
}

impl Method {
    fn extractor(self, effort: Effort) -> &'static dyn Extractor {
        match self {
            Method::Tree => &Tree,
            Method::Greedy if effort == Effort::Fast => &Greedy::QUICK,
            Method::Greedy => &Greedy::THOROUGH,
            Method::Exact => &Exact::DEFAULT,
        }
    }
}

#[derive(Clone)]
pub struct OwnExtractor(pub Arc<dyn Extractor + Send + Sync>);

impl std::fmt::Debug for OwnExtractor {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("OwnExtractor")
    }
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Without one, the processor that a DAG names, or else gfx900.
    pub processor: Option<&'static Processor>,
    /// The lanes in a wave, for a DAG that does not say. Without it, the processor's usual number.
    pub wave_size: Option<u8>,
    pub effort: Effort,
    pub cost: CostModel,
    /// Without one, the effort's.
    pub extractor: Option<Method>,
    /// Runs in place of any built-in extractor.
    pub own_extractor: Option<OwnExtractor>,
    /// These override the effort's limits on saturation.
    pub iteration_limit: Option<usize>,
    pub node_limit: Option<usize>,
    /// Report the cost of the input as selected with no combine applied.
    pub measure_before: bool,
    /// Return code without running it against its input.
    pub skip_check: bool,
    /// Try for so long to prove each DAG's code.
    pub proof_time: Option<Duration>,
}

impl Options {
    pub fn processor_for(&self, dag: &Dag) -> Result<&'static Processor, Error> {
        let processor = match (self.processor, &dag.processor) {
            (Some(chosen), _) => chosen,
            (None, Some(name)) => Processor::named(name).ok_or_else(|| Error::UnknownProcessor(name.clone()))?,
            (None, None) => &PROCESSORS[0],
        };
        Ok(processor.with_lanes(dag.wave_size.or(self.wave_size)).map_err(Unfit::from)?)
    }
}

/// Why a DAG got no code.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error(transparent)]
    Registers(#[from] OutOfRegisters),
    #[error("the analyses contradict each other: a rule is unsound, or no input can keep the promises made of it")]
    Contradiction,
    #[error("no instructions of {0} can compute a result")]
    NoCover(&'static str),
    #[error("inline assembly that writes an SGPR or a lane mask cannot be made safe in gfx11's waves of 64")]
    UnsafeInline,
    #[error("the extractor left a goal without a choice, or chose a cycle")]
    BadCover,
    #[error("unknown processor `{0}`; choose one with --mcpu")]
    UnknownProcessor(String),
    #[error("the code failed its check against the input, which is a bug in gcnsat or in a rule: {0}")]
    Mismatch(#[from] Mismatch),
}

/// What extraction can say of its choice.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Extraction {
    /// The extractor that ran.
    pub extractor: Method,
    /// It is proved that no cover of this e-graph is cheaper.
    pub optimal: bool,
    /// Where the proof is unfinished, no cover scores less than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<f64>,
    /// Why the extractor's costs only approximate the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approximate: Option<&'static str>,
}

/// The code for one DAG.
#[derive(Debug, Clone)]
pub struct Optimised {
    pub processor: &'static Processor,
    pub interface: Interface,
    pub code: Code,
    /// The same code over virtual registers.
    pub program: Program,
    pub after: Cost,
    /// Under the cost model.
    pub score: Score,
    /// Present if [`Options::measure_before`] asked for it.
    pub before: Option<(Cost, Score)>,
    /// The cost model's name, unless the score is just the cycles.
    pub model: Option<String>,
    pub saturation: Saturation,
    pub extraction: Extraction,
    /// Present if [`Options::proof_time`] asked for it.
    pub assurance: Option<Assurance>,
}

impl Optimised {
    /// The code as a DAG with the interface of its source, prepared or not.
    pub fn lifted(&self, source: &Dag, fidelity: Fidelity) -> Lifted {
        lift(self.code.instructions.chunks(1), source, &self.interface, self.processor, fidelity)
    }
}

/// Made when a processor is first used.
type PerProcessor<T> = [OnceLock<T>; Processor::LIMIT];

fn none_made<T>() -> PerProcessor<T> {
    std::array::from_fn(|_| OnceLock::new())
}

fn made_for<'t, T>(all: &'t PerProcessor<T>, processor: &Processor, make: impl FnOnce() -> T) -> &'t T {
    all[processor.number()].get_or_init(make)
}

/// Rules and options, ready to optimise any number of DAGs from any number of threads.
#[derive(Debug)]
pub struct Optimiser {
    rules: Rules,
    options: Options,
    lowering: Lowering,
    matcher: Matcher,
    selectors: PerProcessor<Selector>,
    /// That of the options comes first.
    models: Vec<(CostModel, PerProcessor<Prices>)>,
}

impl Optimiser {
    pub fn new(rules: Rules, options: Options) -> Self {
        let (lowering, matcher) = (Lowering::new(&rules), Matcher::new(&rules));
        let (selectors, models) = (none_made(), vec![(options.cost.clone(), none_made())]);
        Self { rules, options, lowering, matcher, selectors, models }
    }

    /// Adds cost models that [`Saturated::select`] can use. They are numbered from 1.
    pub fn with_models(mut self, models: &[CostModel]) -> Self {
        self.models.extend(models.iter().map(|model| (model.clone(), none_made())));
        self
    }

    pub fn optimise(&self, dag: &Dag) -> Result<Optimised, Error> {
        let mut saturated = self.saturate(dag)?;
        let mut view = std::mem::take(&mut saturated.view);
        saturated.select_in(0, &mut view).extract(self.method())
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn method(&self) -> Method {
        // A caller's extractor promises no more than the greedy one.
        let own = self.options.own_extractor.as_ref().map(|_| Method::Greedy);
        own.or(self.options.extractor).unwrap_or(self.options.effort.extractor())
    }

    pub fn processor_for(&self, dag: &Dag) -> Result<&'static Processor, Error> {
        self.options.processor_for(dag)
    }

    fn selector(&self, processor: &'static Processor) -> &Selector {
        made_for(&self.selectors, processor, || Selector::new(processor))
    }

    pub fn prices(&self, model: usize, processor: &Processor) -> &Prices {
        let (model, prices) = &self.models[model];
        made_for(prices, processor, || Prices::new(model, processor))
    }

    fn limits(&self, input_nodes: usize) -> Limits {
        let (iterations, growth) = match self.options.effort {
            Effort::Fast => (1, 3),
            Effort::Default if input_nodes <= SMALL_GRAPH => (5, 6),
            Effort::Default => (3, 6),
            Effort::Max => (24, 40),
        };
        Limits {
            iterations: self.options.iteration_limit.unwrap_or(iterations),
            nodes: self.options.node_limit.unwrap_or((input_nodes + SPARE_NODES) * growth),
        }
    }
}
