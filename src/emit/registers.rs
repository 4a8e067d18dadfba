//! Which physical registers are taken, and until when.

use super::program::Unit;
use crate::target::{Bank, Features, Processor, RegisterSet, VCC};

/// A place in the schedule. Step `n` is at time `n + 1`, so that inputs arrive at 0.
pub(super) type Time = u32;
pub(super) const FOREVER: Time = Time::MAX - 1;
const FORBIDDEN: Time = Time::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("more values are live at once than there are {} registers, and nothing is spilled", if *.0 == Bank::Vgpr { "vector" } else { "scalar" })]
pub struct OutOfRegisters(pub(super) Bank);

#[derive(Debug, Clone, Copy)]
pub(super) struct Register {
    /// When its present contents are last read.
    pub busy_until: Time,
    /// When an output, and when half of a pair, would like to be written here.
    pub wanted_at: [Time; 2],
    /// Its contents, if they are one constant that could be made again.
    pub constant: Option<Unit>,
}

/// A request for one register, or two neighbours, from now until `until`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Request {
    pub bank: Bank,
    pub count: u16,
    /// The last time at which the old contents may still be read.
    pub now: Time,
    pub until: Time,
}

pub(super) struct Registers {
    files: [Vec<Register>; 2],
    aligns_vgprs: bool,
}

impl Registers {
    pub fn new(processor: &Processor, usable: &RegisterSet) -> Self {
        let file = |bank, count: u16| {
            let register = |number| Register {
                busy_until: if usable.contains((bank, number)) { 0 } else { FORBIDDEN },
                wanted_at: [FORBIDDEN; 2],
                constant: None,
            };
            (0..count).map(register).collect()
        };
        let files = [file(Bank::Vgpr, processor.vgprs), file(Bank::Sgpr, VCC + 2)];
        Self { files, aligns_vgprs: processor.has(Features::EVEN_VGPRS) }
    }

    #[inline]
    pub fn get(&mut self, bank: Bank, number: u16) -> &mut Register {
        &mut self.files[bank as usize][usize::from(number)]
    }

    #[inline]
    pub fn is_free(&self, bank: Bank, number: u16, now: Time) -> bool {
        self.files[bank as usize].get(usize::from(number)).is_some_and(|register| register.busy_until <= now)
    }

    /// Whether a pair can start here. Scalar pairs start at even numbers, and on some processors all do.
    #[inline]
    pub fn is_aligned(&self, bank: Bank, first: u16) -> bool {
        (bank == Bank::Vgpr && !self.aligns_vgprs) || first.is_multiple_of(2)
    }

    #[inline]
    pub fn fits(&self, request: Request, first: u16) -> bool {
        (request.count == 1 || self.is_aligned(request.bank, first))
            && (first..first + request.count).all(|number| self.is_free(request.bank, number, request.now))
    }

    /// Whether taking the registers would leave them free for those who want them later.
    #[inline]
    pub fn is_unwanted(&self, request: Request, first: u16) -> bool {
        let registers = &self.files[request.bank as usize][usize::from(first)..usize::from(first + request.count)];
        registers
            .iter()
            .flat_map(|register| register.wanted_at)
            .all(|time| time <= request.now || time >= request.until)
    }

    /// The places where a request fits, lowest first. VCC is not among them.
    #[inline]
    pub fn places(&self, request: Request) -> impl Iterator<Item = u16> {
        let end = if request.bank == Bank::Sgpr { VCC } else { self.files[Bank::Vgpr as usize].len() as u16 };
        (0..end).filter(move |&first| self.fits(request, first))
    }

    /// Drops the constants of a bank that are not read at `now`, and returns their units.
    pub fn evict_constants(&mut self, bank: Bank, now: Time, is_read_now: impl Fn(Unit) -> bool) -> Vec<Unit> {
        let evict = |register: &mut Register| {
            let unit = register.constant.take_if(|&mut unit| register.busy_until > now && !is_read_now(unit))?;
            register.busy_until = 0;
            Some(unit)
        };
        self.files[bank as usize].iter_mut().filter_map(evict).collect()
    }
}
