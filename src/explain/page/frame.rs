//! The parts of the page that the script does not make: the header, the controls and the key.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::cost::rounded;
use crate::explain::story::{self, amount, plain};
use crate::explain::trace::Trace;

/// The style of each swatch, and what it means.
const CLASS_KEY: [(&str, &str); 5] = [
    ("chosen", "in the chosen code"),
    ("picked", "picked"),
    ("new", "new in this iteration"),
    ("apart", "not yet in this class"),
    ("absent", "made later"),
];
const RULE_KEY: [(&str, &str); 5] = [
    ("chosen", "the code uses it"),
    ("picked", "picked"),
    ("line enables-by-node", "enables by a node"),
    ("line enables-by-fact", "enables by a fact"),
    ("line beats", "beats"),
];

const KEYS: [(&str, &str); 8] = [
    ("/", "search"),
    ("↑ ↓", "line of code"),
    ("← →", "iteration"),
    ("e", "expand"),
    ("f", "fit"),
    ("+ -", "zoom"),
    ("Backspace", "back"),
    ("Tab, Enter", "follow a name"),
];

/// The score before and after, in the unit of the cost model.
fn scores(trace: &Trace) -> String {
    let before = trace.optimised.before.map(|(_, score)| format!("{} → ", rounded(score.value())));
    before.unwrap_or_default() + &amount(trace, trace.optimised.score.value())
}

fn key(id: &str, entries: &[(&str, &str)]) -> Markup {
    html! { p.key id=(id) { @for (style, meaning) in entries { span class=(style) { (meaning) } } } }
}

/// `data` is JSON without a `<`.
pub fn frame(trace: &Trace, data: &str) -> String {
    let (name, iterations) = (plain(&trace.dag.name), trace.optimised.saturation.iterations);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { (name) " - gcnsat explore" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (name) }
                    span #summary { (trace.optimised.processor.name) ": " (scores(trace)) ". " (story::stop(trace)) }
                }
                nav {
                    button #back { "Back" }
                    select #drawing aria-label="Drawing" {}
                    button #fit { "Fit" }
                    input #iteration type="range" min="0" max=(iterations) value=(iterations) aria-label="Iteration";
                    output #when {}
                    (key("class-key", &CLASS_KEY))
                    (key("rule-key", &RULE_KEY))
                }
                main { svg #graph {} output #sight.quiet hidden {} }
                footer { @for (keys, effect) in KEYS { span { kbd { (keys) } " " (effect) } } }
                aside {
                    input #search type="search" placeholder="Search names, terms, instructions and rules" aria-label="Search";
                    div #found hidden {}
                    div #code aria-label="Code" {}
                    div #panel {
                        section #details aria-live="polite" {}
                        details { summary { "Input and rewrites" } pre #story {} }
                    }
                }
                script #data type="application/json" { (PreEscaped(data)) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}
