//! Parameters into the machine's registers, and results out of them.

use super::{Machine, Wave};
use crate::ir::bits::mask;
use crate::ir::{Domain, Extension, FloatMode, Op, Parameter, Scalar, term};
use crate::lower::passed_half;
use crate::target::{Bank, Interface, Place};

pub const HALF: Scalar = Scalar::float(16);

/// The value with the bits that the calling convention puts above it.
pub fn extended<D: Domain>(d: &mut D, value: D::Value, extension: Extension) -> D::Value {
    let width = d.width(value).next_multiple_of(32);
    match extension {
        Extension::Zero if width > d.width(value) => d.apply(Op::ZExt, width, &[value]),
        Extension::Sign if width > d.width(value) => d.apply(Op::SExt, width, &[value]),
        _ => value,
    }
}

impl<W: Wave> Machine<W> {
    /// Puts one lane of a parameter in its place, among garbage.
    pub fn load(&mut self, parameter: &Parameter, place: &Place, value: W::Value) {
        let extension = if parameter.ty.lanes == 1 { parameter.extension } else { Extension::Garbage };
        let value = extended(&mut self.wave, value, extension);
        let used = self.wave.width(value);
        let width = used.next_multiple_of(32);
        let bank = if parameter.uniform { Bank::Sgpr } else { Bank::Vgpr };
        let whole = if place.high_half {
            let word = self.get(place.low);
            term!(self.wave, (Or [And word 0xffff] [Shl {self.wave.resize(value, 32)} 16]))
        } else if used < width {
            let garbage = self.wave.unknown(bank, width);
            term!(self.wave, (Or {self.wave.resize(value, width)} [And garbage !mask(used)]))
        } else {
            value
        };
        if let Some(register) = place.high {
            let high = self.wave.apply(Op::Hi, 32, &[whole]);
            self.set(register, high);
        }
        let low = self.wave.resize(whole, 32);
        self.set(place.low, low);
        self.wave.finish();
    }

    /// One lane of a result, converted back if it travels as another type.
    pub fn fetch_result(&mut self, place: &Place, element: Scalar, interface: &Interface, mode: FloatMode) -> W::Value {
        if !interface.widens_halves || ![HALF, Scalar::BFLOAT].contains(&element) {
            return self.fetch(place, element.width);
        }
        let single = self.fetch(place, 32);
        if element == HALF { passed_half(&mut self.wave, mode, single) } else { self.wave.apply(Op::Hi, 16, &[single]) }
    }

    /// The low bits of what is in a result's place.
    pub fn fetch(&mut self, place: &Place, width: u8) -> W::Value {
        let low = self.get(place.low);
        let whole = match place.high.map(|register| self.get(register)) {
            Some(high) => self.wave.apply(Op::Pair, 64, &[low, high]),
            None if place.high_half => self.wave.apply(Op::Hi, 16, &[low]),
            None => low,
        };
        self.wave.resize(whole, width)
    }
}
