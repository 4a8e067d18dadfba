//! The nodes of a dump as one `(dag ...)` form.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::float::{FloatReading, reading};
use super::line::{DumpNode, DumpOperand, Leaf};
use crate::ir::Op;
use crate::ir::float::Format;
use crate::syntax::{Diagnostic, Span, escape};

/// The nodes that are not one operator on all their operands: an expression for each result, where `$n` is operand `n`.
#[rustfmt::skip]
const EXPANSIONS: &[(&str, &[&str])] = &[
    ("AssertZext", &["$0"]), ("AssertSext", &["$0"]), ("AssertAlign", &["$0"]), ("AssertNoFPClass", &["$0"]),
    ("merge_values", &["$0", "$1", "$2", "$3"]),
    ("ptradd", &["(add $0 $1)"]),
    ("fp_round", &["(fp_round $0)"]),
    ("select_cc", &["(select (setcc $0 $1 $4) $2 $3)"]),
    ("uaddo", &["(add $0 $1)", "(carry $0 $1)"]),
    ("usubo", &["(sub $0 $1)", "(ult $0 $1)"]),
    ("saddo", &["(add $0 $1)", "(sadd.overflow $0 $1)"]),
    ("ssubo", &["(sub $0 $1)", "(ssub.overflow $0 $1)"]),
    ("umulo", &["(mul $0 $1)", "(umul.overflow $0 $1)"]),
    ("smulo", &["(mul $0 $1)", "(smul.overflow $0 $1)"]),
    ("uaddo_carry", &["(addc $0 $1 $2)", "(carry_on $0 $1 $2)"]),
    ("addcarry", &["(addc $0 $1 $2)", "(carry_on $0 $1 $2)"]),
    ("usubo_carry", &["(subb $0 $1 $2)", "(borrow_on $0 $1 $2)"]),
    ("subcarry", &["(subb $0 $1 $2)", "(borrow_on $0 $1 $2)"]),
    ("umul_lohi", &["(mul $0 $1)", "(mulhu $0 $1)"]),
    ("smul_lohi", &["(mul $0 $1)", "(mulhs $0 $1)"]),
    ("udivrem", &["(udiv $0 $1)", "(urem $0 $1)"]),
    ("sdivrem", &["(sdiv $0 $1)", "(srem $0 $1)"]),
    ("abdu", &["(sub (umax $0 $1) (umin $0 $1))"]),
    ("abds", &["(sub (smax $0 $1) (smin $0 $1))"]),
    ("ffrexp", &["(frexp.mant $0)", "(frexp.exp $0)"]),
    ("fsincos", &["(sin $0)", "(cos $0)"]),
    // AMDGPU's own, which may have `AMDGPUISD::` before them.
    ("EXP", &["(amdgcn.exp2 $0)"]),
    ("LOG", &["(amdgcn.log $0)"]),
    ("CARRY", &["(zext (carry $0 $1))"]),
    ("BORROW", &["(zext (ult $0 $1))"]),
    ("BFM", &["(shl (sub (shl 1 $0) 1) $1)"]),
    ("FFBH_I32", &["(ffbh (xor $0 (ashr $0 31)))"]),
    ("MAD_U24", &["(add (mul.u24 $0 $1) $2)"]),
    ("MAD_I24", &["(add (mul.i24 $0 $1) $2)"]),
    ("MAD_U64_U32", &["(add (umul_wide $0 $1) $2)", "(carry (umul_wide $0 $1) $2)"]),
    ("MAD_I64_I32", &["(add (smul_wide $0 $1) $2)", "(xor (slt (add (smul_wide $0 $1) $2) 0) (sadd.overflow (smul_wide $0 $1) $2))"]),
    ("FMIN_LEGACY", &["(select (fcmp olt $0 $1) $0 $1)"]),
    ("FMAX_LEGACY", &["(select (fcmp oge $0 $1) $0 $1)"]),
    ("FMUL_LEGACY", &["(select (or (fcmp oeq $0 0) (fcmp oeq $1 0)) 0 (fmul $0 $1))"]),
    ("FMIN3", &["(fminnum_ieee (fminnum_ieee $0 $1) $2)"]),
    ("FMAX3", &["(fmaxnum_ieee (fmaxnum_ieee $0 $1) $2)"]),
    ("FMINIMUM3", &["(minimum (minimum $0 $1) $2)"]),
    ("FMAXIMUM3", &["(maximum (maximum $0 $1) $2)"]),
    ("SMIN3", &["(smin (smin $0 $1) $2)"]),
    ("SMAX3", &["(smax (smax $0 $1) $2)"]),
    ("UMIN3", &["(umin (umin $0 $1) $2)"]),
    ("UMAX3", &["(umax (umax $0 $1) $2)"]),
];

