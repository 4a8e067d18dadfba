//! A comparison as text.

use std::time::Duration;

use gcnsat::comparison::formats::{listing, notes, omissions, score_cell, summary_lines};
use gcnsat::comparison::{Author, Comparison, Row};

use crate::cli::table::{self, aligned, printable, without_controls};

/// More are only counted. Standard error has them all.
const MAX_OMISSIONS: usize = 20;

fn header(comparison: &Comparison, corner: &str) -> Vec<String> {
    [corner]
        .into_iter()
        .chain(comparison.variants.iter().map(|variant| variant.label.as_str()))
        .map(printable)
        .collect()
}

pub fn table(comparison: &Comparison) -> String {
    let top = match &comparison.rows[..] {
        [only] => side_by_side(comparison, only),
        _ => scores(comparison),
    };
    let summary = aligned(1, [header(comparison, "")].into_iter().chain(summary_lines(comparison)));
    let (mut lines, omissions) = (notes(comparison), omissions(comparison));
    let unlisted = omissions.len().saturating_sub(MAX_OMISSIONS);
    lines.extend(omissions.into_iter().take(MAX_OMISSIONS));
    lines
        .extend((unlisted > 0).then(|| format!("There are {unlisted} more such lines, which the other formats give.")));
    let lines: String = lines.iter().flat_map(|line| without_controls(line).chain(['\n'])).collect();
    format!("{top}\n{summary}\n{lines}")
}

fn scores(comparison: &Comparison) -> String {
    let line = |row: &Row| {
        let difference = comparison.difference(row).map_or_else(|| "-".to_owned(), |difference| difference.to_string());
        [printable(&row.label())].into_iter().chain(row.entries.iter().map(score_cell)).chain([difference]).collect()
    };
    let header = [header(comparison, "DAG"), vec!["difference".to_owned()]].concat();
    aligned(1, [header].into_iter().chain(comparison.sorted_rows().into_iter().map(line)))
}

fn side_by_side(comparison: &Comparison, row: &Row) -> String {
    let column = |(label, entry)| [label].into_iter().chain(listing(entry).lines().map(printable)).collect();
    let columns: Vec<_> = header(comparison, "").into_iter().skip(1).zip(&row.entries).map(column).collect();
    let table = table::side_by_side(&columns);
    format!("{}\n\n{table}", printable(&row.label()))
}

/// What each variant would take alone, and against `llc` the speed-up.
pub fn times(comparison: &Comparison, times: &[Duration]) -> String {
    let (mut seconds, mut speed_ups) = (vec!["CPU time".to_owned()], vec!["speed-up".to_owned()]);
    for (variant, time) in comparison.variants.iter().zip(times) {
        seconds.push(if variant.source == Author::Before {
            String::new()
        } else {
            format!("{:.3} s", time.as_secs_f64())
        });
        let is_raced = variant.source != Author::Llc && comparison.variants[variant.reference].source == Author::Llc;
        let speed_up = times[variant.reference].div_duration_f64(*time);
        speed_ups.push(if is_raced { format!("{speed_up:.1}") } else { String::new() });
    }
    let speed_ups = Some(speed_ups).filter(|line| line[1..].iter().any(|cell| !cell.is_empty()));
    format!("\n{}", aligned(1, [header(comparison, ""), seconds].into_iter().chain(speed_ups)))
}
