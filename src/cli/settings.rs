//! The options that say how to optimise, which mean the same in every command.

use std::ffi::OsStr;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, Args, Command};
use gcnsat::{CostModel, Effort, Llc, Method, Objective, OptimiserBuilder, Processor};
use strum::VariantNames;

use super::inputs::file_text;

#[derive(Args)]
pub struct Settings {
    /// The processor [default: a function's `target-cpu`, or else gfx900]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = processors())]
    mcpu: Option<Processor>,
    /// Make code for waves of 64 lanes, on a processor that usually has 32
    #[arg(long)]
    wave64: bool,
    /// How long to look for cheaper code
    #[arg(long, ignore_case = true, default_value_t, value_parser = one_of::<Effort>())]
    effort: Effort,
    /// What to minimise: cycles, size, latency, instructions, or a TOML file of overrides
    #[arg(long, value_name = "MODEL", default_value = "cycles", value_parser = cost_model)]
    cost: CostModel,
    /// What chooses code from the e-graph [default: greedy, or exact at max effort]
    #[arg(long, ignore_case = true, value_parser = one_of::<Method>())]
    extractor: Option<Method>,
    #[command(flatten)]
    limits: LimitOptions,
}

/// Only `compare` lets a limit hold more than one value.
#[derive(Args)]
pub struct LimitOptions {
    /// Stop saturating after this many iterations, whatever the effort
    #[arg(long, value_name = "N", action = ArgAction::Set)]
    pub iter_limit: Vec<usize>,
    /// Stop saturating at this many e-nodes, whatever the effort
    #[arg(long, value_name = "N", action = ArgAction::Set)]
    pub node_limit: Vec<usize>,
    /// Write code without running it against its input, as when looking into a failed check
    #[arg(long)]
    pub no_check: bool,
}

/// Whether to prove, as well as test.
#[derive(Args)]
pub struct Proving {
    /// Prove each result for all inputs, as well as testing it
    #[arg(long)]
    prove: bool,
    /// How long each proof may take. A result whose proof takes longer is only tested
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, requires = "prove")]
    timeout: Duration,
}

impl Proving {
    /// `None` if nothing is to be proved.
    pub fn time(&self) -> Option<Duration> {
        self.prove.then_some(self.timeout)
    }

    pub fn set_on(&self, builder: OptimiserBuilder) -> OptimiserBuilder {
        self.time().into_iter().fold(builder, OptimiserBuilder::prove)
    }
}

#[derive(Args)]
pub struct LlcTimeout {
    /// Give up on a function once llc has spent this long on it
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    llc_timeout: Duration,
}

impl LlcTimeout {
    pub fn set_on(&self, llc: &Llc) -> Llc {
        let mut llc = llc.clone();
        llc.timeout = self.llc_timeout;
        llc
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number")
}

pub fn processors() -> impl TypedValueParser<Value = Processor> {
    let names = |processor: Processor| [processor.name()].into_iter().chain(processor.aliases().iter().copied());
    Processors(PossibleValuesParser::new(Processor::all().flat_map(names)))
}

/// Takes target ids too, but lists and suggests only the plain names.
#[derive(Clone)]
struct Processors(PossibleValuesParser);

impl TypedValueParser for Processors {
    type Value = Processor;

    fn parse_ref(&self, command: &Command, argument: Option<&Arg>, value: &OsStr) -> Result<Self::Value, clap::Error> {
        let listed = self.0.clone().try_map(|name| Processor::named(&name).ok_or("unknown processor"));
        value.to_str().and_then(Processor::named).map_or_else(|| listed.parse_ref(command, argument, value), Ok)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}

pub fn cost_model(name: &str) -> Result<CostModel, String> {
    if let Ok(objective) = name.parse::<Objective>() {
        return Ok(objective.into());
    }
    let unreadable = |cause| format!("expected {}, or a file: {cause}", Objective::VARIANTS.join(", "));
    let text = file_text(name).map_err(unreadable)?;
    CostModel::read(name, &text).map_err(|error| format!("\n{error}"))
}

/// Parses a variant of one of the library's enums, which know nothing of clap.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

impl Settings {
    pub fn set_on(&self, mut builder: OptimiserBuilder) -> OptimiserBuilder {
        if let Some(processor) = self.mcpu {
            builder = builder.processor(processor.name()).expect("a processor has its own name");
        }
        if let Some(method) = self.extractor {
            builder = builder.method(method);
        }
        if self.limits.no_check {
            builder = builder.skip_check();
        }
        builder
            .wave_size(self.wave64.then_some(64))
            .effort(self.effort)
            .cost(self.cost.clone())
            .iteration_limit(self.limits.iter_limit.first().copied())
            .node_limit(self.limits.node_limit.first().copied())
    }
}
