//! Small pieces of a DAG's code.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::known::{VariableFacts, with_result};
use super::term::{FIRST_SYMBOL, NAMES, RuleTerm, works_on_floats};
use crate::explain::trace::{History, Trace};
use crate::ir::{Dag, FloatMode, Id};
use crate::target::Processor;

/// Every connected set of up to this many operations is a piece.
const MAX_OPERATIONS: usize = 4;
/// So are all the operations down to some depth, if they are no more than this.
const MAX_CONE: usize = 10;

/// A term, and the surroundings that its cost and its equals depend on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TermPiece {
    pub term: RuleTerm,
    pub variables: Vec<VariableFacts>,
    pub mode: FloatMode,
    /// By [`Processor::number`].
    pub processor: usize,
}

impl TermPiece {
    pub fn has_floats(&self) -> bool {
        self.term.operations().any(works_on_floats)
    }

    pub fn processor(&self) -> &'static Processor {
        Processor::all().nth(self.processor).expect("the number is a processor's")
    }

    /// A DAG that computes a term of the piece's variables.
    pub fn dag(&self, term: &RuleTerm) -> Dag {
        let processor = self.processor();
        let mut dag = Dag {
            mode: self.mode,
            processor: Some(processor.name.to_owned()),
            wave_size: Some(processor.lanes()),
            ..Dag::default()
        };
        let inputs: Vec<Id> =
            self.variables.iter().zip(NAMES).map(|(known, name)| known.add_input(&mut dag, name)).collect();
        let result = term.evaluate(&mut dag, &inputs);
        with_result(dag, result)
    }
}

/// The pieces of the chosen code, and of the input as it was imported.
pub fn cut(trace: &Trace) -> IndexSet<TermPiece, FxBuildHasher> {
    let (cutter, processor) = (PieceCutter(&trace.history), trace.optimised.processor.number());
    let mut pieces = IndexSet::default();
    let terms = trace.history.terms.cone(trace.results.iter().flatten().copied());
    for root in terms.into_iter().filter(|&term| cutter.is_operation(term)) {
        for inside in cutter.regions(root) {
            let mut leaves = Vec::new();
            let term = cutter.term(root, &inside, &mut leaves);
            if (1..=FIRST_SYMBOL).contains(&leaves.len()) {
                let variables = leaves.iter().map(|&leaf| trace.history.own_facts[usize::from(leaf)].into()).collect();
                let piece = TermPiece { term, variables, mode: trace.history.mode, processor };
                pieces.insert(if piece.has_floats() {
                    piece
                } else {
                    TermPiece { mode: FloatMode::default(), ..piece }
                });
            }
        }
    }
    pieces
}

/// The operations of one piece.
type PieceOperations = BTreeSet<Id>;

struct PieceCutter<'c>(&'c History<'c>);

impl PieceCutter<'_> {
    fn constant(&self, term: Id) -> Option<u64> {
        self.0.own_facts[usize::from(term)].as_constant()
    }

    /// Whether a piece can hold it.
    fn is_operation(&self, term: Id) -> bool {
        let op = self.0.terms[term].op;
        op.arity() > 0 && !op.is_access() && !op.is_opaque() && self.constant(term).is_none()
    }

    /// The operations that a region reads.
    fn fringe(&self, region: &PieceOperations) -> PieceOperations {
        let operands = region.iter().flat_map(|&term| self.0.terms[term].operands()).copied();
        operands.filter(|term| !region.contains(term) && self.is_operation(*term)).collect()
    }

    fn regions(&self, root: Id) -> BTreeSet<PieceOperations> {
        let mut regions = BTreeSet::from([PieceOperations::from([root])]);
        for _ in 1..MAX_OPERATIONS {
            for region in regions.clone() {
                regions.extend(self.fringe(&region).into_iter().map(|term| &region | &PieceOperations::from([term])));
            }
        }
        let deepened = |cone: &PieceOperations| Some(cone | &self.fringe(cone)).filter(|deeper| deeper != cone);
        let cones = std::iter::successors(Some(PieceOperations::from([root])), deepened);
        regions.extend(cones.take_while(|cone| cone.len() <= MAX_CONE));
        regions
    }

    /// The term of a region. What it reads is added to `leaves`, whose places number the variables.
    fn term(&self, id: Id, inside: &PieceOperations, leaves: &mut Vec<Id>) -> RuleTerm {
        let node = self.0.terms[id];
        if let Some(bits) = self.constant(id) {
            return RuleTerm::literal(node.width, bits);
        }
        if !inside.contains(&id) {
            let number = leaves.iter().position(|&leaf| leaf == id).unwrap_or(leaves.len());
            leaves.extend((number == leaves.len()).then_some(id));
            return RuleTerm::unknown(node.width, number);
        }
        let mut operands = node.operands().to_vec();
        // One order for operands that commute, so that like pieces are one.
        if node.op.commutes() {
            let op = |operand: Id| inside.contains(&operand).then(|| self.0.terms[operand].op);
            operands[..2]
                .sort_by_key(|&operand| (self.constant(operand).is_some(), op(operand).is_none(), op(operand)));
        }
        RuleTerm::apply(
            node.op,
            node.width,
            operands.into_iter().map(|operand| self.term(operand, inside, leaves)).collect(),
        )
    }
}
