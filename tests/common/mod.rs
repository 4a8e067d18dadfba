//! What the tests share.

pub mod browser;
pub mod evaluate;
pub mod lanes;
pub mod networks;
pub mod random;
pub mod shapes;
pub mod tools;

/// The first processor with each set of features.
pub fn distinct_processors() -> impl Iterator<Item = &'static crate::target::Processor> {
    let mut seen = std::collections::HashSet::new();
    crate::target::PROCESSORS.iter().filter(move |processor| seen.insert(processor.features))
}
