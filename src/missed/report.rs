//! The findings, added up by kind.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::referee::{PieceFunction, Referee, Ticket};
use super::shape::PieceShape;
use super::shrink::MinimalPiece;
use super::{Amount, Case, Search};
use crate::compare::NoCode;
use crate::compare::llc::Selector;
use crate::cost::{from_thousandths, thousandths};
use crate::explain::trace::Trace;

/// What `llc` misses in a batch. Every cost is a score under the cost model, which by default counts cycles.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of `llc`.
    pub llc: String,
    /// The name of the cost model.
    pub cost_model: String,
    /// How many DAGs both compilers have code for.
    pub dags: usize,
    /// The cost of `llc`'s code for them all.
    pub total: f64,
    /// On how many of them `llc` is dearer.
    pub wins: usize,
    /// By how much in all. The kinds account for no more than this.
    pub lost: f64,
    /// The most valuable comes first.
    pub kinds: Vec<Kind>,
    /// The DAGs that `llc` has no usable code for.
    pub left_out: Vec<LeftOut>,
    /// The internal errors that pieces met, each once. Such pieces are in no kind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<String>,
}

/// The smallest pieces that have the same operators.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Kind {
    /// Its rank and its outer operators, such as `003-or-and-xor`.
    pub name: String,
    /// Its operators, with `C` for any constant and an `s` before each uniform input.
    pub shape: String,
    /// The name of the processor.
    pub processor: &'static str,
    /// What `llc` loses over the batch for want of it.
    pub lost: f64,
    /// How many pieces there are.
    pub count: usize,
    /// The piece on which most is lost, as a function in LLVM IR.
    pub example: String,
    /// The selector whose code for the example is the cheaper.
    pub selector: Selector,
    /// That selector's code.
    pub llc: Code,
    /// The cheaper code.
    pub gcnsat: Code,
    /// The rules that it rests on. A better choice of instructions needs none.
    pub rules: Vec<String>,
    /// The DAGs that have such a piece, from the one that loses most.
    pub sites: Vec<Site>,
    #[serde(skip)]
    pub(super) subject: PieceFunction,
}

/// One compiler's code for an example.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Code {
    /// Its cost.
    pub score: f64,
    /// One instruction on a line.
    pub asm: String,
}

/// A DAG in which a kind occurs.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// The DAG's name.
    pub name: String,
    /// Its `file:line:column` in the input.
    pub place: String,
    /// Where debug information gives them, lines in the program that was compiled, as in `file:3-5,9`. In a region they
    /// are those of the pieces' own operations, and otherwise the range of the whole DAG.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// What `llc` loses on this kind here.
    pub lost: f64,
}

/// A DAG that `llc` has no usable code for.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// The DAG's name.
    pub name: String,
    /// Its `file:line:column` in the input.
    pub place: String,
    /// Why there is no code.
    pub cause: String,
    /// `llc` did write code, and all of it is wrong.
    pub is_miscompiled: bool,
}

impl Site {
    pub(super) fn of(case: &Case) -> Self {
        Self { name: case.dag.name.clone(), place: case.place.clone(), source: case.dag.source_range(), lost: 0.0 }
    }

    /// The same DAG as the site of one kind, whose pieces here have these lines.
    fn narrowed(&self, lost: Amount, lines: &BTreeSet<u32>) -> Self {
        let source = match self.source.as_ref().and_then(|source| source.rsplit_once(':')) {
            Some((file, _)) if !lines.is_empty() => Some(format!("{file}:{}", in_ranges(lines))),
            _ => self.source.clone(),
        };
        Self { source, lost: from_thousandths(lost), ..self.clone() }
    }
}

/// Such as `3-5,9`.
fn in_ranges(lines: &BTreeSet<u32>) -> String {
    let lines: Vec<u32> = lines.iter().copied().collect();
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let ranges: Vec<_> = lines.chunk_by(|line, next| line + 1 == *next).map(range).collect();
    ranges.join(",")
}

/// How many operators go into a kind's name.
const OPERATORS_IN_NAME: usize = 4;

impl Report {
    pub(super) fn new(search: &Search) -> Self {
        Self {
            llc: search.llc.version.clone(),
            cost_model: search.optimiser.options().cost.name.clone(),
            dags: 0,
            total: 0.0,
            wins: 0,
            lost: 0.0,
            kinds: Vec::new(),
            left_out: Vec::new(),
            bugs: Vec::new(),
        }
    }

