//! A comparison for scripts.

use serde::Serialize;

use crate::compare::{Comparison, Entry, Measured, Summary, Variant};
use crate::read::Coverage;

/// Fields may be added without changing this. A saved result must still serve as a baseline.
pub const JSON_FORMAT: u32 = 1;

#[derive(Serialize)]
struct Document<'d> {
    format: u32,
    variants: Vec<VariantRecord<'d>>,
    dags: Vec<DagRecord<'d>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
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
    results: Vec<ResultRecord<'d>>,
}

#[derive(Serialize)]
struct ResultRecord<'d> {
    variant: &'d str,
    #[serde(flatten)]
    measured: Option<&'d Measured>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'d String>,
}

pub fn json<'d>(comparison: &'d Comparison) -> String {
    let variants = comparison.variants.iter().enumerate().map(|(index, variant)| VariantRecord {
        variant,
        reference: &comparison.variants[variant.reference].id,
        summary: comparison.summary(index),
    });
    let result = |(variant, Entry { result, .. }): (&'d Variant, &'d Entry)| ResultRecord {
        variant: &variant.id,
        measured: result.as_ref().ok(),
        error: result.as_ref().err(),
    };
    let dags = comparison.rows.iter().map(|row| DagRecord {
        name: &row.name,
        source: row.source.as_deref(),
        results: comparison.variants.iter().zip(&row.entries).map(result).collect(),
    });
    let document = Document {
        format: JSON_FORMAT,
        variants: variants.collect(),
        dags: dags.collect(),
        coverage: comparison.coverage,
    };
    serde_json::to_string_pretty(&document).expect("a comparison has only strings and numbers") + "\n"
}

const COLUMNS: [&str; 12] = [
    "name",
    "variant",
    "score",
    "ratio",
    "cycles",
    "instructions",
    "bytes",
    "copies",
    "vgprs",
    "optimal",
    "lower_bound",
    "error",
];

/// A line for each variant of each DAG.
pub fn csv(comparison: &Comparison) -> String {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.write_record(COLUMNS).expect("memory can be written");
    for row in &comparison.rows {
        for (index, (variant, entry)) in comparison.variants.iter().zip(&row.entries).enumerate() {
            let measured = entry.result.as_ref().ok();
            let (counts, extraction) = (measured.map(|it| it.counts), measured.and_then(|it| it.extraction));
            let record = (
                (inert(&row.name), inert(&variant.label), measured.map(|it| it.score)),
                comparison.pair(row, index).map(|(ours, theirs)| ours.ratio(theirs)),
                (counts.map(|it| it.cycles), counts.map(|it| it.instructions), counts.map(|it| it.bytes)),
                (counts.map(|it| it.copies), counts.map(|it| it.vgprs)),
                (extraction.map(|it| it.optimal), extraction.and_then(|it| it.lower_bound)),
                entry.result.as_ref().err().map(|cause| inert(cause)),
            );
            writer.serialize(record).expect("a record has a field for each column");
        }
    }
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("the fields are text")
}

/// Keeps a spreadsheet from taking text as a formula.
pub fn inert(text: &str) -> String {
    format!("{}{text}", if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" })
}
