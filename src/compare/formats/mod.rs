//! A comparison as JSON, CSV or a page, and the summary that people read.

mod html;
mod notes;
mod plot;
mod records;

pub use html::html;
pub use notes::{notes, omissions};
pub use records::{JSON_FORMAT, csv, inert, json};

use super::{Author, Comparison, Entry, Summary};
use crate::emit::Cost;
use crate::optimise::Method;

/// Lines of a name and a cell for each variant. Where there is a reference, a ratio to it follows each total.
pub fn summary_lines(comparison: &Comparison) -> Vec<Vec<String>> {
    let summaries: Vec<_> = (0..comparison.variants.len()).map(|variant| comparison.summary(variant)).collect();
    let line = |name: &str, cell: &dyn Fn(usize, &Summary) -> Option<String>| -> Vec<String> {
        let cells = summaries.iter().enumerate().map(|(variant, summary)| cell(variant, summary).unwrap_or_default());
        [name.to_owned()].into_iter().chain(cells).collect()
    };
    let relative = |name, cell: fn(&Summary) -> Option<String>| {
        line(name, &|variant, summary| cell(summary).filter(|_| !comparison.is_reference(variant)))
    };
    let mut lines = vec![line("DAGs", &|_, summary| Some(summary.dags.to_string()))];
    lines.extend(summaries[0].totals.iter().enumerate().map(|(index, total)| {
        line(&format!("total {}", total.measure), &|variant, summary| {
            let total = &summary.totals[index];
            let ratio = total.ratio.filter(|_| !comparison.is_reference(variant));
            Some(format!("{}{}", total.sum, ratio.map(|ratio| format!(" ({ratio:.3})")).unwrap_or_default()))
        })
    }));
    lines.extend([
        relative("geomean", |it| it.geomean.map(|geomean| format!("{geomean:.3}"))),
        relative("geomean cycles", |it| it.cycles_geomean.map(|geomean| format!("{geomean:.3}"))),
        relative("geomean cycles+copies+nops", |it| it.all_in_geomean.map(|geomean| format!("{geomean:.3}"))),
        relative("wins", |it| Some(it.wins.to_string())),
        relative("ties", |it| Some(it.ties.to_string())),
        relative("losses", |it| Some(it.losses.to_string())),
        line("proved optimal", &|variant, summary| {
            let can_prove = comparison.variants[variant].source == Author::Extracted(Method::Exact);
            can_prove.then(|| summary.optimal.to_string())
        }),
    ]);
    lines.retain(|line| line[1..].iter().any(|cell| !cell.is_empty()));
    lines
}

/// An entry's score, with the lower bound of an unfinished proof.
pub fn score_cell(entry: &Entry) -> String {
    match entry.result.as_ref().map(|it| (it.score, it.extraction.and_then(|extraction| extraction.lower_bound))) {
        Ok((score, Some(bound))) => format!("{score} (bound {bound})"),
        Ok((score, None)) => score.to_string(),
        Err(_) => "-".to_owned(),
    }
}

/// An entry's code under a line that gives its cost, or why there is none.
pub fn listing(entry: &Entry) -> String {
    let measured = match &entry.result {
        Ok(measured) => measured,
        Err(cause) => return format!("; {cause}"),
    };
    let selector = measured.selector.map(|selector| format!(", by {selector}")).unwrap_or_default();
    let proof = if measured.extraction.is_some_and(|it| it.optimal) { ", optimal in this e-graph" } else { "" };
    let Cost { cycles, copies, nops, .. } = measured.counts;
    let (score, code) = (score_cell(entry), measured.asm.replace('\t', ""));
    format!("; score {score}{selector}{proof}\n; cycles {cycles}, copies {copies}, nops {nops}\n{code}")
}
