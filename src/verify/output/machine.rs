//! Runs allocated instructions on registers that start as garbage, each by the meaning in its table row.

use fastrand::Rng;

use super::batch::{Batch, Column, LANES, VECTORS, Value};
use super::hardware::Hardware;
use super::memory::Memory;
use crate::ir::bits::mask;
use crate::ir::{Convention, Domain, Op};
use crate::target::{Bank, Encoding, Features, Field, Kind, Placed, Processor, Row, Source, Traits, VCC, is_preserved};

/// Each vector's place in its wave, in order. The lanes lie in both words of a mask, and only the first wave has the
/// lowest and the highest.
const PLACES: [u8; VECTORS] = {
    let (mut places, mut vector) = ([0; VECTORS], 0);
    while vector < VECTORS {
        places[vector] = (vector % LANES * 16 + (vector / LANES + 5 * (vector % LANES)) % 16) as u8;
        vector += 1;
    }
    places
};

/// The same in a wave of so many lanes.
#[inline]
fn place(lanes: u8, vector: usize) -> u8 {
    PLACES[vector] >> u8::from(lanes == 32)
}

const REGISTERS: usize = 256;

/// A scalar register has the same value in each vector of a wave.
pub struct Machine<'m> {
    pub batch: &'m mut Batch,
    pub memory: Memory,
    rng: &'m mut Rng,
    processor: &'m Processor,
    convention: Convention,
    /// For each bank, the registers that have been touched.
    registers: [[Option<Value>; REGISTERS]; 3],
}

/// A column with one value for each wave, given the wave's first vector.
fn by_wave(mut value: impl FnMut(usize) -> u64) -> Column {
    let mut column = [0; VECTORS];
    column.chunks_exact_mut(LANES).enumerate().for_each(|(wave, lanes)| lanes.fill(value(wave * LANES)));
    column
}

/// The lane mask that has each vector's bit, and `inactive` elsewhere.
fn lane_mask(lanes: u8, bits: &Column, mut inactive: impl FnMut() -> u64) -> Column {
    let set = |word: u64, at: usize| word & !(1 << place(lanes, at)) | bits[at] << place(lanes, at);
    by_wave(|first| (first..first + LANES).fold(inactive() & mask(lanes), set))
}

impl<'m> Machine<'m> {
    pub fn new(batch: &'m mut Batch, rng: &'m mut Rng, processor: &'m Processor, convention: Convention) -> Self {
        Self { batch, memory: Memory::default(), rng, processor, convention, registers: [[None; REGISTERS]; 3] }
    }

    pub fn garbage(&mut self, is_uniform: bool, width: u8) -> Value {
        let mut draw = |_| self.rng.u64(..) & mask(width);
        self.batch.store(width, &if is_uniform { by_wave(&mut draw) } else { std::array::from_fn(&mut draw) })
    }

    pub fn get(&mut self, (bank, number): (Bank, u16)) -> Value {
        let number = if bank == Bank::Scc { 0 } else { number };
        self.registers[bank as usize][usize::from(number)].unwrap_or_else(|| {
            let garbage = self.garbage(bank != Bank::Vgpr, if bank == Bank::Scc { 1 } else { 32 });
            self.set((bank, number), garbage);
            garbage
        })
    }

    pub fn set(&mut self, (bank, number): (Bank, u16), value: Value) {
        self.batch.hold(value);
        if let Some(old) = self.registers[bank as usize][usize::from(number)].replace(value) {
            self.batch.release(old);
        }
    }

    /// An error says what rule of the processor or the calling convention the instruction breaks.
    pub fn execute(&mut self, placed: &Placed) -> Result<(), &'static str> {
        let (inst, row) = (&placed.inst, placed.inst.row);
        self.require_legal(placed)?;
        let mut operands = [None; 4];
        for (index, (operand, &kind)) in inst.operands().iter().zip(&row.operands).enumerate() {
            // The text does not name a tied operand, so the hardware reads the destination.
            let is_tied = row.tied == Some(index);
            let source = if is_tied { Source::Register(row.result_bank(), placed.result) } else { operand.source };
            operands[index] = self.read(row, source, kind)?;
        }
        if row.has(Traits::READS_VCC) {
            operands[3] = self.read(row, Source::Register(Bank::Sgpr, VCC), Kind::Mask)?;
        }
        let preserved = inst.preserved.map(|_| self.get((Bank::Vgpr, placed.result)));
        let mode = self.batch.mode;
        if row.has(Traits::QUIET) && !self.processor.has(Features::FLUSHING_MIN_MAX) {
            (self.batch.mode.flush_f32, self.batch.mode.flush_f16_f64) = (false, false);
        }
        let mut hardware = Hardware {
            batch: self.batch,
            rng: self.rng,
            memory: &mut self.memory,
            minds_signals: row.has(Traits::QUIET),
        };
        let outcome = inst.execute(&mut hardware, &row.meaning, &operands, preserved);
        self.batch.mode = mode;

