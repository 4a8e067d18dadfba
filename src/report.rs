//! Optimised code as text: assembly, an s-expression or a JSON record. Each ends with a newline.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;

use crate::cost::Score;
use crate::emit::Cost;
use crate::ir::{Dag, Flags};
use crate::machine::{Fidelity, Lifted};
use crate::optimise::{Extraction, Method, Optimised};
use crate::saturate::Saturation;
use crate::syntax::escape;
use crate::target::{Row, ends_wave};
use crate::verify::output::Assurance;

/// The code under a label, with comments that give its cost and the float mode that it needs.
pub fn assembly(dag: &Dag, optimised: &Optimised) -> String {
    let mut text = String::with_capacity(200 + 40 * optimised.code.instructions.len());
    let _ = writeln!(text, "{}:", label(&dag.name));
    comments(dag, optimised).for_each(|line| text.extend(["\t; ", &line, "\n"]));
    let ending = if ends_wave(dag) { "\ts_endpgm\n" } else { "" };
    let _ = writeln!(text, "{}{ending}", optimised.code);
    text
}

/// The cost, any remarks, and the float mode.
pub(crate) fn comments(dag: &Dag, optimised: &Optimised) -> impl Iterator<Item = String> {
    let running = optimised.processor.running_mode(dag.mode);
    let switch = |on| if on { "on" } else { "off" };
    let mode = format!(
        "f32 denormals {}, f16 and f64 denormals {}, IEEE mode {}, DX10 clamp {}",
        dag.mode.flushing(32),
        dag.mode.flushing(64),
        switch(running.ieee),
        switch(running.dx10_clamp),
    );
    remarks(dag, optimised).chain([mode])
}

/// The cost; then the source line, the score and what extraction can promise, where there is something to say.
fn remarks(dag: &Dag, optimised: &Optimised) -> impl Iterator<Item = String> {
    let lanes = if optimised.processor.is_widened() { ", wave64" } else { "" };
    let cost = format!("{}{lanes}: {}", optimised.processor.name, optimised.after);
    let Extraction { extractor, optimal, lower_bound, approximate } = optimised.extraction;
    let score = optimised.model.as_ref().map(|name| format!("cost {} by {name:?}", optimised.score.value()));
    let proof = (extractor == Method::Exact).then(|| match lower_bound {
        _ if optimal => "optimal in this e-graph".to_owned(),
        Some(bound) => format!("not proved optimal: the lower bound in this e-graph is {bound}"),
        None => "not proved optimal".to_owned(),
    });
    let caveat = approximate.map(|cause| format!("extraction approximates this cost: {cause}"));
    let source = dag.source.as_ref().map(|source| format!("from {}", source.escape_debug()));
    let assurance = optimised.assurance.map(|assurance| match assurance {
        Assurance::Proved => "proved for all inputs".to_owned(),
        Assurance::Tested => "tested, but not proved".to_owned(),
    });
    [Some(cost), source, score, proof, caveat, assurance].into_iter().flatten()
}

/// A name as a symbol of the assembler, quoted unless it is plain.
fn label(name: &str) -> Cow<'_, str> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_.$".contains(character);
    if name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && name.chars().all(is_plain) {
        return name.into();
    }
    // Even in quotes, a name such as `.text` is the assembler's own.
    let escaped = escape(name, |at, character| {
        !character.is_control() && !"\"\\;".contains(character) && (at, character) != (0, '.')
    });
    format!("\"{}\"", escaped.replace('\\', "\\\\")).into()
}

/// The code as a DAG that can be read again, with one `let` for each instruction.
pub fn sexpr(dag: &Dag, optimised: &Optimised) -> String {
    let Lifted { dag: mut lifted, rows, .. } = optimised.lifted(dag, Fidelity::Ideal);
    for (node, flags) in lifted.nodes.iter().zip(&mut lifted.flags) {
        flags.set(Flags::FENCED, node.op.is_access() && optimised.program.is_fenced);
    }
    let comment = |rows: Vec<&Row>| {
        let cycles: u32 = rows.iter().map(|row| u32::from(row.cycles)).sum();
        let mnemonics: Vec<_> = rows.iter().map(|row| row.mnemonic.as_str()).collect();
        format!("{}: {cycles} cycle{}", mnemonics.join(", "), if cycles == 1 { "" } else { "s" })
    };
    let comments = rows.into_iter().map(|(id, rows)| (id, comment(rows))).collect();
    let form = crate::write::sexpr(&lifted, &comments);
    remarks(dag, optimised).map(|line| format!("; {line}\n")).chain([form]).collect()
}

/// The counts are always the table's. Only the score follows the cost model.
#[derive(Serialize)]
struct ScoredCounts {
    #[serde(flatten)]
    counts: Cost,
    score: f64,
}

#[derive(Serialize)]
struct DagReport<'r> {
    name: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'r str>,
    target: &'r str,
    asm: String,
    before: Option<ScoredCounts>,
    after: ScoredCounts,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Assurance>,
    #[serde(flatten)]
    extraction: Extraction,
    #[serde(flatten)]
    saturation: Saturation,
}

pub fn json(dag: &Dag, optimised: &Optimised) -> String {
    let Optimised { processor, before, after, score, extraction, saturation, .. } = *optimised;
    let scored = |(counts, score): (Cost, Score)| ScoredCounts { counts, score: score.value() };
    let (before, after) = (before.map(scored), scored((after, score)));
    let record = DagReport {
        name: &dag.name,
        source: dag.source.as_deref(),
        target: processor.name,
        asm: assembly(dag, optimised),
        before,
        after,
        verdict: optimised.assurance,
        extraction,
        saturation,
    };
    serde_json::to_string(&record).expect("a record has only strings and numbers") + "\n"
}
