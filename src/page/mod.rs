//! The comparison page, which `compare`, `rewrite` and `missed` all write. It needs no network.
//!
//! Its rows travel as JSON, and its script shows only a few at a time, so a page of any size opens at once.

use std::cmp::Ordering;
use std::fmt::Display;

use indexmap::IndexSet;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

/// More omissions than this are folded away.
const UNFOLDED_OMISSIONS: usize = 10;

/// More columns than this are set in smaller type.
const FEW_COLUMNS: usize = 10;

#[derive(Default)]
pub struct Page {
    pub command: &'static str,
    /// A table whose first row and first column are headings.
    pub summary: Vec<Vec<String>>,
    pub notes: Vec<String>,
    pub omissions: Vec<String>,
    pub figure: Option<Markup>,
    /// How to read the rows.
    pub legend: &'static str,
    /// The heading of the names, and then that of each cell.
    pub columns: Vec<String>,
    pub groups: Vec<RowGroup>,
}

pub struct RowGroup {
    title: &'static str,
    is_folded: bool,
    rows: Vec<PageRow>,
}

pub struct PageRow {
    pub name: String,
    /// Its place in the program that was compiled.
    pub source: Option<String>,
    pub cells: Vec<PageCell>,
    /// What opening the row shows.
    pub details: Vec<RowDetail>,
}

/// A text, which sorts by the number that it starts with, and -1, 0 or 1 for cheaper, the same or dearer.
#[derive(Serialize)]
pub struct PageCell(pub String, i8);

pub struct RowDetail {
    pub caption: String,
    pub listings: Vec<PageListing>,
}

pub struct PageListing {
    pub label: String,
    pub text: String,
}

impl PageCell {
    pub fn plain(text: impl Display) -> Self {
        Self(text.to_string(), 0)
    }

    /// A cost that is marked by how it compares with another.
    pub fn against(cost: f64, reference: f64) -> Self {
        Self(cost.to_string(), cost.total_cmp(&reference) as i8)
    }

    fn is(&self, order: Ordering) -> bool {
        self.1 == order as i8
    }
}

impl RowGroup {
    pub fn open(title: &'static str, rows: Vec<PageRow>) -> Self {
        Self { title, is_folded: false, rows }
    }

    /// Losses, wins and folded ties, each in the order given. A row with any dearer cell is a loss.
    pub fn by_outcome(rows: impl Iterator<Item = PageRow>) -> Vec<Self> {
        let has = |order| move |row: &PageRow| row.cells.iter().any(|cell| cell.is(order));
        let (losses, rest): (Vec<_>, Vec<_>) = rows.partition(has(Ordering::Greater));
        let (wins, ties): (Vec<_>, Vec<_>) = rest.into_iter().partition(has(Ordering::Less));
        let is_folded = !(losses.is_empty() && wins.is_empty());
        vec![Self::open("Losses", losses), Self::open("Wins", wins), Self { title: "Ties", is_folded, rows: ties }]
    }
}

/// The rows as `page.js` reads them. Most texts repeat, so each is given once, and rows have its number.
fn data<'p>(groups: &'p [RowGroup]) -> String {
    let mut texts = IndexSet::<&str>::new();
    let mut number = |text: &'p str| texts.insert_full(text).0;
    let mut records = Vec::new();
    for group in groups.iter().filter(|group| !group.rows.is_empty()) {
        let mut rows = Vec::new();
        for row in &group.rows {
            let mut details = Vec::new();
            for RowDetail { caption, listings } in &row.details {
                let listings: Vec<_> = listings.iter().map(|it| [number(&it.label), number(&it.text)]).collect();
                details.push((number(caption), listings));
            }
            rows.push((&row.name, number(row.source.as_deref().unwrap_or_default()), &row.cells, details));
        }
        records.push((group.title, group.is_folded, rows));
    }
    script_json(&(records, Vec::from_iter(texts)))
}

/// JSON to stand in a `<script>`. It has no `<`, so no text in it can end the element.
pub fn script_json(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("a page's data are strings and numbers").replace('<', "\\u003c")
}

impl Page {
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "gcnsat " (self.command) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body.many-columns[self.columns.len() > FEW_COLUMNS] {
                    h1 { "gcnsat " (self.command) }
                    (self.overview())
                    p { (self.legend) " A heading sorts by its column." }
                    input #filter type="search" aria-label="Filter" placeholder="Filter by name, source or instruction";
                    noscript { p { "The rows need JavaScript. `--format json` has them too." } }
                    table #rows {
                        thead { tr { @for column in &self.columns { th scope="col" { button { (column) } } } } }
                    }
                    script #data type="application/json" { (PreEscaped(data(&self.groups))) }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string() + "\n"
    }

    fn overview(&self) -> Markup {
        html! {
            div.overview {
                @if let Some((header, lines)) = self.summary.split_first() {
                    table #summary {
                        tr { @for heading in header { th scope="col" { (heading) } } }
                        @for line in lines {
                            tr { th scope="row" { (line[0]) } @for cell in &line[1..] { td { (cell) } } }
                        }
                    }
                }
                @if let Some(figure) = &self.figure { (figure) }
            }
            p { @for note in &self.notes { (note.replace('`', "")) " " } }
            @if !self.omissions.is_empty() {
                details open[self.omissions.len() <= UNFOLDED_OMISSIONS] {
                    summary { "What was left out (" (self.omissions.len()) ")" }
                    ul { @for omission in &self.omissions { li { (omission) } } }
                }
            }
        }
    }
}
