//! The statements of a function: its variables, the way in, the code, and the way out.

use indexmap::IndexSet;

use super::interface::{self, lane_of, unsigned};
use super::listing::InlineListing;
use super::names::variable;
use super::statements::{CodePart, InlineStatement};
use super::template::write_statement;
use crate::ir::{Dag, Type};
use crate::target::{Bank, Interface, Place, Run};

fn registers_of(place: &Place) -> impl Iterator<Item = (Bank, u16)> + use<> {
    [place.low].into_iter().chain(place.high)
}

/// All that comes before the results are gathered. `names` are the parameters'.
pub fn computation(dag: &Dag, interface: &Interface, listing: &InlineListing, names: &[String]) -> Vec<String> {
    let mut lines = declarations(interface, listing);
    for (input, &place) in dag.inputs.iter().zip(&interface.inputs) {
        let parameter = &dag.parameters[input.parameter];
        lines.extend(interface::receive(parameter, &lane_of(&names[input.parameter], parameter.ty, input.lane), place));
    }
    for part in &listing.parts {
        match part {
            CodePart::Copy { to, from, .. } => lines.extend(assignments(*to, from)),
            CodePart::Statement(statement) => lines.extend(write_statement(statement, listing)),
        }
    }
    // If a result of a statement with outputs in both banks is first used in another block, LLVM takes it for
    // uniform. This uses each here.
    let writes_sgpr = |statement: &InlineStatement| {
        statement.passes.any()
            || listing.saves_m0(statement)
            || statement.writers.keys().any(|(bank, _)| *bank == Bank::Sgpr)
    };
    if listing.statements().any(writes_sgpr) && !interface.outputs.is_empty() {
        let outputs: IndexSet<_> = interface.outputs.iter().flat_map(registers_of).collect();
        let outputs: Vec<_> = outputs.into_iter().map(|register| format!("\"+v\"({})", variable(register))).collect();
        lines.push(format!("__asm__(\"\" : {});", outputs.join(", ")));
    }
    lines
}

fn assignments(to: Run, from: &[(Bank, u16)]) -> Vec<String> {
    let words: Vec<_> = to.registers().zip(from).map(|(to, &from)| [to, from].map(variable)).collect();
    match &words[..] {
        [[low, low_source], [high, high_source]] if high_source == low => {
            vec![format!("{{ unsigned int old = {low}; {low} = {low_source}; {high} = old; }}")]
        }
        _ => words.iter().map(|[to, from]| format!("{to} = {from};")).collect(),
    }
}

fn declarations(interface: &Interface, listing: &InlineListing) -> Vec<String> {
    let mut registers: IndexSet<_> = interface.inputs.iter().chain(&interface.outputs).flat_map(registers_of).collect();
    for part in &listing.parts {
        match part {
            CodePart::Copy { to, from, .. } => registers.extend(to.registers().chain(from.iter().copied())),
            CodePart::Statement(statement) => {
                registers.extend(statement.operands.keys().flat_map(|run| run.registers()))
            }
        }
    }
    let variables: Vec<_> = registers.into_iter().map(|register| format!("{} = 0", variable(register))).collect();
    let mut declarations: Vec<_> =
        variables.chunks(10).map(|some| format!("unsigned int {};", some.join(", "))).collect();
    if listing.statements().any(|statement| statement.passes.any()) {
        declarations.push(format!("{} saved_vcc = 0;", unsigned(listing.processor.lanes())));
        declarations.push("unsigned int saved_scc = 0;".to_owned());
    }
    if listing.statements().any(|statement| listing.saves_m0(statement)) {
        declarations.push("unsigned int saved_m0;".to_owned());
    }
    declarations.into_iter().map(|declaration| format!("__attribute__((unused)) {declaration}")).collect()
}

/// Fills a variable named `out` from the registers.
pub fn gathering(interface: &Interface, results: &[Type]) -> Vec<String> {
    let (mut lines, mut places) = (Vec::new(), interface.outputs.iter());
    for (index, &ty) in results.iter().enumerate() {
        let member = if results.len() == 1 { "out".to_owned() } else { format!("out.r{index}") };
        for (lane, &place) in (0..ty.lanes).zip(&mut places) {
            lines.push(format!("{} = {};", lane_of(&member, ty, lane), interface::result(ty.element, place)));
        }
    }
    lines
}
