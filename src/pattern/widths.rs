//! Finds every choice of widths at which a draft is well typed.

use smallvec::SmallVec;

use super::draft::{Content, Draft};
use super::{MAX_VARIABLES, Pattern};
use crate::ir::{FloatMode, Id, Node, Op, Slot, Word, fold};

/// The widths of e-classes. The order is the preference where a pattern leaves one open.
pub const WIDTHS: [u8; 4] = [32, 64, 16, 1];

/// A set of indices into [`WIDTHS`].
pub(super) type WidthSet = u8;
pub(super) const ANY_WIDTH: WidthSet = 0b1111;

/// Choices tried for one draft before it is given up as having none.
const MAX_TRIALS: u32 = 100_000;

pub(super) fn width_set(width: u8) -> WidthSet {
    WIDTHS.iter().position(|&known| known == width).map_or(0, |index| 1 << index)
}

/// Whether the e-graph can hold this operator at these widths. Others are expanded on the way in.
pub fn is_graph_shape(op: Op, result: u8, operands: &[u8]) -> bool {
    let first_own = op.operands().iter().zip(operands).find(|(slot, _)| is_own(**slot));
    let own = first_own.map_or(if is_own(op.result()) { result } else { 32 }, |(_, &width)| width);
    let fits = |slot: Slot, width: u8| match slot {
        Slot::Int | Slot::Any => width == own && (own > 1 || matches!(op, Op::And | Op::Or | Op::Xor | Op::Select)),
        Slot::Float => width == own && own > 1,
        Slot::Count => width == own.min(32),
        Slot::Half => width * 2 == own,
        Slot::Bit => width == 1,
        Slot::I16 | Slot::F16 => width == 16,
        Slot::I64 => width == 64,
        Slot::I32 | Slot::F32 => width == 32,
        Slot::OtherInt | Slot::OtherFloat => match op {
            Op::ZExt | Op::SExt => width * 2 == own || (width == 1 && own <= 32),
            Op::FpExt => width * 2 == own,
            Op::Trunc | Op::FpTrunc => width == own * 2,
            Op::SiToFp | Op::UiToFp => width == own.min(32),
            _ => own == width.min(32),
        },
    };
    let is_right = |slot: Slot, width: u8| width_set(width) != 0 && fits(slot, width);
    is_right(op.result(), result) && op.operands().iter().zip(operands).all(|(&slot, &width)| is_right(slot, width))
}

fn is_own(slot: Slot) -> bool {
    matches!(slot, Slot::Int | Slot::Float | Slot::Any)
}

/// A backtracking search over groups of terms that must have one width.
struct Search<'d> {
    draft: &'d Draft,
    /// For each term, the first term of its group.
    group: SmallVec<[usize; 32]>,
    allowed: SmallVec<[WidthSet; 32]>,
    chosen: SmallVec<[u8; 32]>,
    /// Groups that start at or after this term take only their first workable width.
    distinguishing: usize,
    trials: u32,
    found: Vec<Pattern>,
}

impl Draft {
    /// The draft at each choice of widths for the terms up to `last_distinguishing`.
    pub fn instances(&self, last_distinguishing: Id) -> Vec<Pattern> {
        self.search(usize::from(last_distinguishing) + 1)
    }

    /// The draft at the first choice of widths that works.
    pub fn first_instance(&self) -> Option<Pattern> {
        self.search(0).pop()
    }

