//! Cuts each win in two, again and again, until no part is left on which `llc` is dearer.
//!
//! What `llc` loses on a DAG is handed down: the parts of a piece share what it had, and none gets more than `llc`
//! loses on that part alone. So no cycle counts twice. All pieces take their steps together, to share runs of `llc`.

use std::collections::BTreeSet;
use std::io;

use super::Amount;
use super::referee::{Referee, Ticket, packed_floats};
use super::whole::{Piece, Whole};
use crate::cost::thousandths;
use crate::ir::Id;

/// A piece of more members settles for an inexact cut once it has tried eighths, since finer cuts cost much and gain
/// little.
const SMALL: usize = 16;
const COARSE_CHUNKS: usize = 8;
/// No piece tries finer cuts than this, so the work for a step is at most a fixed multiple of the piece's size.
const MAX_CHUNKS: usize = 32;

pub struct Win {
    pub whole: Whole,
    pub lost: Amount,
    /// `llc` made packed code of its f32 vectors, which it cannot do once a piece has them as scalars.
    pub has_vectors: bool,
}

/// A piece that cannot be made smaller.
pub struct MinimalPiece {
    /// The number of its win.
    pub win: usize,
    pub ticket: Ticket,
    /// Its share of what `llc` loses on the win.
    pub credit: Amount,
    pub source_lines: BTreeSet<u32>,
}

/// A piece that has been entered with the referee.
#[derive(Clone)]
struct EnteredPiece {
    piece: Piece,
    ticket: Ticket,
    has_vectors: bool,
}

impl EnteredPiece {
    /// How much dearer `llc`'s code is, less a cycle for each pair of floats that it could pack in the DAG.
    fn gap(&self, referee: &Referee) -> Amount {
        let Some(duel) = referee.duel(self.ticket) else { return 0 };
        let pairs = if self.has_vectors { packed_floats(&duel.asm) } else { 0 };
        duel.gap() - thousandths(pairs as f64)
    }
}

/// The parts that could take a piece's place.
type Division = Vec<EnteredPiece>;

/// Which cuts to try, in the order in which they are tried.
#[derive(Clone, Copy)]
enum Tactic {
    Components,
    /// Each of so many runs of members is parted from the rest.
    Chunks(usize),
    Plainer,
}

/// A piece on which `llc` is dearer, and which may yet become smaller.
struct OpenPiece {
    win: usize,
    part: EnteredPiece,
    credit: Amount,
    tactic: Tactic,
    /// Of the cuts so far that are good enough, the one that changes the gap least.
    best: Option<Division>,
}

pub fn shrink(wins: &[Win], referee: &mut Referee) -> io::Result<Vec<MinimalPiece>> {
    let wholes: Vec<_> = wins.iter().map(|win| enter(win, win.whole.all(), referee)).collect();
    referee.settle()?;
    let shares = wholes.into_iter().enumerate().map(|(win, part)| share(win, vec![part], wins[win].lost, referee));
    let mut open: Vec<_> = shares.flatten().collect();
    let mut findings = Vec::new();
    while !open.is_empty() {
        let cuts: Vec<_> = open.iter().map(|it| it.cuts(&wins[it.win], referee)).collect();
        referee.settle()?;
        for (mut it, cuts) in std::mem::take(&mut open).into_iter().zip(cuts) {
            it.weigh(cuts, referee);
            match (it.take_cut(referee), it.next_tactic()) {
                (Some(cut), _) => open.extend(share(it.win, cut, it.credit, referee)),
                (None, Some(tactic)) => open.push(OpenPiece { tactic, ..it }),
                (None, None) => {
                    let source_lines = wins[it.win].whole.source_lines(&it.part.piece);
                    findings.push(MinimalPiece {
                        win: it.win,
                        ticket: it.part.ticket,
                        credit: it.credit,
                        source_lines,
                    });
                }
            }
        }
    }
    findings.sort_by_key(|finding| finding.win);
    Ok(findings)
}

fn enter(win: &Win, piece: Piece, referee: &mut Referee) -> EnteredPiece {
    let ticket = referee.enter(win.whole.function(&piece), win.whole.processor);
    EnteredPiece { piece, ticket, has_vectors: win.has_vectors }
}