/// A node's name, and the number of one of its results.
type NodeResult<'t> = (&'t str, usize);

pub struct Translation {
    pub text: String,
    /// What each float constant that several floats print as was taken for.
    pub guesses: IndexSet<String>,
    /// Where each piece of the text starts, and the opcode that it comes from.
    origins: Vec<(usize, Span)>,
}

impl Translation {
    pub fn origin(&self, at: usize) -> Option<Span> {
        self.origins.iter().rev().find(|(start, _)| *start <= at).map(|(_, span)| span.clone())
    }
}

struct Translator<'n, 't> {
    nodes: IndexMap<&'t str, &'n DumpNode<'t>>,
    /// Dumps mark the divergent nodes, but people also write nodes by hand.
    marks_divergence: bool,
    /// Each input's declaration, and the opcode of the node that gives it or else first reads it.
    inputs: IndexMap<String, (String, Span)>,
    lets: Vec<(String, Span)>,
    guesses: IndexSet<String>,
}

/// Whether the node computes from its operands alone. Others, such as loads and copies, are the edge of the DAG.
fn is_computed(node: &DumpNode) -> bool {
    let is_chained = node.types.iter().any(|ty| matches!(*ty, "ch" | "glue")) && node.opcode != "merge_values";
    let reads_machine = ["readfirstlane", "workitem.id", "workgroup.id"].iter().any(|word| node.opcode.contains(word));
    // An operator that has lost its operands is a mistake, and no input.
    let is_leaf = node.operands.is_empty() && Op::spelled(node.opcode).is_none();
    !is_chained && !reads_machine && !is_leaf
}

fn name((id, result): NodeResult) -> String {
    let id = id.replace("0x", "n");
    if result == 0 { id } else { format!("{id}.{result}") }
}

/// A word of the dump as one atom.
fn atom(word: &str) -> String {
    escape(word, |_, character| character.is_ascii_alphanumeric() || "_.:+-".contains(character))
}

fn values<'n, 't>(node: &'n DumpNode<'t>) -> impl DoubleEndedIterator<Item = NodeResult<'t>> + 'n {
    node.operands
        .iter()
        .filter_map(|operand| if let DumpOperand::Value(id, n) = *operand { Some((id, n)) } else { None })
}

/// The results are the computed values that nothing reads, or that a node at the edge does.
pub fn translate(lines: &[DumpNode], unit: Span) -> Result<Translation, Diagnostic> {
    let mut nodes = IndexMap::<_, &DumpNode>::new();
    for node in lines {
        // A tree that LLVM prints for an error repeats shared nodes.
        let first = *nodes.entry(node.id).or_insert(node);
        if (first.opcode, first.detail, &first.operands) != (node.opcode, node.detail, &node.operands) {
            let error = Diagnostic::new(node.span.clone(), format!("`{}` is defined twice", node.id));
            return Err(error.with_help("a line of other text between two DAGs keeps them apart"));
        }
    }
    let read: FxHashSet<&str> = lines.iter().flat_map(values).map(|(id, _)| id).collect();
    let marks_divergence = lines.iter().any(|node| node.is_divergent);
    let mut translator =
        Translator { nodes, marks_divergence, inputs: IndexMap::new(), lets: Vec::new(), guesses: IndexSet::new() };
    let mut results = IndexSet::new();
    for node in translator.nodes.values() {
        if !is_computed(node) {
            results.extend(values(node).filter(|&value| translator.computing(value).is_some()));
        } else if !read.contains(node.id) {
            let all = (0..node.types.len()).map(|result| (node.id, result));
            results.extend(all.filter(|&value| translator.computing(value).is_some()));
        }
    }
    if results.is_empty() {
        return Err(Diagnostic::new(unit, "these nodes compute no result"));
    }
    translator.define(results.iter().rev().copied().collect())?;

    translator.inputs.sort_by_key(|_, (_, span)| span.start);
    let mut translation = Translation { text: "(dag".to_owned(), guesses: translator.guesses, origins: Vec::new() };
    for (clause, span) in translator.inputs.into_values().chain(translator.lets) {
        translation.origins.push((translation.text.len(), span));
        let _ = write!(translation.text, " {clause}");
    }
    translation.origins.push((translation.text.len(), unit));
    let _ = write!(translation.text, " (out {}))", results.into_iter().map(name).collect::<Vec<_>>().join(" "));
    Ok(translation)
}

