//! A region's own instructions, in a function with the interface of its DAG.

use std::fmt::Write;

use super::body::{FunctionBody, IrValue};
use super::{identifier, parameter, returned};
use crate::ir::{Dag, Domain, Scalar, Type};
use crate::read::excerpt::{Excerpt, ExcerptLine, LaneOrigin, NamedValue};
use crate::write::ReadAs;
use crate::write::{free_prefix, parameter_names};

const POINTER: &str = "ptr addrspace(3)";

/// It needs the declarations of the region's module, and the [attributes](super::attributes) of the DAG.
pub fn llvm_excerpt(dag: &Dag, excerpt: &Excerpt) -> String {
    let names = parameter_names(dag);
    let mut body = FunctionBody::new(free_prefix(&names), dag.mode);
    let names: Vec<_> = names.iter().map(|name| format!("%{}", identifier(name))).collect();
    for step in &excerpt.steps {
        let line = match step {
            ExcerptLine::Instruction(line) => line.clone(),
            ExcerptLine::Gather { value, base, lanes } => {
                let lanes = lanes.iter().map(|&lane| Some(read(lane?, value.held().element, dag, &names, &mut body)));
                let lanes: Vec<_> = lanes.collect();
                gather(value, base.as_deref(), &lanes, &mut body)
            }
        };
        let _ = writeln!(body.text, "  {line}");
    }
    let mut values = vec![IrValue::default(); dag.nodes.len()];
    for (root, (value, lane)) in dag.roots().zip(&excerpt.results) {
        values[usize::from(root)] = lane_of(value, *lane, &mut body);
    }
    let returned = returned(dag, &values, &mut body);

    let parameters: Vec<_> = dag.parameters.iter().zip(&names).map(|(it, name)| parameter(it, name)).collect();
    let (name, parameters) = (identifier(&dag.name), parameters.join(", "));
    format!("define amdgpu_ps {returned} @{name}({parameters}){} {{\n{}}}\n", excerpt.attributes, body.text)
}

/// One lane, with its type. A vector is cast whole, so that LLVM sees that its lanes stay together.
fn read(origin: LaneOrigin, element: Scalar, dag: &Dag, names: &[String], body: &mut FunctionBody) -> String {
    let value = match origin {
        LaneOrigin::Constant(bits) => body.constant(element.width, bits),
        LaneOrigin::Input(number) => {
            let input = dag.inputs[number];
            let given = dag.parameters[input.parameter].ty;
            let ty = Type { element, ..given };
            let name = body.bitcast(names[input.parameter].clone(), given, ty);
            lane_of(&NamedValue { name, ty, is_pointer: false }, input.lane, body)
        }
    };
    body.read(value, ReadAs::of(element)).to_string()
}

/// The line that defines a value.
fn gather(value: &NamedValue, base: Option<&str>, lanes: &[Option<String>], body: &mut FunctionBody) -> String {
    let (name, ty) = (&value.name, value.held().in_llvm());
    let whole = match lanes {
        [Some(only)] => only.clone(),
        _ => {
            let mut whole =
                base.map_or("undef".to_owned(), |base| body.bitcast(base.to_owned(), value.ty, value.held()));
            for (index, lane) in lanes.iter().enumerate().filter_map(|(index, lane)| Some((index, lane.as_ref()?))) {
                whole = body.line(format_args!("insertelement {ty} {whole}, {lane}, i32 {index}"));
            }
            format!("{ty} {whole}")
        }
    };
    if value.is_pointer {
        format!("{name} = inttoptr {whole} to {POINTER}")
    } else {
        format!("{name} = bitcast {whole} to {}", value.ty.in_llvm())
    }
}

fn lane_of(value: &NamedValue, lane: u16, body: &mut FunctionBody) -> IrValue {
    let ty = value.held();
    let name = body.bitcast(value.name.clone(), value.ty, ty);
    match ty.lanes {
        1 if value.is_pointer => body.instruction(ty.element, format_args!("ptrtoint {POINTER} {name} to i32")),
        1 => body.named(name, ty.element),
        _ => body.instruction(ty.element, format_args!("extractelement {} {name}, i32 {lane}", ty.in_llvm())),
    }
}
