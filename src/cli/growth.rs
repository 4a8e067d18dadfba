//! `gcnsat rules growth`: the e-nodes that each rule adds in each iteration, as rows or as a plot.

use std::cmp::Reverse;
use std::io;

use clap::{Args, ValueEnum};
use gcnsat::escape::plain;
use gcnsat::rule_set::Rule;
use gcnsat::survey::Growth;
use maud::html;
use serde_json::json;

use super::output::format_for;
use super::records::{Format, Records};
use super::survey::Survey;
use super::{Status, table};

#[derive(Args)]
pub struct Grow {
    #[command(flatten)]
    survey: Survey,
    /// How to write the growth [default: by the extension of the output file, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<GrowthFormat>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum GrowthFormat {
    #[default]
    Table,
    Json,
    Csv,
    /// A plot
    Svg,
}

/// The nodes that one rule added in each iteration, from the import on.
struct Series<'r> {
    group: &'r str,
    name: &'r str,
    nodes: Vec<usize>,
}

impl Grow {
    pub fn run(self) -> io::Result<Status> {
        let format = format_for(self.format, self.survey.output());
        self.survey.run(
            |optimiser, dag, _| optimiser.growth(dag),
            Growth::add,
            |growth, rules, is_wanted| {
                let series = series(&growth, rules, is_wanted);
                match format {
                    GrowthFormat::Table => wide_table(&growth, &series),
                    GrowthFormat::Json => records(&growth, &series).text(Format::Json),
                    GrowthFormat::Csv => records(&growth, &series).text(Format::Csv),
                    GrowthFormat::Svg => plot(&growth, &series),
                }
            },
        )
    }
}

/// Each wanted rule that added a node, those that added most first.
fn series<'r>(growth: &Growth, rules: &[Rule<'r>], is_wanted: &dyn Fn(usize) -> bool) -> Vec<Series<'r>> {
    let mut all = Vec::new();
    for (number, [name, group]) in
        rules.iter().map(|rule| rule.names()).enumerate().filter(|&(number, _)| is_wanted(number))
    {
        let nodes: Vec<usize> = growth.0.iter().map(|round| round.added.get(&number).copied().unwrap_or(0)).collect();
        all.extend(nodes.iter().any(|&count| count > 0).then_some(Series { group, name, nodes }));
    }
    all.sort_by_key(|series| Reverse(series.nodes.iter().sum::<usize>()));
    all
}

fn iteration_label(iteration: usize) -> String {
    if iteration == 0 { "import".to_owned() } else { iteration.to_string() }
}

/// A row for each rule and a column for each iteration, and then the size of the graphs.
fn wide_table(growth: &Growth, series: &[Series]) -> String {
    let row = |group: &str, name: &str, counts: Vec<usize>| -> Vec<String> {
        [plain(group), plain(name)].into_iter().chain(counts.iter().map(usize::to_string)).collect()
    };
    let mut header = vec!["group".to_owned(), "name".to_owned()];
    header.extend((0..growth.0.len()).map(iteration_label).chain(["total".to_owned()]));
    let mut rows = vec![header];
    for Series { group, name, nodes } in series {
        rows.push(row(group, name, nodes.iter().copied().chain([nodes.iter().sum()]).collect()));
    }
    rows.push(row("", "e-nodes in all", growth.sizes()));
    rows.push(row("", "DAGs still running", growth.0.iter().map(|round| round.dags).collect()));
    table::aligned(2, rows)
}

/// A row for each rule in each iteration in which it added nodes.
fn records(growth: &Growth, series: &[Series]) -> Records {
    let mut rows = Vec::new();
    for (iteration, (round, size)) in growth.0.iter().zip(growth.sizes()).enumerate() {
        for Series { group, name, nodes } in series.iter().filter(|series| series.nodes[iteration] > 0) {
            rows.push(vec![
                json!(group),
                json!(name),
                json!(iteration),
                json!(nodes[iteration]),
                json!(size),
                json!(round.dags),
            ]);
        }
    }
    Records { columns: vec!["group", "name", "iteration", "nodes", "enodes", "dags"], labels: 2, rows }
}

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

/// A round distance between the lines of an axis, of which about five reach this size.
fn grid_step(size: usize) -> usize {
    let mut steps = (0..usize::MAX.ilog10()).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    steps.find(|&step| size.div_ceil(step) <= 6).unwrap_or(size)
}

/// A bar for each iteration, as high as the graphs are large, and divided by what made the nodes.
fn plot(growth: &Growth, series: &[Series]) -> String {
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
            title { "E-nodes after each iteration, by the rule that made them" }
            rect width="100%" height="100%" fill="white" {}
            text x=(LEFT) y="22" font-weight="bold" { "E-nodes after each iteration, by the rule that made them" }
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
