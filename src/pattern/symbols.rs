//! Decides whether `+`, `-` and `*` work on integers or on floats.
//!
//! A value in a pattern has a width and no other type. So a symbol is a float operator if anything takes its result or
//! one of its operands for a float, and an integer one otherwise.

use super::draft::{Content, Draft};
use super::literal::Literal;
use crate::ir::Op;

impl Draft {
    /// Applies a symbol. [`Op::FNeg`] is the float form of a difference from zero.
    pub(super) fn apply_symbol(&mut self, on_integers: Op, on_floats: Op, operands: &[usize]) -> usize {
        let term = self.apply(on_integers, operands);
        self.terms[term].on_floats = Some(on_floats);
        self.has_symbols = true;
        term
    }

    /// Gives its float operator to each symbol that is known by now to need it.
    #[inline]
    pub(super) fn settle_symbols(&mut self) {
        if self.has_symbols {
            self.spread_floats();
        }
    }

    fn spread_floats(&mut self) {
        let pairs = self.pairs_of_one_type();
        let mut is_spreading = true;
        while std::mem::take(&mut is_spreading) {
            for &[first, second] in &pairs {
                if self.terms[first].is_float != self.terms[second].is_float {
                    self.terms[first].is_float = true;
                    self.terms[second].is_float = true;
                    is_spreading = true;
                }
            }
        }
        for term in 0..self.terms.len() {
            if self.terms[term].is_float {
                self.take_float_operator(term);
            }
        }
    }

    fn pairs_of_one_type(&self) -> Vec<[usize; 2]> {
        let mut pairs = self.equal_widths.to_vec();
        for (index, term) in self.terms.iter().enumerate() {
            match term.content {
                Content::Apply(Op::Select, [_, first, second]) => pairs.extend([[index, first], [index, second]]),
                Content::Apply(_, [first, second, _]) if term.on_floats.is_some() => {
                    pairs.extend([[index, first], [index, second]]);
                }
                _ => {}
            }
        }
        pairs
    }

    fn take_float_operator(&mut self, term: usize) {
        let on_floats = self.terms[term].on_floats.take();
        let (Some(op), Content::Apply(_, operands @ [first, second, _])) = (on_floats, self.terms[term].content) else {
            return;
        };
        self.read_as_float(first);
        self.read_as_float(second);
        self.terms[term].content = Content::Apply(op, operands);
        // The e-graph holds a negation as an `xor` with the sign bit, which takes the place of the zero.
        if op == Op::FNeg {
            self.terms[first].content = Content::Literal(Literal::Sign);
            self.terms[term].content = Content::Apply(Op::Xor, [second, first, 0]);
        }
    }
}
