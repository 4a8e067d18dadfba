//! A comparison as one page that needs no network and no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::plot::plot;
use super::{listing, notes, omissions, score_cell, summary_lines};
use crate::compare::{Comparison, Row};

pub fn html(comparison: &Comparison) -> String {
    let labels = html! { @for variant in &comparison.variants { span { (variant.label) } } };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "gcnsat compare" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body style={ "--variants:" (comparison.variants.len()) } {
                h1 { "gcnsat compare" }
                table {
                    tr { td {} @for variant in &comparison.variants { th scope="col" { (variant.label) } } }
                    @for line in summary_lines(comparison) {
                        tr { th scope="row" { (line[0]) } @for cell in &line[1..] { td { (cell) } } }
                    }
                }
                p { @for note in notes(comparison) { (note.replace('`', "")) " " } }
                ul { @for omission in omissions(comparison) { li { (omission) } } }
                (plot(comparison))
                h2 { "Scores" }
                p { "Open a row for its listings. The difference is the last variant's, from its reference." }
                div.row.head { span { "DAG" } (labels) span { "difference" } }
                @for row in comparison.sorted_rows() { (details(comparison, row)) }
            }
        }
    };
    page.into_string() + "\n"
}

fn details(comparison: &Comparison, row: &Row) -> Markup {
    html! {
        details {
            summary.row {
                span { (row.label()) }
                @for (variant, entry) in row.entries.iter().enumerate() {
                    @let change = comparison.pair(row, variant).map_or(0.0, |(ours, theirs)| ours.score - theirs.score);
                    span.win[change < 0.0].loss[change > 0.0] { (score_cell(entry)) }
                }
                span { @if let Some(difference) = comparison.difference(row) { (difference) } }
            }
            div.listings {
                @for (variant, entry) in comparison.variants.iter().zip(&row.entries) {
                    pre { b { (variant.label) } "\n" (listing(entry)) }
                }
            }
        }
    }
}
