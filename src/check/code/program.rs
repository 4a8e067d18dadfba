//! A function's instructions as steps of the machine.

use super::{AsmLine, CodeFault, Judgement, OrVerdict};
use crate::asm::{Class, Function, Instruction, ListingEntry, ListingItem, Operation};
use crate::ir::FloatMode;
use crate::machine::Transition;
use crate::target::{Encoding, Features, Field, Placed, Processor};
use crate::verify::output::require_real_registers;

/// Straight-line code of which every instruction is understood.
pub struct StraightCode<'p> {
    text: &'p str,
    pub processor: &'static Processor,
    pub statements: Vec<CheckedStatement<'p>>,
}

pub struct CheckedStatement<'p> {
    entry: &'p ListingEntry,
    pub instruction: &'p Instruction,
    /// A wait and a return have none.
    pub step: Option<Transition<'p>>,
}

/// The error completes a sentence.
fn step_of(instruction: &Instruction, mode: FloatMode) -> Result<Option<Transition<'_>>, &'static str> {
    if instruction.footprint.writes_exec() {
        return Err("changes the active lanes, which is not followed");
    }
    let Operation::Opaque(opaque) = &instruction.operation else { return Ok(Some(instruction.parts().into())) };
    match instruction.footprint.class {
        Class::Wait | Class::Jump | Class::End => Ok(None),
        Class::Branch | Class::Call => Err("leaves the straight line, which is not followed"),
        Class::Unknown => Err("cannot be read as an instruction of this processor"),
        _ => {
            let step =
                opaque.swapped().map(Transition::Swap).or_else(|| opaque.mode_after(mode).map(Transition::SetMode));
            step.map(Some).ok_or("has no known meaning in this form")
        }
    }
}

impl<'p> StraightCode<'p> {
    /// The function starts in this mode.
    pub fn read(
        text: &'p str,
        function: &'p Function,
        mut mode: FloatMode,
        processor: &'static Processor,
    ) -> OrVerdict<Self> {
        let mut program = Self { text, processor, statements: Vec::new() };
        for entry in &function.entries {
            let undecided = |reason: &str| Judgement::Undecided(reason.into(), Some(line_of(text, entry)));
            match &entry.item {
                ListingItem::Instruction(instruction) => {
                    let step = step_of(instruction, mode).map_err(undecided)?;
                    if let Some(Transition::SetMode(next)) = step {
                        mode = next;
                    }
                    program.statements.push(CheckedStatement { entry, instruction, step });
                }
                ListingItem::Data => return Err(undecided("makes the code differ from its text").into()),
                ListingItem::Label | ListingItem::Directive | ListingItem::InlineStart | ListingItem::InlineEnd => {}
            }
        }
        Ok(program)
    }

    /// Each with the number of its statement.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, Transition<'p>)> {
        self.statements.iter().enumerate().filter_map(|(number, statement)| Some((number, statement.step?)))
    }

    pub fn line(&self, statement: usize) -> AsmLine {
        line_of(self.text, self.statements[statement].entry)
    }

    /// The verdict on a statement that breaks a rule. The reason completes a sentence.
    pub fn wrong(&self, statement: usize, reason: impl Into<String>) -> Box<Judgement> {
        Judgement::Wrong(CodeFault::Rule(reason.into(), Some(self.line(statement)))).into()
    }

    /// Code that the assembler may refuse must not pass. gcnsat avoids a few encodings that exist, so it is not wrong.
    pub fn require_encodings(&self) -> OrVerdict<()> {
        for (number, statement) in self.statements.iter().enumerate() {
            let parts = statement.instruction.parts();
            for part in parts {
                require_real_registers(part, self.processor).map_err(|reason| self.wrong(number, reason))?;
            }
            let fits_together = match parts {
                [first, second] => {
                    (first.result ^ second.result) & 1 == 1 && first.inst.shares_issue_with(&second.inst)
                }
                _ => true,
            };
            if !fits_together || !parts.iter().all(|part| fits_encoding(part, self.processor)) {
                let reason = format!("has no known encoding on {}", self.processor.name);
                return Err(Judgement::Undecided(reason, Some(self.line(number))).into());
            }
        }
        Ok(())
    }
}

fn line_of(text: &str, entry: &ListingEntry) -> AsmLine {
    AsmLine { number: entry.line, text: text[entry.span.clone()].to_owned() }
}

fn fits_encoding(placed: &Placed, processor: &Processor) -> bool {
    let (row, has_literal) = (placed.inst.row, placed.inst.has_literal_word());
    if placed.encoding == Encoding::Sdwa {
        // It has no more limits than these beyond those of the plain instruction.
        let mut plain = *placed;
        plain.inst.field = Field::Dword;
        plain.inst.operands_mut().iter_mut().for_each(|operand| operand.field = Field::Dword);
        let reads_vgprs = placed.inst.operands().iter().take(2).all(|operand| operand.source.is_vgpr());
        let is_narrow = row.result.width() < 64 && row.operands[0].width() < 64;
        let fits_sources = !has_literal && (reads_vgprs || processor.has(Features::SCALAR_SDWA));
        return is_narrow && fits_sources && plain.smallest_encoding(processor).is_some();
    }
    match placed.smallest_encoding(processor) {
        Some(smallest) if smallest == placed.encoding => true,
        Some(Encoding::Short) => !has_literal || processor.has(Features::LONG_LITERAL),
        _ => false,
    }
}
