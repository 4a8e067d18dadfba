//! A piece as a function of its own.
//!
//! The edge of a piece must cost neither compiler anything, or its cost would pass for a missed optimisation. So
//! values cross it in the bank that they live in, packed lanes cross it together, and a condition does not cross it as
//! it is. Nothing is promised of a value that is cut: a piece on which the difference rests on known bits has to keep
//! the operations that show them, where `llc` can see them too.

use egg::Language;
use rustc_hash::FxHashMap;

use super::{Piece, Whole};
use crate::ir::{Convention, Dag, Domain, Extension, Flags, Id, Op, Output, Parameter, Promise, Scalar, Type};
use crate::missed::shape::letter;
use crate::write;

/// The name of every piece's function, so that equal pieces have equal texts.
pub const NAME: &str = "piece";

impl Whole {
    /// The piece in LLVM IR, with the DAG's flags and float modes.
    pub fn function(&self, piece: &Piece) -> String {
        let dag = Dag { name: NAME.to_owned(), mode: self.dag.mode, ..Dag::default() };
        let operations = &self.operations(&piece.members);
        let mut writer = PieceWriter { whole: self, piece, operations, dag, renamed: FxHashMap::default() };
        operations.iter().for_each(|&id| writer.copy(id));
        writer.finish(&self.results(piece, operations));
        let text = write::llvm(&writer.dag);
        if self.has_strict_minimum { text } else { text.replace("imumnum.", "num.") }
    }
}

/// Builds the DAG of one piece.
struct PieceWriter<'w> {
    whole: &'w Whole,
    piece: &'w Piece,
    /// In the DAG's order.
    operations: &'w [Id],
    dag: Dag,
    renamed: FxHashMap<Id, Id>,
}

impl PieceWriter<'_> {
    fn is_scalar(&self, id: Id) -> bool {
        self.whole.is_scalar[usize::from(id)] && !self.piece.is_divergent
    }

    fn computes(&self, id: Id) -> bool {
        self.operations.binary_search(&id).is_ok()
    }

    fn element(&self, id: Id) -> Scalar {
        Scalar::new(self.whole.dag[id].width, self.whole.is_float[usize::from(id)])
    }

    fn copy(&mut self, id: Id) {
        let source = &self.whole.dag;
        let node = source[id].map_children(|operand| match self.renamed.get(&operand) {
            Some(&known) => known,
            None if source[operand].op == Op::Const => self.dag.push(source[operand], Flags::empty()),
            None => self.input(operand),
        });
        self.renamed.insert(id, self.dag.push(node, source.flags[usize::from(id)]));
    }

    fn parameter(&mut self, ty: Type, like: Id, promise: Promise) -> Vec<Id> {
        let name = letter(self.dag.parameters.len());
        let uniform = self.is_scalar(like);
        self.dag.add_parameter(Parameter { name, ty, uniform, extension: Extension::Garbage, promise })
    }

    /// Two new words, in the bank of a condition.
    fn words(&mut self, condition: Id) -> [Id; 2] {
        [(); 2].map(|()| self.parameter(Scalar::int(32).into(), condition, Promise::default())[0])
    }

    /// Makes an input of a value from outside. A condition comes from a comparison, as it would in a kernel.
    fn input(&mut self, id: Id) -> Id {
        let source = &self.whole.dag;
        if source[id].width == 1 {
            let words = self.words(id);
            self.renamed.insert(id, self.dag.apply(Op::Eq, 1, &words));
            return self.renamed[&id];
        }
        let is_outside = |pair: &&[Id; 2]| pair.iter().all(|lane| !self.computes(*lane));
        let lanes = self.whole.pairs.get(&id).filter(is_outside).map_or(vec![id], |pair| pair.to_vec());
        let own = (source[id].op == Op::Input).then(|| source.inputs[source[id].payload() as usize].parameter);
        let promise = own.map(|number| source.parameters[number].promise).unwrap_or_default();
        let inputs = self.parameter(Type { element: self.element(id), lanes: lanes.len() as u16 }, id, promise);
        if let Some(number) = own {
            self.dag.parameters.last_mut().expect("one was added").extension = source.parameters[number].extension;
        }
        self.renamed.extend(lanes.into_iter().zip(inputs));
        self.renamed[&id]
    }

    fn finish(&mut self, results: &[Id]) {
        let whole = self.whole;
        for &id in self.operations {
            if let Some(&[low, high]) = whole.pairs.get(&id).filter(|pair| pair[0] == id)
                && self.computes(high)
            {
                self.dag.lane_pairs.push([self.renamed[&low], self.renamed[&high]]);
            }
        }
        if results.iter().any(|&id| self.stays_scalar(id)) {
            self.dag.convention = Convention::Shader;
        }
        for &id in results {
            match whole.pairs.get(&id).filter(|pair| pair.iter().all(|lane| results.contains(lane))) {
                Some(pair) if pair[0] == id => self.output(id, pair.map(|lane| self.renamed[&lane]).to_vec()),
                Some(_) => {}
                // A condition goes to a `select`, as it would in a kernel.
                None if whole.dag[id].width == 1 => {
                    let [yes, no] = self.words(id);
                    let selected = self.dag.apply(Op::Select, 32, &[self.renamed[&id], yes, no]);
                    self.output(id, vec![selected]);
                }
                None => self.output(id, vec![self.renamed[&id]]),
            }
        }
    }

    fn stays_scalar(&self, result: Id) -> bool {
        self.is_scalar(result) && !self.whole.in_vgprs.contains(&result)
    }

    /// A shader returns integers in SGPRs, and `half` and `float` in VGPRs. The bare convention has only VGPRs.
    fn output(&mut self, result: Id, mut lanes: Vec<Id>) {
        let mut width = self.dag[lanes[0]].width;
        if self.whole.is_odd(result) {
            width = width.next_multiple_of(32);
            lanes = vec![self.dag.apply(Op::ZExt, width, &lanes)];
        }
        let is_float = !self.stays_scalar(result);
        if is_float && width == 64 && self.dag.convention == Convention::Shader {
            width = 32;
            lanes = [Op::Trunc, Op::Hi].map(|half| self.dag.apply(half, width, &lanes)).to_vec();
        }
        let lanes = lanes.into_iter().map(Some).collect();
        self.dag.outputs.push(Output { element: Scalar::new(width, is_float), extension: Extension::Garbage, lanes });
    }
}
