//! Optimised code as a function for HIP and OpenCL C. Each register becomes a variable, so the compiler allocates.

mod interface;
mod padding;
mod statements;
mod template;

use std::fmt::Write;

use indexmap::IndexSet;

use self::interface::{lane_of, type_definition, type_name, unsigned};
use self::statements::{Part, divide};
use self::template::write_statement;
use crate::ir::{Convention, Dag, Type};
use crate::optimise::{Error, Optimised, Optimiser};
use crate::read::Names;
use crate::report;
use crate::syntax::escape;
use crate::target::{Bank, Place};

/// Optimises a DAG, whatever its convention, and writes it as a function named `gcnsat_NAME`.
pub fn function(optimiser: &Optimiser, dag: &Dag) -> Result<String, Error> {
    let dag = Dag { convention: Convention::Bare, ..dag.clone() };
    let optimised = optimiser.optimise(&dag)?;
    let (name, processor) = (format!("gcnsat_{}", identifier(&dag.name)), optimised.processor.name);
    let results: Vec<_> =
        dag.outputs.iter().map(|it| Type { element: it.element, lanes: it.lanes.len() as u16 }).collect();

    let mut text = String::new();
    for line in report::comments(&dag, &optimised) {
        // A backslash at the end of a line would continue the comment.
        let _ = writeln!(text, "// {}", line.trim_end_matches('\\'));
    }
    let _ = writeln!(text, "#if !defined(__{processor}__) && (!defined(__HIP__) || defined(__HIP_DEVICE_COMPILE__))");
    let _ = writeln!(text, "#error \"{name} is code for {processor}\"\n#endif");
    let types: IndexSet<_> =
        dag.parameters.iter().map(|parameter| parameter.ty).chain(results.iter().copied()).collect();
    text.extend(types.into_iter().filter(|ty| ty.lanes > 1).map(type_definition));
    let returned = match results[..] {
        [] => "void".to_owned(),
        [only] => type_name(only),
        _ => {
            let members: String =
                (0..).zip(&results).map(|(index, &ty)| format!(" {} r{index};", type_name(ty))).collect();
            let _ = writeln!(text, "struct {name}_results {{{members} }};");
            format!("struct {name}_results")
        }
    };

    let mut distinct = Names::default();
    let names: Vec<_> =
        dag.parameters.iter().map(|it| format!("in_{}", identifier(&distinct.assign(Some(&it.name))))).collect();
    let parameters: Vec<_> =
        dag.parameters.iter().zip(&names).map(|(it, name)| format!("{} {name}", type_name(it.ty))).collect();
    let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
    let _ = writeln!(text, "#ifdef __HIP__\n__attribute__((device))\n#endif");
    let _ = writeln!(text, "static inline __attribute__((always_inline)) {returned} {name}({parameters}) {{");
    for line in body(&dag, &optimised, &names, &results, &returned) {
        let _ = writeln!(text, "    {line}");
    }
    Ok(text + "}\n\n")
}

/// A dot becomes two underscores, and any other character that C does not allow `_x` and its bytes.
fn identifier(name: &str) -> String {
    escape(&name.replace('.', "__"), |_, character| character.is_ascii_alphanumeric() || character == '_')
        .replace('\\', "_x")
}

/// Its first letter is its constraint.
fn variable((bank, number): (Bank, u16)) -> String {
    format!("{}{number}", if bank == Bank::Vgpr { 'v' } else { 's' })
}

fn body(dag: &Dag, optimised: &Optimised, names: &[String], results: &[Type], returned: &str) -> Vec<String> {
    let (interface, parts) = (&optimised.interface, divide(&optimised.code.instructions));
    let registers_of = |place: &Place| [place.low].into_iter().chain(place.high);
    let mut registers: IndexSet<_> = interface.inputs.iter().chain(&interface.outputs).flat_map(registers_of).collect();
    let (mut lines, mut passes_flags, mut mixes_banks) = (Vec::new(), false, false);
    for (input, &place) in dag.inputs.iter().zip(&interface.inputs) {
        let parameter = &dag.parameters[input.parameter];
        lines.extend(interface::receive(parameter, &lane_of(&names[input.parameter], parameter.ty, input.lane), place));
    }
    for part in &parts {
        match part {
            Part::Copy { to, from } => {
                registers.extend(to.registers().chain(from.registers()));
                let words = to.registers().zip(from.registers());
                lines.extend(words.map(|(to, from)| format!("{} = {};", variable(to), variable(from))));
            }
            Part::Statement(statement) => {
                registers.extend(statement.operands.keys().flat_map(|run| run.registers()));
                passes_flags |= statement.passes.any();
                mixes_banks |= statement.passes.any()
                    || optimised.code.memory.sets_limit.is_some()
                    || statement.writers.keys().any(|(bank, _)| *bank == Bank::Sgpr);
                lines.extend(write_statement(statement, optimised));
            }
        }
    }
    // If a result of a statement with outputs in both banks is first used in another block, LLVM takes it for
    // uniform. This uses each here.
    if mixes_banks && !results.is_empty() {
        let outputs: IndexSet<_> = interface.outputs.iter().flat_map(registers_of).collect();
        let outputs: Vec<_> = outputs.into_iter().map(|register| format!("\"+v\"({})", variable(register))).collect();
        lines.push(format!("__asm__(\"\" : {});", outputs.join(", ")));
    }

    let mut places = interface.outputs.iter();
    lines.extend((!results.is_empty()).then(|| format!("{returned} out;")));
    for (index, &ty) in results.iter().enumerate() {
        let member = if results.len() == 1 { "out".to_owned() } else { format!("out.r{index}") };
        for (lane, &place) in (0..ty.lanes).zip(&mut places) {
            lines.push(format!("{} = {};", lane_of(&member, ty, lane), interface::result(ty.element, place)));
        }
    }
    lines.extend((!results.is_empty()).then(|| "return out;".to_owned()));

    let variables: Vec<_> = registers.into_iter().map(|register| format!("{} = 0", variable(register))).collect();
    let words = variables.chunks(10).map(|some| format!("unsigned int {};", some.join(", ")));
    let flags = passes_flags.then(|| format!("{} saved_vcc = 0;", unsigned(optimised.processor.lanes())));
    let saves =
        (passes_flags || optimised.code.memory.sets_limit.is_some()).then_some("unsigned int saved_scc = 0, saved_m0;");
    let declarations = words.chain(flags).chain(saves.map(str::to_owned));
    declarations.map(|declaration| format!("__attribute__((unused)) {declaration}")).chain(lines).collect()
}
