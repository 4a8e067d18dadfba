//! `llc` as a rival: it compiles the same functions, and its code is costed by the same model.

mod module;
mod run;

pub use module::LlcFunction;
pub use run::{Llc, Selector};

use indexmap::IndexMap;

use crate::target::Processor;

/// One run of `llc` is for one processor. The groups and their members are in order of first mention.
pub fn by_processor<T>(
    members: impl IntoIterator<Item = (&'static Processor, T)>,
) -> Vec<(&'static Processor, Vec<T>)> {
    let mut groups = IndexMap::new();
    for (processor, member) in members {
        let (_, group) = groups.entry(processor.number()).or_insert((processor, Vec::new()));
        group.push(member);
    }
    groups.into_values().collect()
}
