//! A comparison as a page.

use super::plot::plot;
use super::{listing, notes, omissions, score_cell, summary_lines};
use crate::compare::{Comparison, Row};
use crate::page::{self, Page, PageCell, PageListing, RowDetail, RowGroup};

/// One page that needs no network, with a plot and the listings.
pub fn html(comparison: &Comparison) -> String {
    let labels = || comparison.variants.iter().map(|variant| variant.label.clone());
    let (mut counted, left_out): (Vec<_>, Vec<_>) = comparison.rows.iter().partition(|row| row.is_counted());
    let size = |row| comparison.difference(row).unwrap_or_default().abs();
    counted.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let mut groups = RowGroup::by_outcome(counted.into_iter().map(|row| page_row(comparison, row)));
    groups.push(RowGroup::open("Left out", left_out.into_iter().map(|row| page_row(comparison, row)).collect()));
    let header = [String::new()].into_iter().chain(labels()).collect();
    let page = Page {
        command: "compare",
        summary: [header].into_iter().chain(summary_lines(comparison)).collect(),
        notes: notes(comparison),
        omissions: omissions(comparison),
        figure: Some(plot(comparison)),
        legend: "A DAG is a loss if any variant is dearer than its reference. The difference is the last variant's. \
                 Open a row for its listings.",
        columns: ["DAG".to_owned()].into_iter().chain(labels()).chain(["difference".to_owned()]).collect(),
        groups,
    };
    page.html()
}

fn page_row(comparison: &Comparison, row: &Row) -> page::PageRow {
    let (mut cells, mut listings) = (Vec::new(), Vec::new());
    for (number, (variant, entry)) in comparison.variants.iter().zip(&row.entries).enumerate() {
        let mut cell = match comparison.pair(row, number) {
            Some((ours, theirs)) => PageCell::against(ours.score, theirs.score),
            None => PageCell::plain(""),
        };
        cell.0 = score_cell(entry);
        cells.push(cell);
        listings.push(PageListing { label: variant.label.clone(), text: listing(entry) });
    }
    cells
        .push(comparison.difference(row).map_or(PageCell::plain("-"), |difference| PageCell::against(difference, 0.0)));
    let details = vec![RowDetail { caption: row.place.clone(), listings }];
    page::PageRow { name: row.name.clone(), source: row.source_range.clone(), cells, details }
}
