//! One machine that runs placed instructions on registers, each by the meaning in its table row.
//!
//! It is generic in its values. With test vectors it is the simulator, with facts an analysis, and with the nodes of a
//! DAG it lifts code to what can be printed or proved.

mod convention;
mod lift;
mod symbolic;

pub use convention::{HALF, extended};
pub use lift::{Lifted, lift};
pub use symbolic::{Fidelity, Symbol, Symbolic};

use crate::ir::{Domain, FloatMode, Op, term};
use crate::target::{
    Bank, EXEC, Field, Kind, NULL, Outcome, Placed, Processor, REGISTERS, Register, Row, Run, Scale, Source, Traits,
    VCC, index_of,
};

/// Values as one active lane of a wave has them, and the few operations that see the other lanes.
pub trait Wave: Domain {
    /// Any value that a register of this bank could hold.
    fn unknown(&mut self, bank: Bank, width: u8) -> Self::Value;

    /// The lane mask that has each active lane's bit, and zeros elsewhere.
    fn ballot(&mut self, bit: Self::Value) -> Self::Value;

    /// The lane's own bit of a lane mask.
    fn lane_bit(&mut self, mask: Self::Value) -> Self::Value;

    /// The value on the first active lane.
    fn first_lane(&mut self, value: Self::Value) -> Self::Value;

    /// The mode register, if the wave follows it. One that does not must be given only code that suits its mode.
    fn mode_register(&mut self) -> Option<&mut FloatMode> {
        None
    }

    /// The operations from here on are those of an instruction of this row.
    fn begin(&mut self, _row: &Row) {}

    /// No value is needed any longer, but for those that are retained.
    fn finish(&mut self) {}

    fn retain(&mut self, _value: Self::Value) {}

    fn release(&mut self, _value: Self::Value) {}
}

/// What one instruction does.
#[derive(Debug, Clone, Copy)]
pub enum Transition<'c> {
    /// One instruction that has a row, or both halves of a dual issue.
    Compute(&'c [Placed]),
    /// Exchanges two VGPRs, or a half of each.
    Swap([(u16, Field); 2]),
    SetMode(FloatMode),
}

impl<'c> From<&'c [Placed]> for Transition<'c> {
    fn from(parts: &'c [Placed]) -> Self {
        Self::Compute(parts)
    }
}

impl Transition<'_> {
    /// A register that is written only in part counts as read too.
    pub fn read(self) -> Vec<Register> {
        match self {
            Transition::Compute(parts) => {
                let kept = parts.iter().filter(|part| part.keeps_high_half()).map(|part| (Bank::Vgpr, part.result));
                parts.iter().flat_map(Placed::read).chain(kept).collect()
            }
            _ => self.written(),
        }
    }

    pub fn written(self) -> Vec<Register> {
        match self {
            Transition::Compute(parts) => {
                let runs = parts.iter().flat_map(Placed::written_runs);
                runs.filter(|run| (run.bank, run.first) != (Bank::Sgpr, NULL)).flat_map(Run::registers).collect()
            }
            Transition::Swap(places) => places.map(|(number, _)| (Bank::Vgpr, number)).to_vec(),
            Transition::SetMode(_) => Vec::new(),
        }
    }
}

/// Registers start unknown. `exec` is the wave's active lanes, and no instruction may change it.
pub struct Machine<W: Wave> {
    pub wave: W,
    pub processor: &'static Processor,
    registers: Vec<Option<W::Value>>,
}

impl<W: Wave> Machine<W> {
    pub fn new(wave: W, processor: &'static Processor) -> Self {
        Self { wave, processor, registers: vec![None; REGISTERS] }
    }

    pub fn get(&mut self, register: Register) -> W::Value {
        if let Some(value) = self.registers[index_of(register)] {
            return value;
        }
        let value = match register {
            (Bank::Sgpr, number) if number & !1 == EXEC => {
                let exec = self.exec();
                match (number == EXEC, self.processor.lanes()) {
                    (true, _) => self.wave.resize(exec, 32),
                    (false, 64) => self.wave.apply(Op::Hi, 32, &[exec]),
                    (false, _) => self.wave.unknown(Bank::Sgpr, 32),
                }
            }
            (Bank::Scc, _) => self.wave.unknown(Bank::Scc, 1),
            (bank, _) => self.wave.unknown(bank, 32),
        };
        self.set(register, value);
        value
    }

    pub fn set(&mut self, register: Register, value: W::Value) {
        self.wave.retain(value);
        if let Some(old) = self.registers[index_of(register)].replace(value) {
            self.wave.release(old);
        }
    }

    /// The register's value, if it has been read or written.
    pub fn peek(&self, register: Register) -> Option<W::Value> {
        self.registers[index_of(register)]
    }

    /// Makes a register as it was at the start: unknown.
    pub fn forget(&mut self, register: Register) {
        if let Some(old) = self.registers[index_of(register)].take() {
            self.wave.release(old);
        }
    }

    fn exec(&mut self) -> W::Value {
        let one = self.wave.constant(1, 1);
        self.wave.ballot(one)
    }

    /// One register, or a pair as one value.
    pub fn read(&mut self, Run { bank, first, count }: Run) -> W::Value {
        let low = self.get((bank, first));
        if count == 1 {
            return low;
        }
        let high = self.get((bank, first + 1));
        self.wave.apply(Op::Pair, 64, &[low, high])
    }

