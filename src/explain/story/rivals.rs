//! The instructions that could compute a value, as text: whole, with names in the place of registers.

use super::amounts::price;
use crate::explain::trace::{Alternative, Trace};
use crate::extract::Goal;
use crate::ir::{Id, Scalar};
use crate::select::{Action, Key};
use crate::target::{Bank, Encoding, Inst, Kind, Placed, Run, Source};
use crate::write::literal;

/// An instruction is printed with registers from here on, which names then replace. No mnemonic, modifier or constant
/// has such a number after a `v` or an `s`.
const FIRST_STAND_IN: u16 = 70;

/// An alternative in assembly, or what takes the place of an instruction. `name` names the values that it reads.
pub fn rival_text(trace: &Trace, rival: &Alternative, result: &str, mut name: impl FnMut(Id) -> String) -> String {
    let mut value = |goal: Goal| match trace.choice.selection.keys[goal as usize] {
        key if let Some((bits, width)) = key.constant() => literal(bits, Scalar::int(width)),
        key => name(trace.history.term(key.class().expect("an operand is a class or a constant"))),
    };
    match rival.action {
        Action::Execute(inst, _) | Action::ExecuteForFlag(inst) => instruction(trace, &inst, rival, result, value),
        Action::Input(_) => "no instruction: it arrives in a register".to_owned(),
        Action::Same(other) | Action::FlagOf(other) => {
            format!("no instruction: it is in the register of {}", value(other))
        }
        Action::Word(whole, 0) => format!("no instruction: it is the low word of {}", value(whole)),
        Action::Word(whole, _) => format!("no instruction: it is the high word of {}", value(whole)),
        Action::Pair([low, high]) => format!("no instruction: it is the pair of {} and {}", value(low), value(high)),
    }
}

fn instruction(
    trace: &Trace,
    inst: &Inst<Goal>,
    rival: &Alternative,
    result: &str,
    mut value: impl FnMut(Goal) -> String,
) -> String {
    let row = inst.row;
    let mut numbers = (FIRST_STAND_IN..).step_by(2);
    let mut stand_in = || numbers.next().expect("the range has no end");
    let encoding = inst.encoding_with_vcc(trace.optimised.processor).unwrap_or(Encoding::Long);
    let placed = Placed { inst: inst.map(|_| stand_in()), result: stand_in(), carry: stand_in(), encoding };
    let register = |bank: Bank, first: u16, kind: Kind| Run { bank, first, count: row.registers(kind) }.to_string();

    let result = match trace.choice.selection.keys[rival.goal as usize] {
        Key::Constant { bits, width, bank } => format!("{}{}", prefix(bank), literal(bits, Scalar::int(width))),
        _ => result.to_owned(),
    };
    let [main, carry] = if rival.is_second_result { ["_", &result] } else { [&result, "_"] };
    let mut names = vec![
        (register(row.result_bank(), placed.result, row.result), main.to_owned()),
        (register(Bank::Sgpr, placed.carry, Kind::Mask), carry.to_owned()),
    ];
    let mut unwritten: Vec<Goal> = inst.preserved.into_iter().chain(inst.implied_mask).collect();
    for (index, &kind) in row.operands.iter().enumerate() {
        let (Source::Register(bank, goal), Some(number)) =
            (inst.operands()[index].source, placed.inst.operands()[index].source.register())
        else {
            continue;
        };
        if kind == Kind::Scc || row.tied == Some(index) {
            unwritten.push(goal);
            continue;
        }
        // A constant in a register must not look like a literal, nor a vector instruction's SGPR like a VGPR.
        let is_constant = trace.choice.selection.keys[goal as usize].class().is_none();
        let crosses_banks = bank == Bank::Sgpr && kind != Kind::Mask && !row.form.is_scalar();
        let prefix = if is_constant || crosses_banks { prefix(bank) } else { "" };
        names.push((register(bank, number, kind), format!("{prefix}{}", value(goal))));
    }

    let text = replaced(&placed.to_string(), &names);
    let unwritten: Vec<String> = unwritten.into_iter().map(value).collect();
    if unwritten.is_empty() { text } else { format!("{text} ; also reads {}", unwritten.join(", ")) }
}

fn prefix(bank: Bank) -> &'static str {
    if bank == Bank::Vgpr { "v:" } else { "s:" }
}

/// Replaces in one pass, since a name may itself look like a register.
fn replaced(mut text: &str, names: &[(String, String)]) -> String {
    let mut result = String::new();
    while let Some((at, (register, name))) = names.iter().filter_map(|it| Some((text.find(&it.0)?, it))).min() {
        result.extend([&text[..at], name]);
        text = &text[at + register.len()..];
    }
    result + text
}

/// How an instruction compares with the chosen one. There is nothing to say if the code has no need of the value.
pub fn verdict(trace: &Trace, rival: &Alternative) -> Option<String> {
    Some(match rival.extra? {
        _ if rival.is_chosen => "chosen".to_owned(),
        0.0 => "the same in all".to_owned(),
        extra => format!("{} {} in all", price(trace, extra.abs()), if extra > 0.0 { "more" } else { "less" }),
    })
}
