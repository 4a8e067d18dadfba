//! What is known of a variable, as an input of a DAG can promise it.

use super::idiom::IdiomList;
use super::term::RuleTerm;
use crate::analysis::Facts;
use crate::ir::{Dag, Extension, Id, Output, Parameter, Promise, Scalar};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct VariableFacts {
    pub width: u8,
    pub uniform: bool,
    pub zeros: u64,
    pub ones: u64,
    /// 0 if nothing is known.
    pub sign_bits: u8,
    pub never: u16,
}

impl From<Facts> for VariableFacts {
    fn from(Facts { width, uniform, zeros, ones, sign_bits, never, .. }: Facts) -> Self {
        let is_implied = Facts::from_bits(width, zeros, ones).tightened().sign_bits >= sign_bits;
        Self { width, uniform, zeros, ones, sign_bits: if is_implied { 0 } else { sign_bits }, never }
    }
}

impl VariableFacts {
    /// The same variable with nothing known of its value.
    pub fn forgotten(self) -> Self {
        Self { width: self.width, uniform: self.uniform, ..Self::default() }
    }

    fn promise(self) -> Promise {
        let Self { zeros, ones, sign_bits, never, .. } = self;
        Promise { zeros, ones, sign_bits, never }
    }

    pub fn facts(self) -> Facts {
        Facts { uniform: self.uniform, ..Facts::promised(self.width, self.promise()) }.tightened()
    }

    /// Conditions that say just this of a variable.
    pub fn conditions(self, variable: &RuleTerm) -> Vec<RuleTerm> {
        let significant = if self.sign_bits == 0 { 0 } else { self.width - self.sign_bits + 1 };
        let operands = [
            RuleTerm::literal(self.width, self.zeros),
            RuleTerm::literal(self.width, self.ones),
            RuleTerm::literal(self.width.min(32), significant.into()),
            RuleTerm::literal(32, self.never.into()),
        ];
        let telling = operands.iter().enumerate().filter(|(_, operand)| operand.as_literal() != Some(0));
        telling.filter_map(|(number, operand)| IdiomList::Facts.phrase(number, 1, &[variable, operand])).collect()
    }

    /// Adds an input that promises this.
    pub fn add_input(self, dag: &mut Dag, name: &str) -> Id {
        dag.add_parameter(Parameter {
            name: name.trim_start_matches(['?', '#']).to_owned(),
            // Only a float can be promised classes.
            ty: Scalar::new(self.width, self.never != 0).into(),
            uniform: self.uniform,
            extension: Extension::Garbage,
            promise: self.promise(),
        })[0]
    }
}

/// The DAG with this node as its one result.
pub fn with_result(dag: Dag, result: Id) -> Dag {
    let element = Scalar::int(dag[result].width);
    Dag { outputs: vec![Output { element, extension: Extension::Garbage, lanes: vec![Some(result)] }], ..dag }
}
