//! One `asm` statement: its template, constraints and clobbers.

use indexmap::IndexMap;

use super::interface::unsigned;
use super::listing::InlineListing;
use super::names::variable;
use super::statements::{InlineStatement, OperandAccess};
use crate::target::{Bank, Run};

/// A variable that the template names.
#[derive(Clone, Copy)]
struct TemplateOperand {
    bank: Bank,
    is_pair: bool,
    access: OperandAccess,
}

/// A run's variable, and the operand's name.
fn operand_name(run: Run) -> String {
    let first = variable((run.bank, run.first));
    if run.count == 1 { first } else { format!("{first}_{}", run.first + run.count - 1) }
}

fn operands(statement: &InlineStatement, listing: &InlineListing) -> IndexMap<String, TemplateOperand> {
    let of_run =
        |(&run, &access)| (operand_name(run), TemplateOperand { bank: run.bank, is_pair: run.count == 2, access });
    let mut operands: IndexMap<_, _> = statement.operands.iter().map(of_run).collect();
    let InlineStatement { receives, passes, .. } = *statement;
    let saved = OperandAccess { is_input: false, is_output: false, is_early: true, is_pinned: false };
    let scalar = |access| TemplateOperand { bank: Bank::Sgpr, is_pair: false, access };
    let vcc = scalar(OperandAccess { is_input: receives.vcc, is_output: passes.vcc, ..saved });
    let scc = scalar(OperandAccess { is_input: receives.scc, is_output: passes.scc, ..saved });
    let m0 = scalar(OperandAccess { is_output: listing.saves_m0(statement), ..saved });
    let saves = [
        ("saved_vcc", TemplateOperand { is_pair: listing.processor.lanes() == 64, ..vcc }),
        ("saved_scc", scc),
        ("saved_m0", m0),
    ];
    let needed = saves.into_iter().filter(|(_, operand)| operand.access.is_input || operand.access.is_output);
    operands.extend(needed.map(|(name, operand)| (name.to_owned(), operand)));
    operands
}

impl TemplateOperand {
    fn class(self, name: &str) -> String {
        match self.bank {
            _ if self.access.is_pinned => format!("{{{name}}}"),
            Bank::Vgpr => "v".to_owned(),
            _ => "s".to_owned(),
        }
    }

    fn as_output(self, name: &str) -> Option<String> {
        let mode = if self.access.is_input && self.bank == Bank::Vgpr { '+' } else { '=' };
        let early = if self.access.is_early { "&" } else { "" };
        self.access.is_output.then(|| format!(" [{name}] \"{mode}{early}{}\"({name})", self.class(name)))
    }

    fn as_input(self, name: &str) -> Option<String> {
        match (self.bank, self.access.is_output) {
            _ if !self.access.is_input => None,
            (Bank::Vgpr, true) => None,
            (Bank::Vgpr, false) => Some(format!(" [{name}] \"{}\"({name})", self.class(name))),
            (_, true) => Some(format!(" \"[{name}]\"({})", self.uniform(name))),
            (_, false) => Some(format!(" [{name}] \"s\"({})", self.uniform(name))),
        }
    }

    /// A value that LLVM cannot see to be uniform, as none is at `-O0`, gets a VGPR whatever its constraint says.
    /// Where the value is in an SGPR already, this costs nothing.
    fn uniform(self, name: &str) -> String {
        let first_lane = |word: &str| format!("(unsigned int)__builtin_amdgcn_readfirstlane({word})");
        if !self.is_pair {
            return first_lane(name);
        }
        let low = first_lane(&format!("(unsigned int){name}"));
        let high = first_lane(&format!("(unsigned int)({name} >> 32)"));
        format!("{low} | ({}){high} << 32", unsigned(64))
    }
}

/// A line of assembly with operands in place of its registers.
fn template(line: &str, operands: &IndexMap<String, TemplateOperand>) -> String {
    let plain = |word: &str| word.replace(['[', ']'], "").replace(':', "_");
    let is_in_register = |character: char| character.is_ascii_alphanumeric() || "_[:]".contains(character);
    let pieces = line.split_inclusive(|character| !is_in_register(character)).map(|piece| {
        let (word, after) = piece.split_at(piece.trim_end_matches(|character| !is_in_register(character)).len());
        if operands.contains_key(&plain(word)) { format!("%[{}]{after}", plain(word)) } else { piece.to_owned() }
    });
    pieces.collect()
}

pub fn write_statement(statement: &InlineStatement, listing: &InlineListing) -> Vec<String> {
    let (operands, text) = (operands(statement, listing), listing.text(statement));
    let has_accesses = listing.accesses_memory(statement);
    let outputs: Vec<_> = operands.iter().filter_map(|(name, operand)| operand.as_output(name)).collect();
    let inputs: Vec<_> = operands.iter().filter_map(|(name, operand)| operand.as_input(name)).collect();
    let clobbered = [(statement.clobbers.vcc, "vcc"), (statement.clobbers.scc, "scc"), (has_accesses, "memory")];
    let clobbered = clobbered.into_iter().filter(|(is_clobbered, _)| *is_clobbered);
    let clobbered: Vec<_> = clobbered.map(|(_, name)| format!(" \"{name}\"")).collect();

    let mut lines = vec![if has_accesses { "__asm__ volatile(" } else { "__asm__(" }.to_owned()];
    let count = text.lines().count();
    lines.extend((1..).zip(text.lines()).map(|(number, line)| {
        format!("    \"{}{}\"", template(line.trim_start(), &operands), if number < count { "\\n\\t" } else { "" })
    }));
    lines.push(format!("    :{}", outputs.join(",")));
    lines.push(format!("    :{}", inputs.join(",")));
    lines.push(format!("    :{});", clobbered.join(",")));
    with_pairs(statement, lines)
}

/// Puts a statement in a block that packs the register pairs that it reads, and unpacks those that it writes.
fn with_pairs(statement: &InlineStatement, lines: Vec<String>) -> Vec<String> {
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