impl<'n, 't> Translator<'n, 't> {
    /// The node that computes a value, unless it is an input, a constant or a chain.
    fn computing(&self, (id, result): NodeResult) -> Option<&'n DumpNode<'t>> {
        self.nodes.get(id).copied().filter(|node| is_computed(node) && node.types.get(result) != Some(&"ch"))
    }

    /// Writes a `let` for each of these computed values, last first, after those that it reads.
    fn define(&mut self, mut pending: Vec<NodeResult<'t>>) -> Result<(), Diagnostic> {
        let mut is_done = FxHashMap::<NodeResult, bool>::default();
        while let Some(&value) = pending.last() {
            let node = self.nodes[value.0];
            match is_done.get(&value) {
                None => {
                    is_done.insert(value, false);
                    for operand in values(node).rev().filter(|&operand| self.computing(operand).is_some()) {
                        if is_done.get(&operand) == Some(&false) {
                            return Err(Diagnostic::new(node.span.clone(), format!("`{}` depends on itself", node.id)));
                        }
                        pending.push(operand);
                    }
                    continue;
                }
                Some(false) => {
                    let expression = self.expression(node, value.1)?;
                    self.lets.push((format!("(let {} {expression})", name(value)), node.span.clone()));
                    is_done.insert(value, true);
                }
                Some(true) => {}
            }
            pending.pop();
        }
        Ok(())
    }

