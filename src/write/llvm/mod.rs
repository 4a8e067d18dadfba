//! A DAG as a function in LLVM IR, with the same meaning, interface and mode.

mod body;
mod excerpt;
mod fields;
mod memory;
mod operators;
mod packed;

pub use excerpt::llvm_excerpt;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use self::body::{FunctionBody, IrValue};
use super::kinds::{floats, sign_operation};
use super::{free_prefix, parameter_names};
use crate::ir::bits::{mask, signed};
use crate::ir::float::class;
use crate::ir::{Convention, Dag, Domain, Extension, Id, Op, Output, Parameter, Promise, Scalar, Type};
use crate::syntax::escape;
use crate::write::ReadAs;

/// The DAG as one `define`. It needs no declarations or attribute groups, so functions join into a module as they are.
///
/// A DAG of the bare convention becomes a pixel shader that returns floats, which uses the same registers.
pub fn llvm(dag: &Dag) -> String {
    let names = parameter_names(dag);
    let mut body = FunctionBody::new(free_prefix(&names), dag.mode);
    let names: Vec<_> = names.iter().map(|name| format!("%{}", identifier(name))).collect();
    let values = nodes(dag, &names, &mut body);
    let returned = returned(dag, &values, &mut body);

    let convention = if dag.convention == Convention::Callable { "" } else { "amdgpu_ps " };
    let parameters: Vec<_> = dag.parameters.iter().zip(&names).map(|(it, name)| parameter(it, name)).collect();
    let (name, parameters) = (identifier(&dag.name), parameters.join(", "));
    format!("define {convention}{returned} @{name}({parameters}){} {{\n{}}}\n", attributes(dag), body.text)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", escape(text, |_, character| matches!(character, ' '..='~') && character != '"'))
}

/// A name as it stands after `@` or `%`.
pub fn identifier(name: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_.$-".contains(character);
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if starts_well && name.chars().all(is_plain) { name.to_owned() } else { quoted(name) }
}

/// The attributes that give a function the DAG's modes and registers, each after a space.
pub fn attributes(dag: &Dag) -> String {
    let mode = dag.mode;
    let (single, other) = (mode.flushing(32), mode.flushing(64));
    let features = dag.wave_size.map(|lanes| format!("+wavefrontsize{lanes}"));
    let usual_ieee = dag.convention == Convention::Callable;
    let attributes = [
        // Without this, LLVM renumbers the arguments of a pixel shader when one is unused.
        (dag.convention != Convention::Callable).then_some(("InitialPSInputAddr", "16777215")),
        Some(("denormal-fp-math", other.in_llvm())),
        (single != other).then_some(("denormal-fp-math-f32", single.in_llvm())),
        (mode.ieee != usual_ieee || dag.convention == Convention::Bare)
            .then_some(("amdgpu-ieee", if mode.ieee { "true" } else { "false" })),
        (!mode.dx10_clamp).then_some(("amdgpu-dx10-clamp", "false")),
        dag.processor.as_deref().map(|name| ("target-cpu", name)),
        features.as_deref().map(|features| ("target-features", features)),
    ];
    attributes.into_iter().flatten().map(|(key, value)| format!(" \"{key}\"={}", quoted(value))).collect()
}

fn parameter(parameter: &Parameter, name: &str) -> String {
    let Parameter { ty, promise, .. } = *parameter;
    let mut text = ty.in_llvm().to_string();
    for word in parameter.uniform.then_some("inreg").into_iter().chain(parameter.extension.word()) {
        let _ = write!(text, " {word}");
    }
    if let Some([low, high]) = range(promise, ty.element) {
        let [low, high] = [low, high].map(|bound| signed(bound, ty.element.width));
        let _ = write!(text, " range({} {low}, {high})", ty.element);
    }
    if promise.never != 0 {
        let _ = write!(text, " nofpclass({})", class::words(promise.never).collect::<Vec<_>>().join(" "));
    }
    text + " " + name
}

/// The bounds of a `range` that says what is promised of an integer's top bits.
fn range(promise: Promise, ty: Scalar) -> Option<[u64; 2]> {
    let width = ty.width;
    let known = ((promise.zeros | promise.ones) << (64 - width)).leading_ones() as u8;
    let (low, size) = match (known, promise.sign_bits) {
        _ if !ty.is_integer() => return None,
        (0, 0 | 1) => return None,
        (0, copies) => (!mask(width - copies), 2 << (width - copies)),
        _ => (promise.ones & !mask(width - known), 1 << (width - known)),
    };
    Some([low, low.wrapping_add(size)].map(|bound| bound & mask(width)))
}