    fn search(&self, distinguishing: usize) -> Vec<Pattern> {
        let mut group: SmallVec<[usize; 32]> = (0..self.terms.len()).collect();
        let mut join = |mut a: usize, mut b: usize| {
            while group[a] != a || group[b] != b {
                (a, b) = (group[a], group[b]);
            }
            group[a.max(b)] = a.min(b);
        };
        for (index, term) in self.terms.iter().enumerate() {
            let Content::Apply(op, operands) = term.content else { continue };
            let mut first = is_own(op.result()).then_some(index);
            for (_, &operand) in op.operands().iter().zip(&operands).filter(|(slot, _)| is_own(**slot)) {
                join(*first.get_or_insert(operand), operand);
            }
        }
        for &[a, b] in &self.equal_widths {
            join(a, b);
        }
        let mut allowed = SmallVec::from_elem(ANY_WIDTH, group.len());
        for (index, term) in self.terms.iter().enumerate() {
            group[index] = group[group[index]];
            allowed[group[index]] &= term.widths;
        }
        let chosen = SmallVec::from_elem(0, group.len());
        let mut search = Search { draft: self, group, allowed, chosen, distinguishing, trials: 0, found: Vec::new() };
        search.choose_from(0);
        search.found
    }
}

impl Search<'_> {
    /// Whether some choice for the terms from `start` on works.
    fn choose_from(&mut self, start: usize) -> bool {
        for index in start..self.group.len() {
            if self.group[index] == index {
                return self.branch(index);
            }
            self.chosen[index] = self.chosen[self.group[index]];
            if !self.is_well_typed(index) {
                return false;
            }
        }
        self.found.push(self.pattern());
        true
    }

    fn branch(&mut self, index: usize) -> bool {
        let mut any = false;
        for width in WIDTHS {
            self.chosen[index] = width;
            self.trials += 1;
            if self.trials < MAX_TRIALS && self.allowed[index] & width_set(width) != 0 && self.is_well_typed(index) {
                any |= self.choose_from(index + 1);
            }
            if any && index >= self.distinguishing {
                break;
            }
        }
        any
    }

    fn is_well_typed(&self, index: usize) -> bool {
        let width = self.chosen[index];
        match self.draft.terms[index].content {
            Content::Variable(_) => true,
            Content::WidthOf(_) => width > 1,
            Content::Literal(literal) => literal.bits(width).is_some(),
            Content::Apply(op, operands) => {
                is_graph_shape(op, width, &operands.map(|term| self.chosen[term])[..op.arity()])
            }
        }
    }

    fn pattern(&self) -> Pattern {
        let mut nodes = Vec::<Node>::with_capacity(self.chosen.len());
        for (term, &width) in self.draft.terms.iter().zip(&self.chosen) {
            nodes.push(match term.content {
                Content::Variable(number) => Node::input(width, number),
                Content::WidthOf(inner) => Node::constant(width, self.chosen[inner].into()),
                Content::Literal(literal) => Node::constant(width, literal.bits(width).unwrap_or_default()),
                Content::Apply(op, operands) => {
                    folded(Node::new(op, width, &operands.map(Id::from)[..op.arity()]), &nodes)
                }
            });
        }
        let mut pattern = Pattern { nodes, variable_widths: [0; MAX_VARIABLES], constant_variables: 0 };
        for (number, variable) in self.draft.variables.iter().enumerate() {
            pattern.variable_widths[number] = self.chosen[variable.term];
            pattern.constant_variables |= u8::from(variable.name.starts_with('#')) << number;
        }
        pattern
    }
}

/// Integer operations on literals become literals, so that `(not sign)` on a left side matches a constant.
fn folded(node: Node, earlier: &[Node]) -> Node {
    if node.operands().iter().any(|&operand| earlier[usize::from(operand)].op != Op::Const) {
        return node;
    }
    let word = |&operand: &Id| {
        let operand = earlier[usize::from(operand)];
        Word { bits: operand.payload(), width: operand.width }
    };
    let words: SmallVec<[Word; 3]> = node.operands().iter().map(word).collect();
    let is_foldable = !node.op.operands().iter().any(|slot| slot.is_float()) && !node.op.is_access();
    let bits = is_foldable.then(|| fold(node.op, node.width, &words, FloatMode::default())).flatten();
    bits.map_or(node, |bits| Node::constant(node.width, bits))
}
