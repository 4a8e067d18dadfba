//! One `asm` statement: its template, constraints and clobbers.

use std::fmt::{self, Formatter};

use indexmap::IndexMap;

use super::interface::unsigned;
use super::padding::waits_around;
use super::statements::{Access, Statement};
use super::variable;
use crate::emit::Code;
use crate::optimise::Optimised;
use crate::target::{Form, Run};

/// A run's variable, and the operand's name.
fn operand_name(run: Run) -> String {
    let first = variable((run.bank, run.first));
    if run.count == 1 { first } else { format!("{first}_{}", run.first + run.count - 1) }
}

/// A line of assembly with operands in place of its registers.
fn template(line: &str, operands: &IndexMap<String, Access>) -> String {
    let plain = |word: &str| word.replace(['[', ']'], "").replace(':', "_");
    let is_in_register = |character: char| character.is_ascii_alphanumeric() || "_[:]".contains(character);
    let pieces = line.split_inclusive(|character| !is_in_register(character)).map(|piece| {
        let (word, after) = piece.split_at(piece.trim_end_matches(|character| !is_in_register(character)).len());
        if operands.contains_key(&plain(word)) { format!("%[{}]{after}", plain(word)) } else { piece.to_owned() }
    });
    pieces.collect()
}

fn accesses_memory(statement: &Statement, code: &Code) -> bool {
    code.instructions[statement.instructions.clone()].iter().any(|placed| placed.inst.row.form == Form::Ds)
}

/// The statement's instructions, between those that make it safe among the compiler's.
fn listing(statement: &Statement, optimised: &Optimised, out: &mut Formatter) -> fmt::Result {
    let Statement { receives, passes, ref instructions, .. } = *statement;
    let (code, lanes) = (&optimised.code, optimised.processor.lanes());
    let (vcc, has_accesses) = (if lanes == 32 { "vcc_lo" } else { "vcc" }, accesses_memory(statement, code));
    let sets_limit = has_accesses && code.memory.sets_limit.is_some();
    let when =
        |out: &mut Formatter, is_needed: bool, line: &str| if is_needed { writeln!(out, "{line}") } else { Ok(()) };
    let [before, after] = waits_around(&code.instructions[instructions.clone()], optimised.processor);

    write!(out, "{before}")?;
    when(out, receives.vcc, &format!("s_mov_b{lanes} {vcc}, saved_vcc"))?;
    when(out, receives.scc, "s_cmp_lg_u32 saved_scc, 0")?;
    when(out, sets_limit, "s_mov_b32 saved_m0, m0")?;
    if has_accesses {
        code.memory.write_start(out)?;
    }
    for index in instructions.clone() {
        code.memory.write_wait(out, index)?;
        writeln!(out, "{}{}", code.issues[index], code.instructions[index])?;
    }
    if has_accesses {
        // The compiler takes an output to be there when the statement ends.
        when(out, code.memory.wait_before(code.instructions.len()).is_none(), "s_waitcnt lgkmcnt(0)")?;
        code.memory.write_end(out, code.instructions.len())?;
    }
    when(out, sets_limit, "s_mov_b32 m0, saved_m0")?;
    when(out, passes.vcc, &format!("s_mov_b{lanes} saved_vcc, {vcc}"))?;
    when(out, passes.scc, "s_cselect_b32 saved_scc, 1, 0")?;
    write!(out, "{after}")
}

pub fn write_statement(statement: &Statement, optimised: &Optimised) -> Vec<String> {
    let Statement { receives, passes, clobbers, .. } = *statement;
    let has_accesses = accesses_memory(statement, &optimised.code);
    let mut operands: IndexMap<_, _> =
        statement.operands.iter().map(|(&run, &access)| (operand_name(run), access)).collect();
    let saved = [
        ("saved_vcc", receives.vcc, passes.vcc),
        ("saved_scc", receives.scc, passes.scc),
        ("saved_m0", false, has_accesses && optimised.code.memory.sets_limit.is_some()),
    ];
    for (name, is_input, is_output) in saved.into_iter().filter(|&(_, is_input, is_output)| is_input || is_output) {
        operands.insert(name.to_owned(), Access { is_input, is_output, is_early: true, is_pinned: false });
    }
    let listing = fmt::from_fn(|out| listing(statement, optimised, out)).to_string();

    let constraints = |outputs: bool| {
        let chosen = operands.iter().filter(|(_, access)| access.is_output == outputs).map(|(name, access)| {
            let mode = ["", "=", "+"][usize::from(outputs) << usize::from(access.is_input)];
            let class = if access.is_pinned { format!("{{{name}}}") } else { name[..1].to_owned() };
            format!(" [{name}] \"{mode}{}{class}\"({name})", if outputs && access.is_early { "&" } else { "" })
        });
        chosen.collect::<Vec<_>>().join(",")
    };
    let clobbered = [(clobbers.vcc, " \"vcc\""), (clobbers.scc, " \"scc\""), (has_accesses, " \"memory\"")];
    let clobbered: Vec<_> =
        clobbered.into_iter().filter_map(|(is_clobbered, name)| is_clobbered.then_some(name)).collect();
    let mut lines = vec![if has_accesses { "__asm__ volatile(" } else { "__asm__(" }.to_owned()];
    let count = listing.lines().count();
    lines.extend((1..).zip(listing.lines()).map(|(number, line)| {
        format!("    \"{}{}\"", template(line.trim_start(), &operands), if number < count { "\\n\\t" } else { "" })
    }));
    lines.extend([format!("    :{}", constraints(true)), format!("    :{}", constraints(false))]);
    lines.push(format!("    :{});", clobbered.join(",")));
    with_pairs(statement, lines)
}

/// Puts a statement in a block that packs the register pairs that it reads, and unpacks those that it writes.
fn with_pairs(statement: &Statement, lines: Vec<String>) -> Vec<String> {
    let pairs = statement.operands.iter().filter(|(run, _)| run.count == 2).map(|(&run, access)| {
        let ([low, high], ty) = ([0, 1].map(|word| variable((run.bank, run.first + word))), unsigned(64));
        let value = if access.is_input { format!(" = {low} | ({ty}){high} << 32") } else { String::new() };
        format!("{ty} {}{value};", operand_name(run))
    });
    let pairs: Vec<_> = pairs.collect();
    if pairs.is_empty() {
        return lines;
    }
    let unpacked = statement.writers.iter().filter(|(_, run)| run.count == 2).map(|(&register, &run)| {
        let shift = if register.1 == run.first { "" } else { " >> 32" };
        format!("{} = (unsigned int)({}{shift});", variable(register), operand_name(run))
    });
    let block = pairs.into_iter().chain(lines).chain(unpacked).map(|line| format!("    {line}"));
    ["{".to_owned()].into_iter().chain(block).chain(["}".to_owned()]).collect()
}