        let mut result = outcome.result;
        if row.has(Traits::FIRST_LANE) {
            result = self.batch.store(result.width, &by_wave(|first| self.batch[result][first]));
        }
        if result.width == 16 && inst.field == Field::Dword && !row.clears_high() {
            let high = self.garbage(false, 16);
            result = self.batch.apply(Op::Pair, 32, &[result, high]);
        }
        if row.result != Kind::Nothing {
            self.write(row, row.result_bank(), placed.result, row.result, result)?;
        }
        if row.writes_carry() || row.writes_scc() && row.result != Kind::Scc {
            let flag = outcome.flag.unwrap_or_else(|| self.garbage(row.form.is_scalar(), 1));
            let (bank, kind) = if row.writes_carry() { (Bank::Sgpr, Kind::Mask) } else { (Bank::Scc, Kind::Scc) };
            self.write(row, bank, placed.carry, kind, flag)?;
        }
        self.batch.sweep();
        Ok(())
    }

    fn require_legal(&self, placed: &Placed) -> Result<(), &'static str> {
        let (inst, row) = (&placed.inst, placed.inst.row);
        let mut operands = inst.operands().iter().map(|operand| operand.source).zip(&row.operands);
        let masks_in_vcc = (row.result != Kind::Mask || placed.result == VCC)
            && (!row.writes_carry() || placed.carry == VCC)
            && operands.clone().all(|(source, &kind)| kind != Kind::Mask || source.register() == Some(VCC));
        let smallest = inst.encoding(self.processor, masks_in_vcc).map(|encoding| Placed { encoding, ..*placed });
        let reaching = smallest.map(|small| if small.reaches_its_halves() { small.encoding } else { Encoding::Long });
        if reaching != Some(placed.encoding) {
            return Err("has no such encoding");
        }
        if operands.any(|(source, &kind)| source.is_vgpr() && (row.form.is_scalar() || kind == Kind::Mask)) {
            return Err("needs a scalar operand");
        }
        if row.guard.admits_mode(self.batch.mode) { Ok(()) } else { Err("does something else in this float mode") }
    }

    fn require_existing(&self, row: &Row, bank: Bank, first: u16, kind: Kind) -> Result<(), &'static str> {
        let (end, processor) = (first + row.registers(kind), self.processor);
        let exists = match bank {
            Bank::Vgpr => {
                end <= processor.vgprs
                    && (first.is_multiple_of(row.registers(kind)) || !processor.has(Features::EVEN_VGPRS))
            }
            Bank::Sgpr => (end <= processor.sgprs || first == VCC) && first.is_multiple_of(row.registers(kind)),
            Bank::Scc => true,
        };
        if exists { Ok(()) } else { Err("names a register or a pair that does not exist") }
    }

    /// `None` for a constant, which the instruction reads itself.
    fn read(&mut self, row: &Row, source: Source<u16>, kind: Kind) -> Result<Option<Value>, &'static str> {
        let lanes = self.processor.lanes();
        let stored = match source {
            Source::Register(bank, first) => {
                self.require_existing(row, bank, first, kind)?;
                let low = self.get((bank, first));
                let high = (row.registers(kind) == 2).then(|| self.get((bank, first + 1)));
                high.map_or(low, |high| self.batch.apply(Op::Pair, 64, &[low, high]))
            }
            Source::Exec => self.batch.store(lanes, &lane_mask(lanes, &[1; VECTORS], || 0)),
            _ => return Ok(None),
        };
        Ok(Some(match kind {
            Kind::Mask => {
                self.batch.store(1, &std::array::from_fn(|at| self.batch[stored][at] >> place(lanes, at) & 1))
            }
            _ => stored,
        }))
    }

    fn write(&mut self, row: &Row, bank: Bank, first: u16, kind: Kind, mut value: Value) -> Result<(), &'static str> {
        self.require_existing(row, bank, first, kind)?;
        if (first..first + row.registers(kind))
            .any(|number| is_preserved(self.processor, self.convention, bank, number))
        {
            return Err("overwrites a register that the calling convention preserves");
        }
        if kind == Kind::Mask {
            let word = lane_mask(self.processor.lanes(), &self.batch[value], || self.rng.u64(..));
            value = self.batch.store(self.processor.lanes(), &word);
        }
        if row.registers(kind) == 2 {
            let high = self.batch.apply(Op::Hi, 32, &[value]);
            self.set((bank, first + 1), high);
        }
        match bank {
            Bank::Scc => self.set((bank, 0), value),
            _ => {
                let low = self.batch.resize(value, 32);
                self.set((bank, first), low);
            }
        }
        Ok(())
    }
}