    /// Adds a case with the score of `llc`'s code, and gives what `llc` loses on it.
    pub(super) fn count(&mut self, case: &Case, rival: Result<f64, NoCode>) -> Amount {
        let rival = match rival {
            Ok(rival) => thousandths(rival),
            Err(cause) => {
                let is_miscompiled = cause == NoCode::Miscompiled;
                let (name, place) = (case.dag.name.clone(), case.place.clone());
                self.left_out.push(LeftOut { name, place, cause: cause.to_string(), is_miscompiled });
                return 0;
            }
        };
        let lost = (rival - thousandths(case.score)).max(0);
        self.dags += 1;
        self.wins += usize::from(lost > 0);
        self.total = from_thousandths(thousandths(self.total) + rival);
        self.lost = from_thousandths(thousandths(self.lost) + lost);
        lost
    }

    /// There is a site for each win.
    pub(super) fn group(&mut self, findings: &[MinimalPiece], sites: &[Site], referee: &Referee) {
        let mut by_ticket = IndexMap::<Ticket, Vec<&MinimalPiece>>::new();
        findings.iter().for_each(|finding| by_ticket.entry(finding.ticket).or_default().push(finding));
        let mut groups = IndexMap::<_, Vec<&MinimalPiece>>::new();
        for (ticket, alike) in by_ticket {
            let subject = referee.subject(ticket);
            let shape = PieceShape::of(&subject.dag().expect("it has been optimised"));
            groups.entry((shape.text, subject.processor.number())).or_default().extend(alike);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|group| -group.iter().map(|finding| finding.credit).sum::<Amount>());
        let digits = groups.len().to_string().len().max(3);
        for (rank, group) in (1..).zip(groups) {
            self.kinds.push(Kind::of(&format!("{rank:0digits$}"), &group, sites, referee));
        }
    }

    /// How much of [`Self::lost`] the kinds account for.
    pub fn explained(&self) -> f64 {
        from_thousandths(self.kinds.iter().map(|kind| thousandths(kind.lost)).sum())
    }
}

/// The credit of the findings that have each key, from the greatest.
fn ranked<K: std::hash::Hash + Eq>(findings: &[&MinimalPiece], key: impl Fn(&MinimalPiece) -> K) -> Vec<(K, Amount)> {
    let mut sums = IndexMap::<K, Amount>::new();
    findings.iter().for_each(|finding| *sums.entry(key(finding)).or_default() += finding.credit);
    sums.sorted_by(|_, one, _, other| other.cmp(one)).collect()
}

impl Kind {
    fn of(rank: &str, findings: &[&MinimalPiece], sites: &[Site], referee: &Referee) -> Self {
        let (example, _) = ranked(findings, |finding| finding.ticket)[0];
        let subject = referee.subject(example);
        let (dag, duel) = subject.dag().zip(referee.duel(example)).expect("both compilers have code for a finding");
        let shape = PieceShape::of(&dag);
        let operators = shape.operators.iter().take(OPERATORS_IN_NAME).map(|name| format!("-{name}"));
        let optimiser = referee.search.optimiser;
        let used = Trace::record(optimiser, &dag, |trace| trace.uses().collect::<BTreeSet<_>>()).unwrap_or_default();
        let rules = optimiser.rules().names().enumerate().filter(|(number, _)| used.contains(number));
        let mut lines_by_win = IndexMap::<usize, BTreeSet<u32>>::new();
        for finding in findings {
            lines_by_win.entry(finding.win).or_default().extend(&finding.source_lines);
        }
        let site = |(win, lost): (usize, Amount)| sites[win].narrowed(lost, &lines_by_win[&win]);
        Self {
            name: format!("{rank}{}", operators.collect::<String>().replace('.', "_")),
            shape: shape.text,
            processor: subject.processor.name,
            lost: from_thousandths(findings.iter().map(|finding| finding.credit).sum()),
            count: findings.len(),
            example: subject.text.clone(),
            selector: duel.llc.selector.expect("`llc` wrote it"),
            llc: Code { score: duel.llc.score, asm: duel.llc.asm.replace('\t', "") },
            gcnsat: Code { score: duel.score, asm: duel.asm.replace('\t', "") },
            rules: rules.map(|(_, [name, _])| name.to_owned()).collect(),
            sites: ranked(findings, |finding| finding.win).into_iter().map(site).collect(),
            subject,
        }
    }
}
