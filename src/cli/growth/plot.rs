//! The growth as stacked bars, in SVG.

use gcnsat::escape::plain;
use gcnsat::survey::Growth;
use maud::html;

use super::{Series, iteration_label};

const TITLE: &str = "E-nodes after each iteration, by the rule that made them";

/// The rules that add most get one of these colours each. The other rules, and the input, get a grey.
const COLOURS: [&str; 8] = ["#332288", "#88ccee", "#44aa99", "#117733", "#999933", "#ddcc77", "#cc6677", "#aa4499"];
const OTHER_RULES: &str = "#999999";
const NO_RULE: &str = "#dddddd";

/// The place of the bars, in pixels. The key is to their right.
const LEFT: f64 = 80.0;
const TOP: f64 = 40.0;
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 300.0;
const KEY_ROW: f64 = 22.0;
/// The part of an iteration's width that its bar takes.
const BAR: f64 = 0.8;
const MAX_LABELS: usize = 14;
const MAX_GRID_STEPS: usize = 6;

/// One colour of the bars: the nodes of one origin that the graphs hold after each iteration.
struct Layer {
    label: String,
    colour: &'static str,
    sizes: Vec<usize>,
}

/// From the bottom up.
fn layers(growth: &Growth, series: &[Series]) -> Vec<Layer> {
    let layer = |label: &str, colour, added: &dyn Fn(usize) -> usize| {
        let sizes = (0..growth.0.len()).map(|last| (0..=last).map(added).sum()).collect();
        Layer { label: plain(label), colour, sizes }
    };
    let named = &series[..series.len().min(COLOURS.len())];
    let by_rules = |iteration: usize| growth.0[iteration].added.values().sum::<usize>();
    let by_named = |iteration: usize| named.iter().map(|series| series.nodes[iteration]).sum::<usize>();

    let mut layers = vec![layer("the input, and folded constants", NO_RULE, &|at| growth.0[at].nodes - by_rules(at))];
    layers.extend(named.iter().zip(COLOURS).map(|(series, colour)| layer(series.name, colour, &|at| series.nodes[at])));
    layers.push(layer("other rules", OTHER_RULES, &|at| by_rules(at) - by_named(at)));
    layers.retain(|layer| layer.sizes.last() > Some(&0));
    layers
}

/// A round distance between the lines of an axis, of which a few reach this size.
fn grid_step(size: usize) -> usize {
    let mut steps = (0..usize::MAX.ilog10()).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    steps.find(|&step| size.div_ceil(step) <= MAX_GRID_STEPS).unwrap_or(size)
}

/// A bar for each iteration, as high as the graphs are large, and divided by what made the nodes.
pub(super) fn plot(growth: &Growth, series: &[Series]) -> String {
    let (layers, iterations) = (layers(growth, series), growth.0.len());
    let size = growth.sizes().last().copied().unwrap_or(0).max(1);
    let step = grid_step(size);
    let top = size.next_multiple_of(step);
    let y = |nodes: usize| (TOP + HEIGHT * (1.0 - nodes as f64 / top as f64)).round();
    let slot = WIDTH / iterations.max(1) as f64;
    let middle = |iteration: usize| LEFT + slot * (iteration as f64 + 0.5);
    let below = |layer: usize, iteration: usize| layers[..layer].iter().map(|it| it.sizes[iteration]).sum::<usize>();

    let plot = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 390" font-family="sans-serif" font-size="13" role="img" {
            title { (TITLE) }
            rect width="100%" height="100%" fill="white" {}
            text x=(LEFT) y="22" font-weight="bold" { (TITLE) }
            @for nodes in (0..=top).step_by(step) {
                line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y(nodes)) y2=(y(nodes)) stroke="#eeeeee" {}
                text x=(LEFT - 8.0) y=(y(nodes) + 4.0) text-anchor="end" { (nodes) }
            }
            @for iteration in (0..iterations).step_by(iterations.div_ceil(MAX_LABELS).max(1)) {
                text x=(middle(iteration).round()) y=(TOP + HEIGHT + 18.0) text-anchor="middle" { (iteration_label(iteration)) }
            }
            text x=(LEFT + WIDTH / 2.0) y=(TOP + HEIGHT + 40.0) text-anchor="middle" { "iteration" }
            @for (index, layer) in layers.iter().enumerate() {
                g fill=(layer.colour) {
                    @for (iteration, &nodes) in layer.sizes.iter().enumerate().filter(|(_, nodes)| **nodes > 0) {
                        @let (low, high) = (y(below(index, iteration)), y(below(index + 1, iteration)));
                        @let x = middle(iteration) - slot * BAR / 2.0;
                        rect x=(format!("{x:.1}")) y=(high) width=(format!("{:.1}", slot * BAR)) height=(low - high) {
                            title { (layer.label) ": " (nodes) }
                        }
                    }
                    @let row = TOP + KEY_ROW * (layers.len() - 1 - index) as f64;
                    rect x=(LEFT + WIDTH + 20.0) y=(row) width="14" height="14" {}
                    text x=(LEFT + WIDTH + 42.0) y=(row + 12.0) fill="black" { (layer.label) }
                }
            }
        }
    };
    plot.into_string() + "\n"
}
