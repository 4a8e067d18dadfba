//! What a reader needs to know to trust the figures, in sentences.

use indexmap::{IndexMap, IndexSet};

use crate::compare::{Author, Comparison};

/// How many items of a list are named.
const NAMED: usize = 5;

/// What was compared, and how.
pub fn notes(comparison: &Comparison) -> Vec<String> {
    let subject = &comparison.subject;
    let mut notes = vec![format!("Input: {}.", some_of(&subject.files))];
    if !subject.only.is_empty() {
        notes.push(format!("Only the DAGs that match: {}.", subject.only.join(", ")));
    }
    let (processors, models) = (subject.processors.join(", "), subject.cost_models.join(", "));
    notes.push(format!("Processor: {processors}. Cost model: {models}. gcnsat {}.", subject.gcnsat));
    notes.push(references(comparison));
    if let Some(version) = &subject.llc {
        notes.push(format!("`llc` is {version}, at -O3, with the cheaper of its two selectors on each DAG."));
        notes.extend(checks(comparison));
        let rewritten = comparison.rows.iter().filter(|row| row.llc_input_as_written == Some(false));
        let rewritten: Vec<_> = rewritten.map(|row| format!("`{}`", row.name)).collect();
        if !rewritten.is_empty() {
            notes.push(format!("These reached it as `--emit llvm` writes them: {}.", some_of(&rewritten)));
        }
    }
    notes.extend(comparison.coverage.as_ref().map(|coverage| format!("{coverage}.")));
    let results = comparison.rows.iter().flat_map(|row| &row.entries).filter_map(|entry| entry.result.as_ref().ok());
    let caveats: IndexSet<_> = results.filter_map(|measured| measured.extraction?.approximate).collect();
    notes.extend(caveats.into_iter().map(|cause| format!("Extraction approximates the cost: {cause}.")));

    let (counted, read) = (comparison.counted_rows().count(), comparison.rows.len());
    notes.push(format!(
        "Totals and ratios cover the DAGs with code under every variant: {counted}. Left out: {}. Refused as input: {}.",
        read - counted,
        comparison.refused.len()
    ));
    notes
}

/// Every miscompile is named, since each is worth a look.
fn checks(comparison: &Comparison) -> Vec<String> {
    let (mut wrong, mut unchecked) = (IndexSet::new(), IndexSet::new());
    for row in &comparison.rows {
        let miscompiles = row.entries.iter().flat_map(|entry| &entry.miscompiles);
        wrong.extend(miscompiles.map(|miscompile| format!("`{}` by {}", row.name, miscompile.selector)));
        let mut results = row.entries.iter().flat_map(|entry| &entry.result);
        unchecked.extend(results.any(|result| result.unchecked.is_some()).then(|| format!("`{}`", row.name)));
    }
    let [wrong, unchecked] = [wrong, unchecked].map(Vec::from_iter);
    let mut notes = vec![match wrong.len() {
        0 => "Its code was tested against the IR, and none was found wrong.".to_owned(),
        count => format!("Its code was tested against the IR. Wrong, and so not used: {count} ({}).", wrong.join(", ")),
    }];
    if !unchecked.is_empty() {
        notes.push(format!("Used although it could not be tested: {} ({}).", unchecked.len(), some_of(&unchecked)));
    }
    notes
}

fn references(comparison: &Comparison) -> String {
    let references = comparison.variants.iter().enumerate().filter(|&(variant, _)| comparison.is_reference(variant));
    let references: Vec<_> = references.map(|(_, variant)| variant).collect();
    let against = match references[..] {
        [only] => format!("`{}`", only.label),
        [first, ..] if first.source == Author::Llc => "`llc` with the same settings".to_owned(),
        _ => "the first variant with the same cost model".to_owned(),
    };
    format!("Ratios, wins and losses are against {against}.")
}

/// A line for each cause for which DAGs were left out, and for each input that was refused.
pub fn omissions(comparison: &Comparison) -> Vec<String> {
    let mut names = IndexMap::<_, Vec<String>>::new();
    for omission in comparison.left_out() {
        names.entry((omission.variants, omission.cause)).or_default().push(format!("`{}`", omission.name));
    }
    let left_out = names.into_iter().map(|((variants, cause), names)| {
        format!("Left out {}, under {}: {cause}", some_of(&names), variants.join(", "))
    });
    left_out.chain(comparison.refused.iter().map(|message| format!("Refused {message}"))).collect()
}

fn some_of(items: &[String]) -> String {
    match items.split_at_checked(NAMED) {
        Some((named, others)) if !others.is_empty() => format!("{} and {} more", named.join(", "), others.len()),
        _ => items.join(", "),
    }
}
