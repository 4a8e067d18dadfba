//! A DAG in the long form of the s-expression language.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;
use symbolic_expressions::Sexp;

use super::kinds::{ReadAs, floats, sign_operation};
use super::{free_prefix, parameter_names};
use crate::ir::bits::signed;
use crate::ir::float::{Format, class, relation};
use crate::ir::{Convention, Dag, Id, Op, Output, Parameter, Scalar, Slot, Type};
use crate::read::is_reserved;
use crate::syntax::escape;

/// How many operations nest before one gets a name. This also bounds recursion.
const MAX_DEPTH: u8 = 5;

/// The DAG as one `(dag ...)` form and a newline.
///
/// Each node that has a comment gets a `let` of its own, with the comment at the end of its line. Other nodes are
/// written where they are used, unless they are shared or deeply nested.
pub fn sexpr(dag: &Dag, comments: &FxHashMap<Id, String>) -> String {
    let parameters: Vec<_> = parameter_names(dag).iter().map(|name| parameter_atom(name)).collect();
    let (prefix, names) = (free_prefix(&parameters), vec![None; dag.nodes.len()]);
    let mut writer = SexprWriter { dag, floats: floats(dag), parameters, names };

    let mut text = format!("(dag {}", atom(&dag.name));
    let inputs = dag.parameters.iter().zip(&writer.parameters).map(|(parameter, name)| input(parameter, name));
    let inputs = Some(list("in", inputs)).filter(|_| !dag.parameters.is_empty());
    for clause in settings(dag).into_iter().chain(inputs) {
        let _ = write!(text, "\n  {clause}");
    }
    for (number, id) in named_nodes(dag, comments).into_iter().enumerate() {
        let name = format!("{prefix}{number}");
        let definition = writer.definition(id);
        let _ = write!(
            text,
            "\n  {}",
            if dag[id].op == Op::Store { definition } else { list("let", [word(&name), definition]) }
        );
        if let Some(comment) = comments.get(&id) {
            let _ = write!(text, " ; {}", comment.replace(['\n', '\r'], " "));
        }
        writer.names[usize::from(id)] = Some(name);
    }
    let _ = writeln!(text, "\n  {})", list("out", dag.outputs.iter().map(|output| writer.output(output))));
    text
}

fn word(text: impl Display) -> Sexp {
    Sexp::String(text.to_string())
}

fn list(head: impl Display, rest: impl IntoIterator<Item = Sexp>) -> Sexp {
    Sexp::List([word(head)].into_iter().chain(rest).collect())
}

fn is_atom_character(character: char) -> bool {
    character.is_alphanumeric() || "_.$-".contains(character)
}

/// A name as one atom.
fn atom(name: &str) -> String {
    escape(name, |_, character| is_atom_character(character))
}

/// Escaping its first character keeps a parameter's name from being read as something else.
fn parameter_atom(name: &str) -> String {
    escape(name, |at, character| is_atom_character(character) && !(at == 0 && is_reserved(name)))
}

/// The denormal modes are always stated, so that no default can change them.
fn settings(dag: &Dag) -> Vec<Sexp> {
    let [single, rest] = [32, 64].map(|width| dag.mode.flushing(width).word());
    let modes = if single == rest { &[single][..] } else { &["f32", single, "f16", rest] };
    let convention = Convention::NAMES.into_iter().find(|&(_, it)| it == dag.convention && it != Convention::Bare);
    let settings = [
        Some(list("denormals", modes.iter().map(word))),
        (!dag.mode.ieee).then(|| list("ieee", [word("off")])),
        (!dag.mode.dx10_clamp).then(|| list("dx10-clamp", [word("off")])),
        convention.map(|(name, _)| list("convention", [word(name)])),
        dag.processor.as_ref().map(|name| list("processor", [word(atom(name))])),
        dag.wave_size.map(|lanes| list("wave-size", [word(lanes)])),
    ];
    settings.into_iter().flatten().collect()
}

fn input(parameter: &Parameter, name: &str) -> Sexp {
    let promise = parameter.promise;
    let bits = |head, bits: u64| (bits != 0).then(|| list(head, [word(format!("{bits:#x}"))]));
    let properties = [
        Some(word(parameter.ty)),
        parameter.uniform.then(|| word("uniform")),
        parameter.extension.word().map(word),
        bits("zeros", promise.zeros),
        bits("ones", promise.ones),
        (promise.sign_bits > 0).then(|| list("sign-bits", [word(promise.sign_bits)])),
        (promise.never != 0).then(|| list("nofpclass", class::words(promise.never).map(word))),
    ];
    list(name, properties.into_iter().flatten())
}

/// The nodes that get a `let`, in order.
fn named_nodes(dag: &Dag, comments: &FxHashMap<Id, String>) -> Vec<Id> {
    let uses = dag.use_counts_from(dag.roots().chain(comments.keys().copied()));
    let (mut named, mut depths) = (Vec::new(), vec![0; dag.nodes.len()]);
    for (index, node) in dag.nodes.iter().enumerate().filter(|&(index, _)| uses[index] > 0) {
        let depth = node.operands().iter().map(|&operand| depths[usize::from(operand)] + 1).max().unwrap_or(0);
        // An access must keep its place among the others.
        if node.op.is_access()
            || comments.contains_key(&index.into())
            || depth >= MAX_DEPTH
            || (depth > 0 && uses[index] > 1)
        {
            named.push(index.into());
        } else {
            depths[index] = depth;
        }
    }
    named
}

