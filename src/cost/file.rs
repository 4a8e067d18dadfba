//! Reads a cost file, whose format `docs/costs.md` describes.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use toml::Spanned;

use super::model::ONE;
use super::{Clock, CostModel, Objective};
use crate::asm::{Timing, timings};
use crate::syntax::Diagnostic;
use crate::target::PROCESSORS;

const MAX_WEIGHT: f64 = 1000.0;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    format: Option<Spanned<u32>>,
    base: Objective,
    weights: WeightsTable,
    instructions: BTreeMap<Spanned<String>, Spanned<f64>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct WeightsTable {
    cycles: Option<Spanned<f64>>,
    bytes: Option<Spanned<f64>>,
    literals: Option<Spanned<f64>>,
    vgprs: Option<Spanned<f64>>,
}

fn error<T>(place: &Spanned<T>, message: String) -> Diagnostic {
    Diagnostic::new(place.span(), message)
}

impl CostModel {
    pub fn read(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let file: File =
            toml::from_str(text).map_err(|error| Diagnostic::new(error.span().unwrap_or_default(), error.message()))?;
        let clock = file.format.as_ref().map_or(Ok(Clock::Latency), clock)?;
        let mut model = Self { name: name.to_owned(), clock, ..file.base.into() };
        let (given, weights) = (file.weights, &mut model.weights);
        for (given, weight) in [
            (given.cycles, &mut weights.cycle),
            (given.bytes, &mut weights.byte),
            (given.literals, &mut weights.literal),
            (given.vgprs, &mut weights.vgpr),
        ] {
            *weight = given.as_ref().map_or(Ok(*weight), thousandths)?;
        }
        // A name beats a pattern, and a pattern beats those above it.
        let mut entries: Vec<_> = file.instructions.into_iter().collect();
        entries.sort_by_key(|(key, _)| (globset::escape(key.get_ref()) == *key.get_ref(), key.span().start));
        let known: Vec<_> = PROCESSORS.iter().map(|processor| LazyCell::new(move || timings(processor))).collect();
        for (key, given) in entries {
            model.overrides.push((pattern(&key, &known)?, cycles(&given)?));
        }
        Ok(model)
    }
}

/// A file that names no format is in the first. A format's meaning never changes: a new one gets a new number.
fn clock(format: &Spanned<u32>) -> Result<Clock, Diagnostic> {
    match format.get_ref() {
        1 => Ok(Clock::Latency),
        2 => Ok(Clock::Issue),
        _ => Err(error(format, "this release reads only formats 1 and 2".to_owned())),
    }
}

fn thousandths(weight: &Spanned<f64>) -> Result<u64, Diagnostic> {
    let scaled = weight.get_ref() * ONE as f64;
    let is_valid = (0.0..=MAX_WEIGHT).contains(weight.get_ref()) && (scaled - scaled.round()).abs() < 1e-6;
    let message = || format!("a weight is from 0 to {MAX_WEIGHT}, with at most three decimal places");
    is_valid.then_some(scaled.round() as u64).ok_or_else(|| error(weight, message()))
}

fn cycles(given: &Spanned<f64>) -> Result<u8, Diagnostic> {
    let cycles = *given.get_ref() as u8;
    let message = || format!("an instruction takes a whole number of cycles, from 0 to {}", u8::MAX);
    (f64::from(cycles) == *given.get_ref()).then_some(cycles).ok_or_else(|| error(given, message()))
}

/// One file serves every processor, so a key need only match an instruction of some processor.
fn pattern(
    key: &Spanned<String>,
    known: &[LazyCell<Vec<Timing>, impl FnOnce() -> Vec<Timing>>],
) -> Result<GlobMatcher, Diagnostic> {
    let text = key.get_ref().to_ascii_lowercase();
    let matcher = GlobBuilder::new(&text).build().map_err(|cause| error(key, cause.to_string()))?.compile_matcher();
    let mnemonics = || known.iter().flat_map(|timings| timings.iter()).map(|timing| &timing.mnemonic);
    if mnemonics().any(|mnemonic| matcher.is_match(mnemonic)) {
        return Ok(matcher);
    }
    let unknown = error(key, format!("no instruction matches `{text}`"));
    Err(unknown.with_help("`gcnsat costs` lists the instructions").suggesting(&text, mnemonics()))
}