    fn expression(&mut self, node: &DumpNode<'t>, result: usize) -> Result<String, Diagnostic> {
        let error = |message: String| Diagnostic::new(node.span.clone(), message);
        let missing = |what, index| error(format!("`{}` has no {what} {index}", node.id));
        if let Some(word) = node.stray {
            return Err(error(format!("expected an operand such as `t5` or `Constant:i32<8>`, found `{word}`")));
        }
        let ty = checked_type(node.types.get(result).ok_or_else(|| missing("result", result))?, &node.span)?;
        let own_name = node.opcode.trim_start_matches("AMDGPUISD::");
        if let Some((_, templates)) = EXPANSIONS.iter().find(|(opcode, _)| opcode.eq_ignore_ascii_case(own_name)) {
            let mut pieces = templates.get(result).ok_or_else(|| missing("result", result))?.split('$');
            let mut text = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let index = usize::from(piece.as_bytes()[0] - b'0');
                text += &self.operand(*node.operands.get(index).ok_or_else(|| missing("operand", index))?, node)?;
                text += &piece[1..];
            }
            return Ok(format!("({ty} {text})"));
        }
        if node.types.len() > 1 {
            return Err(error(format!("operator `{}` is not supported", node.opcode)));
        }
        let mut words: Vec<_> = [node.opcode].iter().chain(&node.flags).map(|word| atom(word)).collect();
        // An intrinsic's first operand is its number. A saturating conversion's last is its width.
        let is_own_width = |operand: &&DumpOperand| {
            node.opcode.ends_with("int_sat") && matches!(operand, DumpOperand::Leaf(leaf) if leaf.detail == ty)
        };
        for &operand in
            node.operands.iter().skip(node.opcode.starts_with("llvm.").into()).filter(|it| !is_own_width(it))
        {
            words.push(self.operand(operand, node)?);
        }
        if node.opcode == "vector_shuffle" {
            let lanes = node.detail.split(',').map(|lane| if lane == "u" { "undef".to_owned() } else { atom(lane) });
            words.push(format!("(build_vector {})", lanes.collect::<Vec<_>>().join(" ")));
        }
        Ok(format!("({ty} ({}))", words.join(" ")))
    }

    fn operand(&mut self, operand: DumpOperand<'t>, reader: &DumpNode) -> Result<String, Diagnostic> {
        let (input, ty, source) = match operand {
            DumpOperand::Value(id, result) if self.computing((id, result)).is_some() => return Ok(name((id, result))),
            DumpOperand::Value(id, result) => {
                let source = self.nodes.get(id).copied();
                if let Some(node) = source
                    && let Some(leaf) = node.as_leaf()
                    && let Some(text) = self.constant(leaf, &node.span)?
                {
                    return Ok(text);
                }
                (name((id, result)), source.map(|node| node.types.get(result).copied().unwrap_or("ch")), source)
            }
            DumpOperand::Leaf(leaf) => match self.constant(leaf, &reader.span)? {
                Some(text) => return Ok(text),
                // An address. Its offset is not kept, so each mention is an input of its own.
                None => (format!("{}.{}", atom(leaf.opcode), self.inputs.len()), Some(leaf.ty), None),
            },
        };
        let span = source.map_or(&reader.span, |node| &node.span);
        let is_uniform = self.marks_divergence && source.is_some_and(|node| !node.is_divergent);
        let (ty, uniform) = (ty.map(|ty| checked_type(ty, span)).transpose()?, if is_uniform { "uniform" } else { "" });
        let declaration = format!("(in ({input} {} {uniform}))", ty.unwrap_or_default());
        self.inputs.entry(input.clone()).or_insert((declaration, span.clone()));
        Ok(input)
    }

    fn constant(&mut self, leaf: Leaf, place: &Span) -> Result<Option<String>, Diagnostic> {
        let Leaf { ty, detail, .. } = leaf;
        let format = match ty {
            "f32" if leaf.opcode.ends_with("ConstantFP") => Format::of(32),
            "f64" if leaf.opcode.ends_with("ConstantFP") => Format::of(64),
            _ => return Ok(constant(leaf)),
        };
        match reading(detail, format) {
            FloatReading::Plain => Ok(constant(leaf)),
            FloatReading::WellKnown(bits, name) => {
                self.guesses.insert(format!("`{detail}` as {name} ({bits:#x})"));
                Ok(Some(format!("({ty} {bits:#x})")))
            }
            FloatReading::Doubtful => {
                let error = Diagnostic::new(place.clone(), format!("several values of {ty} print as `{detail}`"));
                Err(error.with_help(format!("give more digits, or the bits, as in `ConstantFP:{ty}<0x...>`")))
            }
        }
    }
}

fn checked_type<'t>(ty: &'t str, place: &Span) -> Result<&'t str, Diagnostic> {
    let unsupported = || Diagnostic::new(place.clone(), format!("type `{ty}` is not supported"));
    crate::read::vocabulary::type_named(ty).map(|_| ty).ok_or_else(unsupported)
}

/// A constant, a condition code or a width.
fn constant(Leaf { opcode, ty, detail }: Leaf) -> Option<String> {
    let value = match detail.strip_prefix("APFloat(").and_then(|bits| bits.strip_suffix(')')?.parse::<u64>().ok()) {
        Some(bits) => format!("{bits:#x}"),
        None => atom(detail),
    };
    match opcode.trim_start_matches("Opaque").trim_start_matches("Target") {
        "Constant" | "ConstantFP" => Some(format!("({} {value})", atom(ty))),
        "undef" | "poison" => Some(format!("({} {opcode})", atom(ty))),
        "ValueType" => Some(value),
        _ => opcode.starts_with("set").then(|| atom(opcode)),
    }
}
