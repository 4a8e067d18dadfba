//! Costs assembly text, as LLVM prints it, by the rules that cost gcnsat's own code.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::cost::{CostModel, Meter, Register, Score};
use crate::emit::Cost;
use crate::target::{Bank, Form, Kind, Processor, Time, Timing, Traits, VCC, timings};

/// Waits and returns, by how their mnemonics start.
const FREE: [&str; 5] = ["s_waitcnt", "s_nop", "s_delay_alu", "s_setpc_b64", "s_endpgm"];

const MOVES: [&str; 5] = ["v_mov_b32", "v_mov_b64", "v_pk_mov_b32", "s_mov_b32", "s_mov_b64"];

/// A processor's instructions by mnemonic, each with its cycles under a model.
pub struct Timings<'m> {
    known: FxHashMap<String, (Timing, Time)>,
    model: &'m CostModel,
}

/// An instruction, or one half of a `v_dual_*` pair.
struct Operation<'t> {
    mnemonic: String,
    /// `e32`, `sdwa` or the like, or nothing.
    encoding: &'t str,
    operands: Vec<&'t str>,
    modifiers: Vec<&'t str>,
}

impl<'m> Timings<'m> {
    pub fn new(processor: &'static Processor, model: &'m CostModel) -> Self {
        let entry = |timing: Timing| {
            let time = model.time(&timing.mnemonic, timing.time);
            (timing.mnemonic.clone(), (timing, time))
        };
        Self { known: timings(processor).into_iter().map(entry).collect(), model }
    }

    /// Costs one instruction a line, or fails with the first mnemonic that the table lacks.
    pub fn measure(&self, listing: &str) -> Result<(Cost, Score), String> {
        let (mut cost, mut meter) = (Cost::default(), Meter::new(self.model));
        let lines = listing.lines().map(str::trim).filter(|line| !line.ends_with(':'));
        let nops = lines.clone().filter_map(|line| line.strip_prefix("s_nop ")?.trim().parse::<u64>().ok());
        cost.nops = nops.map(|more| 1 + more).sum();
        meter.wait(cost.nops);
        for line in lines.filter(|line| !FREE.iter().any(|free| line.starts_with(free))) {
            let mut counted = None;
            let mut operations: Vec<_> = line.split("::").map(Operation::read).collect();
            // Both halves of a pair read before either writes.
            if let [first, second] = &operations[..]
                && first.operands.first().is_some_and(|result| second.operands.contains(result))
            {
                operations.reverse();
            }
            for operation in &operations {
                let vgprs = operation.operands.iter().filter_map(|it| registers(it)).filter(|it| it.0 == Bank::Vgpr);
                cost.vgprs = vgprs.map(|(_, numbers)| numbers.end).fold(cost.vgprs, u16::max);
                if operation.is_copy() {
                    cost.copies += 1;
                    meter.trace(0, || {
                        (each_register(&operation.operands[1..]), each_register(&operation.operands[..1]))
                    });
                    continue;
                }
                let (timing, time) = self.known.get(&operation.mnemonic).ok_or_else(|| operation.mnemonic.clone())?;
                meter.trace(time.latency, || operation.reads_and_writes(timing));
                counted.get_or_insert((operation, timing, time.issue));
            }
            let Some((operation, timing, cycles)) = counted else { continue };
            let has_literal = timing.form != Form::Sopk && operations.iter().any(Operation::has_literal);
            let is_short = match operation.encoding {
                "" => operations.len() == 1 && (timing.form.is_scalar() || timing.form.has_short_encoding()),
                encoding => encoding == "e32",
            };
            let bytes = if is_short { 4 } else { 8 } + 4 * u32::from(has_literal);
            cost.cycles += u64::from(timing.time.issue);
            cost.instructions += 1;
            cost.bytes += u64::from(bytes);
            meter.count(cycles, bytes, has_literal);
        }
        Ok((cost, meter.score(cost.vgprs)))
    }
}

