//! Each variant's ratios in rising order, as SVG.

use maud::{Markup, html};

use crate::compare::Comparison;

const LEFT: f64 = 50.0;
const WIDTH: f64 = 740.0;
const TOP: f64 = 10.0;
const HEIGHT: f64 = 280.0;

/// Okabe and Ito's colours, which stay distinct with colour blindness.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// Lines of one colour differ in their dashes.
const DASHES: [&str; 3] = ["none", "8 4", "2 3"];

fn line(number: usize, path: &str) -> Markup {
    let (colour, dashes) = (COLOURS[number % COLOURS.len()], DASHES[number / COLOURS.len() % DASHES.len()]);
    html! { path d=(path) stroke=(colour) stroke-dasharray=(dashes) {} }
}

pub(super) fn plot(comparison: &Comparison) -> Markup {
    let logarithms = |variant| {
        let pairs = comparison.counted_rows().filter_map(|row| comparison.pair(row, variant));
        let mut logarithms: Vec<f64> = pairs.map(|(ours, theirs)| ours.ratio(theirs).log2()).collect();
        logarithms.sort_by(f64::total_cmp);
        (&comparison.variants[variant].label, logarithms)
    };
    let series: Vec<_> =
        (0..comparison.variants.len()).filter(|&it| !comparison.is_reference(it)).map(logarithms).collect();
    let all = || series.iter().flat_map(|(_, logarithms)| logarithms.iter().copied());
    let (low, high) = (all().fold(-1.0, f64::min).floor(), all().fold(1.0, f64::max).ceil());
    let y = |logarithm: f64| (TOP + HEIGHT * (high - logarithm) / (high - low)).round();
    // Each run of equal heights is one step, so the size of the path does not grow with the number of DAGs.
    let steps = |logarithms: &[f64]| {
        let (mut path, mut done) = (format!("M{LEFT} {}", y(logarithms.first().copied().unwrap_or(0.0))), 0);
        for run in logarithms.chunk_by(|&a, &b| y(a) == y(b)) {
            done += run.len();
            path += &format!("V{}H{:.1}", y(run[0]), LEFT + WIDTH * done as f64 / logarithms.len() as f64);
        }
        path
    };
    html! {
        figure {
            svg viewBox="0 0 800 300" role="img" aria-label="Each variant's ratios in rising order" {
                @for power in low as i32..=high as i32 {
                    line.unit[power == 0] x1=(LEFT) x2=(LEFT + WIDTH) y1=(y(power.into())) y2=(y(power.into())) {}
                    text x=(LEFT - 8.0) y=(y(power.into()) + 4.0) {
                        @if power < 0 { "1/" } (2f64.powi(power.abs()))
                    }
                }
                @for (number, (_, logarithms)) in series.iter().enumerate() {
                    (line(number, &steps(logarithms)))
                }
            }
            figcaption {
                "Each DAG's score over the reference's, in rising order. Below 1 is cheaper."
                @for (number, (label, _)) in series.iter().enumerate() {
                    " " span.key { svg { (line(number, "M0 5H26")) } (label) }
                }
            }
        }
    }
}