/// Writes the live nodes, and gives the value of each.
fn nodes(dag: &Dag, names: &[String], body: &mut FunctionBody) -> Vec<IrValue> {
    let (uses, floats) = (dag.use_counts(), floats(dag));
    let mut values: Vec<IrValue> = Vec::with_capacity(dag.nodes.len());
    let is_live = |pair: &&[Id; 2]| pair[0] < pair[1] && pair.iter().all(|&lane| uses[usize::from(lane)] > 0);
    let high_lanes: FxHashMap<_, _> = dag.lane_pairs.iter().filter(is_live).map(|&[low, high]| (low, high)).collect();
    let mut packed = FxHashMap::default();
    for (index, node) in dag.nodes.iter().enumerate() {
        let id = Id::from(index);
        if let Some(&high) = high_lanes.get(&id).filter(|_| !packed.contains_key(&id))
            && let Some(lanes) = packed::packed(dag, [id, high], &values, body)
        {
            packed.extend([id, high].into_iter().zip(lanes));
        }
        let value = match (node.op, sign_operation(dag, node)) {
            _ if uses[index] == 0 => IrValue::default(),
            _ if let Some(&lane) = packed.get(&id) => lane,
            (Op::Const, _) => body.constant(node.width, node.payload()),
            (Op::Input, _) => {
                let input = dag.inputs[node.payload() as usize];
                lane(&dag.parameters[input.parameter], &names[input.parameter], input.lane, body)
            }
            (_, Some((operators, operand))) if floats[index] => {
                operators.iter().fold(values[usize::from(operand)], |value, &op| body.op(op, [value]))
            }
            _ => {
                let operands = node.operands().iter().map(|&operand| values[usize::from(operand)]);
                let ty = Scalar::new(node.width, floats[index]);
                body.operator(node.op, dag.flags[index], ty, &operands.collect::<smallvec::SmallVec<[_; 3]>>())
            }
        };
        values.push(value);
    }
    values
}

/// One lane of a parameter. It is made poison where it breaks a promise that no attribute can state.
fn lane(parameter: &Parameter, name: &str, lane: u16, body: &mut FunctionBody) -> IrValue {
    let Parameter { ty, promise, .. } = *parameter;
    let mut value = match ty.lanes {
        1 => body.named(name.to_owned(), ty.element),
        _ => body.instruction(ty.element, format_args!("extractelement {} {name}, i32 {lane}", ty.in_llvm())),
    };
    let width = ty.element.width;
    let stated =
        range(promise, ty.element).map_or_else(Promise::default, |[low, high]| Promise::range(width, low, high));
    let known = promise.zeros | promise.ones;
    if known & !(stated.zeros | stated.ones) != 0 {
        let holds = crate::ir::term!(body, [Eq [And value known] promise.ones]);
        value = body.poison_unless(holds, value);
    }
    if promise.sign_bits > stated.sign_bits.max(1) {
        let holds = body.op_with(Op::FitsSigned, value, u64::from(width - promise.sign_bits + 1));
        value = body.poison_unless(holds, value);
    }
    value
}

/// Writes the `ret`, and gives the type and attributes of the result.
fn returned(dag: &Dag, values: &[IrValue], body: &mut FunctionBody) -> String {
    if dag.outputs.is_empty() {
        body.text += "  ret void\n";
        return "void".to_owned();
    }
    let attribute = dag.outputs.first().filter(|only| !is_padded(dag, only)).and_then(|only| only.extension.word());
    let members: Vec<_> = dag.outputs.iter().map(|it| member(dag, it, values, body)).collect();
    let types: Vec<_> = members.iter().map(|(ty, _)| ty.in_llvm().to_string()).collect();
    let (ty, value) = match &members[..] {
        [(_, only)] => (types[0].clone(), only.clone()),
        _ => {
            let ty = format!("{{ {} }}", types.join(", "));
            let whole = members.iter().enumerate().fold("poison".to_owned(), |whole, (index, (_, member))| {
                body.line(format_args!("insertvalue {ty} {whole}, {} {member}, {index}", types[index]))
            });
            (ty, whole)
        }
    };
    let _ = writeln!(body.text, "  ret {ty} {value}");
    attribute.map_or_else(String::new, |word| format!("{word} ")) + &ty
}

/// Only a single result can carry an attribute, so others are extended by instructions. No shader can return an `i1`.
fn is_padded(dag: &Dag, output: &Output) -> bool {
    (output.extension != Extension::Garbage && (dag.convention == Convention::Bare || dag.outputs.len() > 1))
        || (output.element.width == 1 && dag.convention == Convention::Shader)
}

/// One result, as its type and its text. A shader returns only `float` and `half` in vector registers.
fn member(dag: &Dag, output: &Output, values: &[IrValue], body: &mut FunctionBody) -> (Type, String) {
    let in_vgprs = dag.convention == Convention::Bare;
    let width = output.element.width;
    let padded = if is_padded(dag, output) || (in_vgprs && width != 16) { width.next_multiple_of(32) } else { width };
    let element = Scalar::new(padded, output.element.is_float || in_vgprs);
    let ty = Type { element, lanes: output.lanes.len() as u16 };

    let mut whole = "poison".to_owned();
    for (index, lane) in output.lanes.iter().enumerate() {
        let Some(id) = *lane else { continue };
        let mut value = values[usize::from(id)];
        if padded > width {
            value = body.apply(if output.extension == Extension::Sign { Op::SExt } else { Op::ZExt }, padded, &[value]);
        }
        let lane = body.read(value, ReadAs::of(element));
        whole = match ty.lanes {
            1 => lane.text,
            _ => body.line(format_args!("insertelement {} {whole}, {lane}, i32 {index}", ty.in_llvm())),
        };
    }
    if output.element.is_bfloat && !in_vgprs {
        let bfloats = Type { element: output.element, ..ty };
        return (bfloats, body.bitcast(whole, ty, bfloats));
    }
    if in_vgprs && padded == 64 {
        let words = Type { element: Scalar::float(32), lanes: 2 * ty.lanes };
        return (words, body.bitcast(whole, ty, words));
    }
    (ty, whole)
}
