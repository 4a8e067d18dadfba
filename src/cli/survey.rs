//! `gcnsat rules list`, `stats`, `ablate` and `interactions`

use std::cmp::Reverse;
use std::fmt::Write;
use std::io;
use std::path::Path;

use clap::{Args, ValueEnum};
use gcnsat::escape::plain;
use gcnsat::rule_set::Rule;
use gcnsat::survey::{Ablated, Ablation, Interactions, Loss, Relation, Statistics};
use gcnsat::{Dag, Error, Optimiser, Processor};
use serde_json::{Value, json};

use super::Status;
use super::output::{Destination, format_for};
use super::records::{RecordFormat, Records, cost};
use super::rule_set::RuleGlob;
use super::runs::Runs;

/// The processors that a rule is for. `a-b` is all those between the two, in the order of their numbers.
fn targets(rule: Rule) -> String {
    let admits = |processor: &Processor| rule.applies_to(*processor);
    let mut processors: Vec<_> = Processor::all().collect();
    processors.sort_by_key(|processor| (processor.name().len(), processor.name()));
    let runs = processors.chunk_by(|a, b| admits(a) == admits(b)).filter(|run| admits(&run[0]));
    let words = runs.map(|run| match run {
        _ if run.len() == processors.len() => "all".to_owned(),
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    words.collect::<Vec<_>>().join(",")
}

pub fn list(rules: &[Rule], format: RecordFormat) -> String {
    let row = |&rule: &Rule| {
        let widths: Vec<_> = rule.widths().iter().map(u8::to_string).collect();
        let cells = [rule.group().into(), rule.name().into(), widths.join(","), rule.source(), targets(rule)];
        // Patterns are too long to align a column after them.
        let wording = if format == RecordFormat::Table {
            vec![rule.to_string()]
        } else {
            let (pattern, conditions) = rule.wording();
            vec![pattern, conditions.join(" ")]
        };
        cells.into_iter().chain(wording).map(Value::from).collect()
    };
    let mut columns = vec!["group", "name", "widths", "source", "targets", "pattern"];
    columns.extend((format != RecordFormat::Table).then_some("condition"));
    Records { labels: columns.len(), columns, rows: rules.iter().map(row).collect() }.text(format)
}

#[derive(Args)]
pub struct Survey {
    #[command(flatten)]
    runs: Runs,
    /// Report only on the rules whose name or group matches
    #[arg(long, value_name = "GLOB", value_parser = RuleGlob::parse)]
    rule: Vec<RuleGlob>,
}

impl Survey {
    pub fn output(&self) -> Option<&Path> {
        self.runs.output.as_deref()
    }

    /// Adds up the findings on each DAG, and writes the report. Both closures are told which rewrites are wanted.
    pub fn run<T: Send + Default>(
        &self,
        find: impl Fn(&Optimiser, &Dag, &dyn Fn(usize) -> bool) -> Result<T, Error> + Sync,
        add: impl Fn(&mut T, T),
        report: impl FnOnce(T, &[Rule], &dyn Fn(usize) -> bool) -> String,
    ) -> io::Result<Status> {
        let (optimiser, status) = self.runs.optimiser();
        let wanted = RuleGlob::chosen(&self.rule, "--rule", optimiser.rules(), status);
        let is_wanted = |number: usize| wanted.binary_search_by_key(&number, |rule| rule.number()).is_ok();
        let (mut output, mut total) = (Destination::create(self.runs.output.as_deref())?, T::default());
        let work = |dag: &Dag| find(&optimiser, dag, &is_wanted);
        let tally = self.runs.batch.run(&mut output, work, |_, found| {
            add(&mut total, found);
            Ok(())
        })?;
        if tally.done > 0 || tally.refused == 0 {
            output.write(&report(total, &optimiser.rules(), &is_wanted))?;
            output.finish()?;
        }
        Ok(tally.status().max(status))
    }
}

#[derive(Args)]
pub struct Stats {
    #[command(flatten)]
    survey: Survey,
    /// How to write the rows [default: by the extension of the output file, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<RecordFormat>,
    /// Add the time spent on each rule's conditions and right side, which differs from run to run
    #[arg(long)]
    times: bool,
}

impl Stats {
    pub fn run(self) -> io::Result<Status> {
        let format = format_for(self.format, self.survey.output());
        self.survey.run(
            |optimiser, dag, _| optimiser.statistics(dag),
            Statistics::add,
            |Statistics(all), rules, is_wanted| {
                let wanted = rules.iter().enumerate().filter(|&(number, _)| is_wanted(number));
                let mut counted: Vec<_> =
                    wanted.map(|(number, it)| (it.names(), all.get(&number).copied().unwrap_or_default())).collect();
                counted.sort_by_key(|(_, counts)| Reverse((counts.uses, counts.firings, counts.matches)));
                let mut columns = vec!["group", "name", "matches", "firings", "nodes", "uses", "dags"];
                columns.extend(self.times.then_some("microseconds"));
                let shown = counted.iter().filter(|(_, counts)| counts.matches > 0 || format != RecordFormat::Table);
                let rows = shown.map(|&([name, group], it)| {
                    let counts = [it.matches, it.firings, it.nodes, it.uses, it.dags].into_iter();
                    let counts = counts.chain(self.times.then_some(it.time.as_micros() as usize)).map(Value::from);
                    [json!(group), json!(name)].into_iter().chain(counts).collect()
                });
                let mut text = Records { columns, labels: 2, rows: rows.collect() }.text(format);
                if format == RecordFormat::Table {
                    let idle: Vec<_> =
                        counted.iter().filter(|(_, counts)| counts.firings == 0).map(|(names, _)| names).collect();
                    let _ = writeln!(text, "\n{} of {} rules never fired", idle.len(), counted.len());
                    let mut groups = std::collections::BTreeMap::<&str, Vec<&str>>::new();
                    idle.into_iter().for_each(|[name, group]| groups.entry(group).or_default().push(name));
                    groups.iter().for_each(|(group, names)| {
                        _ = writeln!(text, "  {}", plain(&format!("{group}: {}", names.join(" "))))
                    });
                }
                text
            },
        )
    }
}

#[derive(Args)]
pub struct Ablate {
    #[command(flatten)]
    survey: Survey,
    /// How to write the rows [default: by the extension of the output file, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<RecordFormat>,
}

impl Ablate {
    pub fn run(self) -> io::Result<Status> {
        let format = format_for(self.format, self.survey.output());
        self.survey.run(
            |optimiser, dag, is_wanted| optimiser.ablation(dag, is_wanted),
            Ablation::add,
            |Ablation(losses), rules, _| {
                let mut losses = Vec::from_iter(losses);
                let is_rule = |subject: &Ablated| matches!(subject, Ablated::Rewrite(_));
                losses.sort_by(|a, b| is_rule(&a.0).cmp(&is_rule(&b.0)).then(b.1.total.total_cmp(&a.1.total)));
                let row = |(subject, Loss { total, reruns, worse, better, greatest }): (Ablated, Loss)| {
                    let (kind, name) = match &subject {
                        Ablated::Group(name) => ("group", name.as_str()),
                        Ablated::Rewrite(number) => ("rule", rules[*number].name()),
                    };
                    let (there, example) = greatest.map(|(change, dag)| (cost(change), dag.name)).unzip();
                    vec![
                        json!(kind),
                        json!(name),
                        json!(example),
                        cost(total),
                        json!(there),
                        json!(reruns),
                        json!(worse),
                        json!(better),
                    ]
                };
                let columns = vec!["kind", "name", "example", "lost", "lost_in_example", "reruns", "worse", "better"];
                Records { columns, labels: 3, rows: losses.into_iter().map(row).collect() }.text(format)
            },
        )
    }
}

#[derive(Args)]
pub struct Interact {
    #[command(flatten)]
    survey: Survey,
    /// How to write the rows [default: by the extension of the output file, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<GraphFormat>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum GraphFormat {
    #[default]
    Table,
    Json,
    Csv,
    /// Graphviz
    Dot,
}

impl Interact {
    pub fn run(self) -> io::Result<Status> {
        let format = format_for(self.format, self.survey.output());
        self.survey.run(
            |optimiser, dag, is_wanted| optimiser.interactions(dag, is_wanted),
            Interactions::add,
            |all, rules, _| {
                let format = match format {
                    GraphFormat::Table => RecordFormat::Table,
                    GraphFormat::Json => RecordFormat::Json,
                    GraphFormat::Csv => RecordFormat::Csv,
                    GraphFormat::Dot => return graphviz(&all, rules),
                };
                let mut all = Vec::from_iter(all.0);
                all.sort_by(|a, b| a.0.relation.cmp(&b.0.relation).then(b.1.amount.total_cmp(&a.1.amount)));
                let rows = all.into_iter().map(|(pair, found)| {
                    let [first, second] = [pair.first, pair.second].map(|number| json!(rules[number].name()));
                    vec![
                        first,
                        json!(pair.relation.to_string()),
                        second,
                        json!(found.example.name),
                        cost(found.amount),
                        json!(found.dags),
                    ]
                });
                let columns = vec!["first", "relation", "second", "example", "amount", "dags"];
                Records { columns, labels: 4, rows: rows.collect() }.text(format)
            },
        )
    }
}

fn graphviz(Interactions(all): &Interactions, rules: &[Rule]) -> String {
    let quoted = |text: &str| format!("\"{}\"", plain(text).replace('\\', "\\\\").replace('"', "\\\""));
    let mut text = "digraph interactions {\n  node [shape=box];\n".to_owned();
    for (pair, found) in all {
        let style = match pair.relation {
            Relation::EnablesByNode => "color=darkgreen",
            Relation::EnablesByFact => "color=blue",
            Relation::Beats => "color=red, style=dashed",
            Relation::Complements => "color=darkgreen, style=dotted, dir=none",
            Relation::Overlaps => "color=red, style=dotted, dir=none",
        };
        let [first, second] = [pair.first, pair.second].map(|number| quoted(rules[number].name()));
        let (label, example) = (format!("{} {}", pair.relation, cost(found.amount)), quoted(&found.example.name));
        let _ = writeln!(text, "  {first} -> {second} [label=\"{label}\", tooltip={example}, {style}];");
    }
    text + "}\n"
}
