//! Finds terms that agree with a piece on its test vectors, and keeps those that may give cheaper code.

mod enumerate;
mod leaves;
mod operators;
mod pool;
mod rival;

pub use rival::{lifted_terms, where_llc_wins};

use std::sync::OnceLock;

use super::piece::TermPiece;
use super::term::RuleTerm;
use super::vectors::SamplePoints;
use crate::cost::thousandths;
use crate::optimise::Optimiser;
use crate::target::Processor;
use operators::SearchOperator;

/// How many of the enumerated terms, the likeliest, are compiled to learn their cost.
const COMPILED: usize = 5;

/// A term that may be worth a rule. It is not yet proved equal to its piece.
#[derive(Debug, Clone)]
pub struct RuleCandidate {
    pub piece: TermPiece,
    pub right: RuleTerm,
    /// Its code is cheaper than the piece's. If not, it is as cheap and has fewer operations, which may help its users.
    pub is_cheaper: bool,
}

pub struct Searcher<'s> {
    optimiser: &'s Optimiser,
    operators: Vec<OnceLock<Vec<SearchOperator>>>,
}

impl<'s> Searcher<'s> {
    pub fn new(optimiser: &'s Optimiser) -> Self {
        Self { optimiser, operators: Processor::all().map(|_| OnceLock::new()).collect() }
    }

    /// The best of the enumerated terms and the offered one. What the rules derive already is never cheaper.
    pub fn candidate(&self, piece: &TermPiece, offered: Option<&RuleTerm>) -> Option<RuleCandidate> {
        let compile = |term: &RuleTerm| self.optimiser.optimise(&piece.dag(term)).ok();
        let own = compile(&piece.term).filter(|own| own.after.cycles > 0)?;
        let vectors = SamplePoints::draw(piece, &piece.variables)?;
        let operators = self.operators[piece.processor].get_or_init(|| operators::of(piece.processor()));
        let enumerated = enumerate::equals(piece, &vectors, operators, own.after.cycles);
        let is_worth_a_try = |term: &&RuleTerm| !term.parts().contains(&&piece.term) && vectors.agree_with(term);
        let tried = enumerated.iter().filter(is_worth_a_try).take(COMPILED).chain(offered.filter(is_worth_a_try));
        let measure = |term: &RuleTerm, score: f64| (thousandths(score), term.operations().count());
        let measured = tried.filter_map(|term| Some((measure(term, compile(term)?.score.value()), term)));
        let (best, right) = measured.min_by_key(|&(measure, _)| measure)?;
        let own = measure(&piece.term, own.score.value());
        (best < own).then(|| RuleCandidate { piece: piece.clone(), right: right.clone(), is_cheaper: best.0 < own.0 })
    }
}
