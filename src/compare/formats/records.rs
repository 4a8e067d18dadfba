//! A comparison for scripts.

use serde::Serialize;

use super::notes;
use crate::compare::{Comparison, Entry, Measured, Miscompile, NoCode, Omission, Row, Subject, Summary, Variant};
use crate::read::Coverage;

/// Fields may be added without changing this. A saved result must still serve as a baseline.
///
/// In format 1, a score counted latencies and no wait states.
pub const JSON_FORMAT: u32 = 2;

#[derive(Serialize)]
struct Document<'d> {
    format: u32,
    compared: &'d Subject,
    variants: Vec<VariantRecord<'d>>,
    dags: Vec<DagRecord<'d>>,
    left_out: Vec<Omission<'d>>,
    refused: &'d [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<&'d Coverage>,
}

#[derive(Serialize)]
struct VariantRecord<'d> {
    #[serde(flatten)]
    variant: &'d Variant,
    reference: &'d str,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Serialize)]
struct DagRecord<'d> {
    name: &'d str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_range: Option<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    llc_input_as_written: Option<bool>,
    results: Vec<ResultRecord<'d>>,
}

#[derive(Serialize)]
struct ResultRecord<'d> {
    variant: &'d str,
    #[serde(flatten)]
    measured: Option<&'d Measured>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'d NoCode>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    miscompiles: &'d [Miscompile],
}

/// Every result with its listing, and the totals. It can be read again as a baseline.
pub fn json<'d>(comparison: &'d Comparison) -> String {
    let variants = comparison.variants.iter().enumerate().map(|(index, variant)| VariantRecord {
        variant,
        reference: &comparison.variants[variant.reference].id,
        summary: comparison.summary(index),
    });
    let result = |(variant, Entry { result, miscompiles, .. }): (&'d Variant, &'d Entry)| ResultRecord {
        variant: &variant.id,
        measured: result.as_ref().ok(),
        error: result.as_ref().err(),
        miscompiles,
    };
    let dags = comparison.rows.iter().map(|row| DagRecord {
        name: &row.name,
        source: row.source.as_deref(),
        source_range: row.source_range.as_deref(),
        llc_input_as_written: row.llc_input_as_written,
        results: comparison.variants.iter().zip(&row.entries).map(result).collect(),
    });
    let document = Document {
        format: JSON_FORMAT,
        compared: &comparison.subject,
        variants: variants.collect(),
        dags: dags.collect(),
        left_out: comparison.left_out(),
        refused: &comparison.refused,
        coverage: comparison.coverage.as_ref(),
    };
    serde_json::to_string_pretty(&document).expect("a comparison has only strings and numbers") + "\n"
}

/// One line of CSV. New columns go at the end.
#[derive(Serialize, Default)]
struct CsvLine {
    name: String,
    variant: String,
    score: Option<f64>,
    ratio: Option<f64>,
    cycles: Option<u64>,
    instructions: Option<u64>,
    bytes: Option<u64>,
    copies: Option<u64>,
    vgprs: Option<u16>,
    optimal: Option<bool>,
    lower_bound: Option<f64>,
    error: Option<String>,
    nops: Option<u64>,
    all_in: Option<u64>,
    in_totals: bool,
    place: String,
    processor: Option<&'static str>,
    /// On the first line only.
    notes: Option<String>,
}

fn line(comparison: &Comparison, row: &Row, variant: usize) -> CsvLine {
    let entry = &row.entries[variant];
    let measured = entry.result.as_ref().ok();
    let (counts, extraction) = (measured.map(|it| it.counts), measured.and_then(|it| it.extraction));
    CsvLine {
        name: inert(&row.name),
        variant: inert(&comparison.variants[variant].label),
        score: measured.map(|it| it.score),
        ratio: comparison.pair(row, variant).map(|(ours, theirs)| ours.ratio(theirs)),
        cycles: counts.map(|it| it.cycles),
        instructions: counts.map(|it| it.instructions),
        bytes: counts.map(|it| it.bytes),
        copies: counts.map(|it| it.copies),
        vgprs: counts.map(|it| it.vgprs),
        optimal: extraction.map(|it| it.optimal),
        lower_bound: extraction.and_then(|it| it.lower_bound),
        error: entry.result.as_ref().err().map(|cause| inert(&cause.to_string())),
        nops: counts.map(|it| it.nops),
        all_in: measured.map(Measured::all_in),
        in_totals: row.is_counted(),
        place: inert(&row.place),
        processor: entry.processor,
        notes: None,
    }
}

/// A line for each variant of each DAG, and then one for each input that was refused.
pub fn csv(comparison: &Comparison) -> String {
    let variants = 0..comparison.variants.len();
    let results = comparison.rows.iter().flat_map(|row| variants.clone().map(|variant| line(comparison, row, variant)));
    let refused =
        comparison.refused.iter().map(|message| CsvLine { error: Some(inert(message)), ..CsvLine::default() });
    let (mut writer, mut notes) = (csv::Writer::from_writer(Vec::new()), Some(notes(comparison).join(" ")));
    for line in results.chain(refused) {
        writer.serialize(CsvLine { notes: notes.take(), ..line }).expect("memory can be written");
    }
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("the fields are text")
}

/// Keeps a spreadsheet from taking text as a formula.
pub fn inert(text: &str) -> String {
    format!("{}{text}", if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" })
}