impl<'t> Operation<'t> {
    fn read(text: &'t str) -> Self {
        let mut words = text.split_whitespace().map(|word| word.trim_end_matches(','));
        let name = words.next().unwrap_or_default();
        let suffixed = name.rsplit_once('_').filter(|(_, last)| ["e32", "e64", "sdwa", "dpp"].contains(last));
        let (mnemonic, encoding) = suffixed.unwrap_or((name, ""));
        let is_modifier =
            |word: &&str| word.split('[').next().is_some_and(|start| start.contains(':')) || *word == "clamp";
        let (modifiers, mut operands): (_, Vec<_>) = words.partition(is_modifier);
        operands.extend((name == "v_dual_cndmask_b32").then_some("vcc_lo"));
        Self { mnemonic: mnemonic.replace("v_dual_", "v_"), encoding, operands, modifiers }
    }

    fn is_copy(&self) -> bool {
        let bank = if self.mnemonic.starts_with('v') { Bank::Vgpr } else { Bank::Sgpr };
        MOVES.contains(&self.mnemonic.as_str())
            && !matches!(self.encoding, "sdwa" | "dpp")
            && self.operands.len() > 1
            && self.operands.iter().all(|operand| registers(operand).is_some_and(|it| it.0 == bank))
    }

    /// LLVM prints inline constants in decimal, and literals in hexadecimal or as relocations.
    fn has_literal(&self) -> bool {
        self.operands.iter().any(|operand| operand.contains("0x") || operand.contains('@'))
    }

    fn keeps_part_of_result(&self, timing: &Timing) -> bool {
        let writes_high_half = |modifier: &&str| modifier.starts_with("op_sel:") && modifier.ends_with("1]");
        timing.row.is_some_and(|row| row.tied.is_some())
            || (timing.row.is_some_and(|row| row.has(Traits::OP_SEL)) && self.modifiers.iter().any(writes_high_half))
            || self.modifiers.contains(&"dst_unused:UNUSED_PRESERVE")
            || self.mnemonic.contains("mixhi")
            || self.operands.first().is_some_and(|result| result.ends_with(".h"))
    }

    fn reads_and_writes(&self, timing: &Timing) -> (impl Iterator<Item = Register>, impl Iterator<Item = Register>) {
        let is_swap = self.mnemonic.starts_with("v_swap");
        let results = match () {
            () if self.mnemonic.starts_with("s_cmp") || timing.form == Form::Sopc => 0,
            () if timing.row.is_some_and(|row| row.result == Kind::Nothing) => 0,
            () if is_swap || timing.row.is_some_and(|row| row.writes_carry()) => 2,
            () => 1,
        };
        let (written, read) = self.operands.split_at(self.operands.len().min(results));
        let read = if is_swap || self.keeps_part_of_result(timing) { &self.operands } else { read };
        let reads_scc = timing.row.is_some_and(|row| row.operands.contains(&Kind::Scc));
        let writes_scc = timing.row.map_or(timing.form.is_scalar(), |row| row.writes_scc());
        let scc = |is_touched: bool| is_touched.then_some((Bank::Scc, 0));
        (each_register(read).chain(scc(reads_scc)), each_register(written).chain(scc(writes_scc)))
    }
}

fn each_register(operands: &[&str]) -> impl Iterator<Item = Register> {
    let named = operands.iter().filter_map(|operand| registers(operand));
    named.flat_map(|(bank, numbers)| numbers.map(move |number| (bank, number)))
}

/// The registers that an operand names, within any `-`, `|...|` or `sext(...)`.
fn registers(operand: &str) -> Option<(Bank, Range<u16>)> {
    let name = operand.rsplit(['(', '-']).next()?.trim_matches(['|', ')']).split('.').next()?;
    let (bank, numbers) = match name {
        "vcc" => return Some((Bank::Sgpr, VCC..VCC + 2)),
        "vcc_lo" => return Some((Bank::Sgpr, VCC..VCC + 1)),
        "vcc_hi" => return Some((Bank::Sgpr, VCC + 1..VCC + 2)),
        _ => name
            .strip_prefix('v')
            .map(|rest| (Bank::Vgpr, rest))
            .or(name.strip_prefix('s').map(|it| (Bank::Sgpr, it)))?,
    };
    let (first, last) = numbers.trim_matches(['[', ']']).split_once(':').unwrap_or((numbers, numbers));
    Some((bank, first.parse::<u8>().ok()?.into()..u16::from(last.parse::<u8>().ok()?) + 1))
}