struct SexprWriter<'d> {
    dag: &'d Dag,
    floats: Vec<bool>,
    parameters: Vec<String>,
    /// The name of each node that has had its `let`.
    names: Vec<Option<String>>,
}

impl SexprWriter<'_> {
    fn type_of(&self, id: Id) -> Scalar {
        Scalar::new(self.dag[id].width, self.floats[usize::from(id)])
    }

    /// The bits of a constant that is written as a literal.
    fn literal(&self, id: Id) -> Option<u64> {
        self.dag[id].as_constant().filter(|_| self.names[usize::from(id)].is_none())
    }

    fn output(&self, output: &Output) -> Sexp {
        let lane = |lane: &Option<Id>| match *lane {
            Some(id) if output.element.is_bfloat => {
                list("bitcast", [word(output.element), self.operand(id, ReadAs::Integer)])
            }
            Some(id) => self.operand(id, ReadAs::of(output.element)),
            None => list(output.element, [word("poison")]),
        };
        let value = match &output.lanes[..] {
            [only] => lane(only),
            lanes => list("build_vector", lanes.iter().map(lane)),
        };
        output.extension.word().into_iter().fold(value, |value, extension| list(extension, [value]))
    }

    /// A use of a node in a place that implies its type, so that a literal need not state it.
    fn implied_operand(&self, id: Id, read_as: ReadAs) -> Sexp {
        match self.literal(id) {
            Some(bits) => number(bits, read_as.scalar(self.dag[id].width)),
            None => self.operand(id, read_as),
        }
    }

    /// A use of a node in any place.
    fn operand(&self, id: Id, read_as: ReadAs) -> Sexp {
        let wanted = read_as.scalar(self.dag[id].width);
        if let Some(bits) = self.literal(id) {
            return list(wanted, [number(bits, wanted)]);
        }
        let value = self.names[usize::from(id)].as_ref().map_or_else(|| self.definition(id), word);
        if wanted == self.type_of(id) { value } else { list("bitcast", [word(wanted), value]) }
    }

    fn definition(&self, id: Id) -> Sexp {
        let (node, ty) = (&self.dag[id], self.type_of(id));
        if let Some((operators, operand)) = sign_operation(self.dag, node).filter(|_| ty.is_float) {
            return operators.iter().fold(self.operand(operand, ReadAs::Float), |value, op| list(op.name(), [value]));
        }
        let constant = |index: usize| self.dag[node[index]].as_constant();
        let (mut head, mut predicate, mut shown) = (node.op.name().to_owned(), None, node.op.arity());
        match node.op {
            Op::Const => return list(ty, [number(node.payload(), ty)]),
            Op::Input => return self.input(node.payload() as usize),
            Op::Eq | Op::Ne | Op::Ult | Op::Ule | Op::Slt | Op::Sle => {
                (head, predicate) = ("icmp".to_owned(), Some(node.op.name()));
            }
            Op::FCmp => (predicate, shown) = (constant(2).map(|set| relation::NAMES[set as usize % 16]), 2),
            Op::CvtUbyte if let Some(byte) = constant(1) => (head, shown) = (format!("{head}{}", byte % 4), 1),
            _ => {}
        }

        let slots = node.op.operands();
        let states_type = match node.op.result() {
            Slot::Count => true,
            Slot::Int | Slot::Float => matches!(slots[0], Slot::OtherInt | Slot::OtherFloat),
            _ => false,
        };
        // One operand of the operator's own type implies the type of the others.
        let mut is_known = (0..shown).any(|index| slots[index].is_own_type() && self.literal(node[index]).is_none());
        let operands = (0..shown).map(|index| {
            let is_implied = match slots[index] {
                slot if slot.is_own_type() => std::mem::replace(&mut is_known, true),
                Slot::Count => self.dag[node[index]].width == self.dag[node[0]].width.min(32),
                Slot::Half | Slot::OtherInt | Slot::OtherFloat => false,
                _ => true,
            };
            let read_as = ReadAs::of(ty).operand(slots[index]);
            if is_implied { self.implied_operand(node[index], read_as) } else { self.operand(node[index], read_as) }
        });
        let words = self.dag.flags[usize::from(id)].words().map(word).chain(predicate.map(word));
        list(head, words.chain(states_type.then(|| word(ty))).chain(operands))
    }

    fn input(&self, number: usize) -> Sexp {
        let input = self.dag.inputs[number];
        let name = word(&self.parameters[input.parameter]);
        let Type { element, lanes } = self.dag.parameters[input.parameter].ty;
        let lane = if lanes == 1 { name } else { list("extractelement", [name, word(input.lane)]) };
        if element.is_bfloat { list("bitcast", [word(Scalar::int(16)), lane]) } else { lane }
    }
}

/// A constant as it is written where its type is implied.
pub fn literal(bits: u64, ty: Scalar) -> String {
    number(bits, ty).to_string()
}

/// Floats are decimal where that is exact, and small integers too. All else is written as bits.
fn number(bits: u64, ty: Scalar) -> Sexp {
    match ty {
        Scalar { is_float: true, width, .. } if !Format::of(width).is_nan(bits) => {
            let value = Format::of(width).decode(bits);
            word(if width == 64 { format!("{value:?}") } else { format!("{:?}", value as f32) })
        }
        Scalar { width: 1, .. } => word(bits == 1),
        Scalar { is_float: false, width, .. } if (-64..=128).contains(&signed(bits, width)) => {
            if bits <= 128 {
                word(bits)
            } else {
                word(signed(bits, width))
            }
        }
        _ => word(format!("{bits:#x}")),
    }
}
