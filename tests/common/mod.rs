//! What the integration tests share. Each test binary uses only part of it.
#![allow(dead_code)]

pub mod browser;
pub mod evaluate;
pub mod lanes;
pub mod networks;
pub mod random;
pub mod shapes;
pub mod tools;

/// The first processor with each set of features.
pub fn distinct_processors() -> impl Iterator<Item = &'static gcnsat::internals::target::Processor> {
    let mut seen = std::collections::HashSet::new();
    gcnsat::internals::target::PROCESSORS.iter().filter(move |processor| seen.insert(processor.features))
}
