//! What an instruction touches, whether or not its meaning is known.

use smallvec::SmallVec;

use crate::target::{Bank, EXEC, Form, NULL, Placed, Run, Source, Traits};

/// The part of the processor that carries an instruction out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Class {
    Scalar,
    Vector,
    Matrix,
    ScalarMemory,
    /// Global, flat, scratch, buffer and image accesses.
    VectorMemory,
    Lds,
    Export,
    /// A wait or a hint, which changes no register.
    Wait,
    /// Goes to its label. With [`Marks::CONDITIONAL`] it may go on instead.
    Branch,
    Call,
    /// Goes to the address in its operand: a return, a tail call or a long branch.
    Jump,
    /// Ends the wave.
    End,
    /// Barriers, messages, and reads and writes of the hardware's own registers.
    Control,
    /// Nothing is known of it, so it may touch any register.
    Unknown,
}

bitflags::bitflags! {
    /// Options in `opaque.table`, written `:cross-lane` and so on.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
    pub struct Marks: u16 {
        /// Reads other lanes of its operands, inactive ones included.
        const CROSS_LANE = 1;
        const CONDITIONAL = 1 << 1;
        /// May change the float mode.
        const SETS_MODE = 1 << 2;
        /// Reads or writes VGPRs at an offset that is known only as it runs.
        const INDEXED = 1 << 3;
        /// It is [`Self::INDEXED`], and so are the vector instructions after it, up to the next that is.
        const STARTS_INDEXING = 1 << 4;
        /// Reads its VGPRs some time after it issues, so they may be overwritten only after a wait.
        const READS_LATE = 1 << 5;
        /// Its result is its own address, which the instructions after it complete.
        const POSITION = 1 << 6;
    }
}

/// A register that is written only in part counts as read too. Every vector instruction obeys `exec`, which is listed
/// only where it is an operand. AGPRs are the VGPRs from [`FIRST_AGPR`](crate::target::FIRST_AGPR) on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Footprint {
    pub class: Class,
    pub marks: Marks,
    /// The sources in the order of the text, and then those that the text does not show.
    pub reads: SmallVec<[Run; 4]>,
    pub writes: SmallVec<[Run; 2]>,
}

impl Class {
    pub fn of(form: Form) -> Self {
        match form {
            Form::Ds => Class::Lds,
            form if form.is_scalar() => Class::Scalar,
            _ => Class::Vector,
        }
    }

    pub fn is_alu(self) -> bool {
        matches!(self, Class::Scalar | Class::Vector)
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Class::ScalarMemory | Class::VectorMemory | Class::Lds)
    }
}

impl Footprint {
    pub fn empty(class: Class) -> Self {
        Self { class, marks: Marks::empty(), reads: SmallVec::new(), writes: SmallVec::new() }
    }

    pub fn of(placed: &Placed) -> Self {
        let mut footprint = Self::empty(Class::of(placed.inst.row.form));
        footprint.add(placed);
        footprint
    }

    pub(super) fn add(&mut self, placed: &Placed) {
        let row = placed.inst.row;
        self.reads.extend(placed.read_runs());
        for (operand, &kind) in placed.inst.operands().iter().zip(&row.operands) {
            if operand.source == Source::Exec {
                self.reads.push(Run { bank: Bank::Sgpr, first: EXEC, count: row.registers(kind) });
            }
        }
        if placed.keeps_high_half() {
            self.reads.push(Run { bank: Bank::Vgpr, first: placed.result, count: 1 });
        }
        let is_real = |run: &Run| run.count > 0 && (run.bank, run.first) != (Bank::Sgpr, NULL);
        self.writes.extend(placed.written_runs().filter(is_real));
        if row.has(Traits::FIRST_LANE) {
            // With no lane active, it reads lane 0.
            self.marks |= Marks::CROSS_LANE;
        }
    }

    pub fn read(&self) -> impl Iterator<Item = (Bank, u16)> {
        self.reads.iter().flat_map(|run| run.registers())
    }

    pub fn written(&self) -> impl Iterator<Item = (Bank, u16)> {
        self.writes.iter().flat_map(|run| run.registers())
    }

    pub fn writes_exec(&self) -> bool {
        self.writes.iter().any(|run| run.bank == Bank::Sgpr && run.first & !1 == EXEC)
    }
}
