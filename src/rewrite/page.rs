//! What rewriting did, as a page.

use super::{FunctionReport, Rewritten, Stretch};
use crate::page::{Page, PageCell, PageListing, PageRow, RowDetail, RowGroup};

impl Rewritten {
    /// One offline page, with a row for each function of the file of this name. `notes` say what was left as it is.
    pub fn html(&self, name: &str, notes: Vec<String>) -> String {
        let sum = |of: fn(&FunctionReport) -> u64| self.functions.iter().map(of).sum::<u64>().to_string();
        let summary = [
            [String::new(), "before".to_owned(), "after".to_owned()],
            ["cycles".to_owned(), sum(|it| it.before.cycles), sum(|it| it.after.cycles)],
            ["instructions".to_owned(), sum(|it| it.before.instructions), sum(|it| it.after.instructions)],
        ];
        let mut functions: Vec<_> = self.functions.iter().collect();
        functions.sort_by_key(|function| std::cmp::Reverse(function.before.cycles.abs_diff(function.after.cycles)));
        let columns = ["function", "before", "after", "difference", "ratio", "VGPRs", "SGPRs", "occupancy"];
        let page = Page {
            command: "rewrite",
            summary: summary.map(Vec::from).to_vec(),
            notes: vec![format!("Input: {name}. Processor: {}. Each instruction counts once.", self.processor.name)],
            omissions: notes,
            figure: None,
            legend: "The figures are static cycles. Open a row for its changes.",
            columns: columns.map(String::from).to_vec(),
            groups: RowGroup::by_outcome(functions.into_iter().map(|function| row(function, name))),
        };
        page.html()
    }
}

fn row(function: &FunctionReport, name: &str) -> PageRow {
    let [before, after] = [function.before.cycles, function.after.cycles].map(|cycles| cycles as f64);
    let cells = vec![
        PageCell::plain(before),
        PageCell::against(after, before),
        PageCell::against(after - before, 0.0),
        PageCell::plain(if before == 0.0 { "-".to_owned() } else { format!("{:.3}", after / before) }),
        PageCell::plain(function.after.vgprs),
        PageCell::plain(function.after.sgprs),
        function.occupancy.map_or(PageCell::plain("-"), PageCell::plain),
    ];
    let loops =
        function.loops.iter().map(|it| format!("loop at line {}: {} before, {} after", it.line, it.before, it.after));
    let mut details = vec![RowDetail { caption: loops.collect::<Vec<_>>().join("\n"), listings: Vec::new() }];
    details.extend(function.changes.iter().map(|stretch| detail(stretch, &function.name, name)));
    PageRow { name: function.name.clone(), source: Some(format!("{name}:{}", function.line)), cells, details }
}

fn detail(stretch: &Stretch, function: &str, file: &str) -> RowDetail {
    let listing = |label: &str, code: &[String]| PageListing { label: label.to_owned(), text: code.join("\n") };
    let listings = vec![listing("before", &stretch.before), listing("after", &stretch.after)];
    RowDetail { caption: stretch.heading(function, file), listings }
}
