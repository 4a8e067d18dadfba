//! The options that say how to optimise, which mean the same in every command.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gcnsat::optimise::{Effort, Options};
use gcnsat::target::{PROCESSORS, Processor};
use strum::VariantNames;

#[derive(Args)]
pub struct Settings {
    /// The processor [default: gfx900]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = processors())]
    mcpu: Option<&'static Processor>,
    /// How long to look for cheaper code
    #[arg(long, ignore_case = true, default_value_t, value_parser = one_of::<Effort>())]
    effort: Effort,
    /// Stop saturating after this many iterations, whatever the effort
    #[arg(long, value_name = "N")]
    iter_limit: Option<usize>,
    /// Stop saturating at this many e-nodes, whatever the effort
    #[arg(long, value_name = "N")]
    node_limit: Option<usize>,
    /// Write code without running it against its input, as when looking into a failed check
    #[arg(long)]
    no_check: bool,
}

fn processors() -> impl TypedValueParser<Value = &'static Processor> {
    PossibleValuesParser::new(PROCESSORS.iter().map(|processor| processor.name))
        .try_map(|name| Processor::named(&name).ok_or("unknown processor"))
}

/// Parses a variant of one of the library's enums, which know nothing of clap.
fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

impl Settings {
    pub fn options(&self, measure_before: bool) -> Options {
        let Self { mcpu: processor, effort, iter_limit: iteration_limit, node_limit, no_check: skip_check } = *self;
        Options { processor, effort, iteration_limit, node_limit, measure_before, skip_check, ..Options::default() }
    }
}
