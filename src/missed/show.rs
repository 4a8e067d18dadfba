//! A report as sentences, as JSON and as a page.

use super::{Kind, Report};
use crate::page::{Page, PageCell, PageListing, PageRow, RowDetail, RowGroup};

/// How many of a kind's sites are named. JSON has them all.
const NAMED_SITES: usize = 5;

impl Report {
    /// What was compared, and how much of the difference the kinds account for.
    pub fn notes(&self) -> Vec<String> {
        let Self { llc, cost_model, dags, total, wins, lost, .. } = self;
        let mut notes = vec![
            format!("`llc` is {llc}, at -O3, with the cheaper of its two selectors that is right."),
            format!("Cost model: {cost_model}. DAGs: {dags}, for which its code costs {total}."),
            format!("It is dearer than gcnsat on {wins} of them, by {lost} in all."),
            format!("Kinds listed: {}, which account for {} of that.", self.kinds.len(), self.explained()),
        ];
        if !self.left_out.is_empty() {
            notes.push(format!("Left out, since `llc` has no usable code: {}.", self.left_out.len()));
        }
        notes
    }

    /// The whole report as one object.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings and numbers") + "\n"
    }

    /// One offline page, which sorts and filters the kinds.
    pub fn html(&self) -> String {
        let left_out = self.left_out.iter().map(|it| format!("Left out `{}` at {}: {}", it.name, it.place, it.cause));
        let page = Page {
            command: "missed",
            notes: self.notes(),
            omissions: left_out.collect(),
            legend: "Open a row for its example, its rules and where it occurs. The last two columns cost the example.",
            columns: ["kind", "rank", "lost", "count", "DAGs", "llc", "gcnsat"].map(String::from).to_vec(),
            groups: vec![RowGroup::open(
                "Kinds",
                self.kinds.iter().zip(1..).map(|(kind, rank)| kind.row(rank)).collect(),
            )],
            ..Page::default()
        };
        page.html()
    }
}

impl Kind {
    /// A line that names its rules, and one for each of the places where it costs most.
    pub fn remarks(&self) -> Vec<String> {
        let rules = if self.rules.is_empty() { "none, only selection".to_owned() } else { self.rules.join(", ") };
        let mut lines = vec![format!("rules: {rules}")];
        for site in self.sites.iter().take(NAMED_SITES) {
            lines.push(format!("{} in {}, at {}", site.lost, site.name, site.source.as_ref().unwrap_or(&site.place)));
        }
        let unnamed = self.sites.len().saturating_sub(NAMED_SITES);
        lines.extend((unnamed > 0).then(|| format!("and in {unnamed} more")));
        lines
    }

    /// A heading and the code, for `llc` and then for gcnsat.
    pub fn listings(&self) -> [(String, &str); 2] {
        [
            (format!("llc for {}, by {}: {}", self.processor, self.selector, self.llc.score), &self.llc.asm),
            (format!("gcnsat: {}", self.gcnsat.score), &self.gcnsat.asm),
        ]
    }

    fn row(&self, rank: usize) -> PageRow {
        let listings = self.listings().into_iter().chain([(self.name.clone(), self.example.as_str())]);
        let listings = listings.map(|(label, text)| PageListing { label, text: text.to_owned() }).collect();
        let figures = [
            PageCell::plain(rank),
            PageCell::plain(self.lost),
            PageCell::plain(self.count),
            PageCell::plain(self.sites.len()),
        ];
        let scores = [PageCell::plain(self.llc.score), PageCell::against(self.gcnsat.score, self.llc.score)];
        PageRow {
            name: self.shape.clone(),
            source: self.sites[0].source.clone(),
            cells: figures.into_iter().chain(scores).collect(),
            details: vec![RowDetail { caption: self.remarks().join("\n"), listings }],
        }
    }
}