/// Hands the credit to the parts, first to those on which `llc` loses most.
fn share(win: usize, mut parts: Division, mut left: Amount, referee: &Referee) -> Vec<OpenPiece> {
    parts.sort_by_key(|part| -part.gap(referee));
    let take = |part: EnteredPiece| {
        let credit = part.gap(referee).min(left);
        left -= credit;
        (credit > 0).then_some(OpenPiece { win, part, credit, tactic: Tactic::Components, best: None })
    };
    parts.into_iter().map_while(take).collect()
}

impl OpenPiece {
    fn cuts(&self, win: &Win, referee: &mut Referee) -> Vec<Division> {
        let (whole, piece) = (&win.whole, &self.part.piece);
        let with = |members: Vec<Id>| Piece { members, hidden: piece.hidden.clone(), ..*piece };
        let cuts: Vec<Vec<Piece>> = match self.tactic {
            Tactic::Components => match whole.components(piece) {
                groups if groups.len() > 1 => vec![groups.into_iter().map(with).collect()],
                _ => Vec::new(),
            },
            Tactic::Chunks(count) => chunks(&piece.members, count).map(|halves| halves.map(with).to_vec()).collect(),
            Tactic::Plainer => whole.plainer(piece).into_iter().map(|plainer| vec![plainer]).collect(),
        };
        cuts.into_iter().map(|cut| cut.into_iter().map(|piece| enter(win, piece, referee)).collect()).collect()
    }

    /// By how much a cut changes the gap. If it adds to it, the addition is the cut's own doing.
    fn error(&self, cut: &Division, referee: &Referee) -> Amount {
        let after: Amount = cut.iter().map(|part| part.gap(referee)).sum();
        (after - self.part.gap(referee)).abs()
    }

    /// A cut is good enough if it keeps half of the credit. One that keeps less has destroyed the optimisation.
    fn weigh(&mut self, cuts: Vec<Division>, referee: &Referee) {
        let kept = |cut: &Division| cut.iter().map(|part| part.gap(referee).max(0)).sum::<Amount>();
        let earlier = self.best.take();
        let good = earlier.into_iter().chain(cuts.into_iter().filter(|cut| 2 * kept(cut) >= self.credit));
        self.best = good.min_by_key(|cut| self.error(cut, referee));
    }

    /// The best cut, if it is exact or no better one is to be looked for.
    fn take_cut(&mut self, referee: &Referee) -> Option<Division> {
        let size = self.part.piece.members.len();
        let has_looked_enough = match self.tactic {
            Tactic::Components | Tactic::Plainer => false,
            Tactic::Chunks(count) => count >= size || (size > SMALL && count >= COARSE_CHUNKS),
        };
        let is_exact = self.error(self.best.as_ref()?, referee) == 0;
        self.best.take_if(|_| is_exact || has_looked_enough)
    }

    fn next_tactic(&self) -> Option<Tactic> {
        let size = self.part.piece.members.len();
        match self.tactic {
            Tactic::Components if size > 1 => Some(Tactic::Chunks(2)),
            Tactic::Chunks(count) if count < size.min(MAX_CHUNKS) => Some(Tactic::Chunks(2 * count)),
            // A large piece is of a kind of its own, however plain it is made.
            Tactic::Components | Tactic::Chunks(_) => (size <= SMALL).then_some(Tactic::Plainer),
            Tactic::Plainer => None,
        }
    }
}

/// Each of `count` runs, with the rest. Where the runs are single members, also the division at each place.
fn chunks(members: &[Id], count: usize) -> impl Iterator<Item = [Vec<Id>; 2]> {
    let size = members.len();
    let count = count.min(size);
    let runs = (0..count).map(move |number| number * size / count..(number + 1) * size / count);
    let prefixes = (2..size - 1).filter(move |_| count == size).map(|end| 0..end);
    prefixes
        .chain(runs)
        .map(|run| [members[run.clone()].to_vec(), [&members[..run.start], &members[run.end..]].concat()])
}
