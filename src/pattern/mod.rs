//! Terms with variables: the language of rules and of the instruction table's meanings.

mod draft;
mod family;
mod literal;
mod macros;
mod misfit;
mod reader;
mod symbols;
mod widths;

pub use draft::{Draft, Variable};
pub use family::{SavedScope, Scope, for_each_member};
pub use macros::Macros;
pub use widths::{WIDTHS, is_graph_shape};

use smallvec::SmallVec;

use crate::ir::{Domain, Id, Node, Op};

/// The bits of a constant that is written as in a rule, if it fits the width.
pub fn constant_bits(word: &str, width: u8) -> Option<u64> {
    literal::Literal::parse(word)?.bits(width)
}

/// The most variables that one pattern may have.
pub const MAX_VARIABLES: usize = 8;

/// Terms at definite widths. Operands come before their users, and [`Op::Input`] nodes number the variables.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    pub nodes: Vec<Node>,
    /// The width of each variable.
    pub variable_widths: [u8; MAX_VARIABLES],
    /// The variables that match only constants, as a set of bits.
    pub constant_variables: u8,
}

impl Pattern {
    /// The value of one of the terms, given those of the variables. A shared term is evaluated at each use.
    pub fn evaluate<D: Domain>(&self, domain: &mut D, term: Id, variables: &[D::Value]) -> D::Value {
        let node = &self[term];
        match node.op {
            Op::Input => variables[node.payload() as usize],
            Op::Const => domain.constant(node.width, node.payload()),
            op => {
                let mut operands = [self.evaluate(domain, node[0], variables); 3];
                for index in 1..op.arity() {
                    operands[index] = self.evaluate(domain, node[index], variables);
                }
                domain.apply(op, node.width, &operands[..op.arity()])
            }
        }
    }

    /// How many operations deep a term is.
    pub fn depth(&self, term: Id) -> usize {
        self[term].operands().iter().map(|&operand| self.depth(operand) + 1).max().unwrap_or(0)
    }

    /// The numbers of a term's operands, if they are all variables.
    pub fn plain_operands(&self, term: Id) -> Option<SmallVec<[usize; 3]>> {
        let number = |&operand: &Id| (self[operand].op == Op::Input).then(|| self[operand].payload() as usize);
        self[term].operands().iter().map(number).collect()
    }
}

impl std::ops::Index<Id> for Pattern {
    type Output = Node;

    #[inline]
    fn index(&self, term: Id) -> &Node {
        &self.nodes[usize::from(term)]
    }
}