    pub fn write(&mut self, Run { bank, first, count }: Run, value: W::Value) {
        if count == 0 || (bank, first) == (Bank::Sgpr, NULL) {
            return;
        }
        if count == 2 {
            let high = self.wave.apply(Op::Hi, 32, &[value]);
            self.set((bank, first + 1), high);
        }
        let low = if bank == Bank::Scc { value } else { self.wave.resize(value, 32) };
        self.set((bank, first), low);
    }

    pub fn step(&mut self, step: Transition) {
        match step {
            Transition::Compute(parts) => self.execute_together(parts),
            Transition::Swap(places) => self.swap(places),
            Transition::SetMode(mode) => {
                *self.wave.mode_register().expect("only a wave that follows the mode runs code that sets it") = mode;
                self.wave.finish();
            }
        }
    }

    fn swap(&mut self, places: [(u16, Field); 2]) {
        let taken = places.map(|(number, field)| {
            let word = self.get((Bank::Vgpr, number));
            let value = if field == Field::Word(1) { term!(self.wave, [LShr word 16]) } else { word };
            self.wave.retain(value);
            value
        });
        for ((number, field), value) in places.into_iter().zip(taken.into_iter().rev()) {
            let old = self.get((Bank::Vgpr, number));
            let new = match field {
                Field::Dword => value,
                _ => term!(self.wave, (Deposit old value {self.wave.constant(32, field.mask())})),
            };
            self.set((Bank::Vgpr, number), new);
            self.wave.release(value);
        }
        self.wave.finish();
    }

    pub fn execute(&mut self, placed: &Placed) {
        self.execute_together(std::slice::from_ref(placed));
    }

    /// Runs one instruction, or the halves of a dual issue, which both read before either writes.
    pub fn execute_together(&mut self, parts: &[Placed]) {
        let mut outcomes = [None; 2];
        for (outcome, placed) in outcomes.iter_mut().zip(parts) {
            *outcome = Some(self.evaluate(placed));
        }
        for (outcome, placed) in outcomes.into_iter().flatten().zip(parts) {
            self.commit(placed, outcome);
        }
        self.wave.finish();
    }

    fn operand(&mut self, row: &Row, source: Source<u16>, kind: Kind) -> Option<W::Value> {
        let stored = match source {
            Source::Register(bank, first) => self.read(Run { bank, first, count: row.registers(kind) }),
            Source::Exec => self.exec(),
            _ if kind == Kind::Mask => self.wave.constant(self.processor.lanes(), source.constant(kind)?),
            // The instruction reads its other constants itself.
            _ => return None,
        };
        Some(if kind == Kind::Mask { self.wave.lane_bit(stored) } else { stored })
    }

    /// What an instruction computes from the registers as they are.
    pub fn evaluate(&mut self, placed: &Placed) -> Outcome<W::Value> {
        let (mut inst, row) = (placed.inst, placed.inst.row);
        if inst.scale.is_some()
            && self.wave.mode_register().is_some_and(|mode| !Scale::works(*mode, row.result.width()))
        {
            inst.scale = None;
        }
        let mut operands = [None; 4];
        for (index, (operand, &kind)) in inst.operands().iter().zip(&row.operands).enumerate() {
            // The text does not name a tied operand, so the hardware reads the destination.
            let is_tied = row.tied == Some(index);
            let source = if is_tied { Source::Register(row.result_bank(), placed.result) } else { operand.source };
            operands[index] = self.operand(row, source, kind);
        }
        if row.has(Traits::READS_VCC) {
            operands[3] = self.operand(row, Source::Register(Bank::Sgpr, VCC), Kind::Mask);
        }
        let preserved = inst.preserved.map(|_| self.get((Bank::Vgpr, placed.result)));
        self.wave.begin(row);
        let mut outcome = inst.execute(&mut self.wave, &row.meaning, &operands, preserved);
        if row.has(Traits::FIRST_LANE) {
            outcome.result = self.wave.first_lane(outcome.result);
        }
        outcome
    }

    /// Writes what [`Self::evaluate`] gave.
    pub fn commit(&mut self, placed: &Placed, Outcome { mut result, flag }: Outcome<W::Value>) {
        let row = placed.inst.row;
        if placed.keeps_high_half() {
            let old = self.get((Bank::Vgpr, placed.result));
            let high = self.wave.apply(Op::Hi, 16, &[old]);
            result = self.wave.apply(Op::Pair, 32, &[result, high]);
        } else if row.result == Kind::Mask {
            result = self.wave.ballot(result);
        }
        self.write(Run { bank: row.result_bank(), first: placed.result, count: row.registers(row.result) }, result);
        if row.writes_carry() {
            let bit = flag.unwrap_or_else(|| self.wave.unknown(Bank::Vgpr, 1));
            let mask = self.wave.ballot(bit);
            self.write(Run { bank: Bank::Sgpr, first: placed.carry, count: row.registers(Kind::Mask) }, mask);
        } else if row.writes_scc() && row.result != Kind::Scc {
            match flag {
                Some(flag) => self.set((Bank::Scc, 0), flag),
                None => self.forget((Bank::Scc, 0)),
            }
        }
    }
}
