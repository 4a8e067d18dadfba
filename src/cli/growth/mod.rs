//! `gcnsat rules growth`: the e-nodes that each rule adds in each iteration, as rows or as a plot.

mod plot;

use std::cmp::Reverse;
use std::io;

use clap::{Args, ValueEnum};
use gcnsat::escape::plain;
use gcnsat::rule_set::Rule;
use gcnsat::survey::Growth;
use serde_json::json;

use super::output::format_for;
use super::records::{RecordFormat, Records};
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
                    GrowthFormat::Json => records(&growth, &series).text(RecordFormat::Json),
                    GrowthFormat::Csv => records(&growth, &series).text(RecordFormat::Csv),
                    GrowthFormat::Svg => plot::plot(&growth, &series),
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
