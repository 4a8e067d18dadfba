//! Gives registers to a program's units, among those that the anchors pin, and moves as few as it can.

use std::ops::Range;

use smallvec::SmallVec;

use super::order::ScheduledStep;
use super::program::{BlockProgram, StepWork};
use crate::emit::Unit;
use crate::target::{Bank, Features, Processor, REGISTERS, RegisterSet, Traits, VCC, index_of};

/// Why the units have no registers, and the copy that may help. Times are places in the order.
#[derive(Debug, Clone, Copy)]
pub enum ColouringFailure {
    /// One word of a site needs a copy of its own.
    Read { site: usize, word: usize },
    /// The unit's register is needed for something else from this time on.
    Displaced { unit: Unit, time: usize },
    /// No register is free for the whole of some life.
    Full,
}

/// For each register, the times after which it holds a value that is still needed.
struct Calendar {
    bits: Vec<u64>,
    stride: usize,
}

impl Calendar {
    #[inline]
    fn spans(&self, register: usize, life: &Range<usize>) -> impl Iterator<Item = (usize, u64)> + use<> {
        let (start, end, base) = (life.start, life.end, register * self.stride);
        (start / 64..end.div_ceil(64)).map(move |word| {
            let from = start.saturating_sub(64 * word);
            let to = (end - 64 * word).min(64);
            (base + word, u64::MAX >> (64 - (to - from)) << from)
        })
    }

    #[inline]
    fn is_free(&self, register: usize, life: &Range<usize>) -> bool {
        self.spans(register, life).all(|(word, bits)| self.bits[word] & bits == 0)
    }

    #[inline]
    fn toggle(&mut self, register: usize, life: &Range<usize>) {
        self.spans(register, life).for_each(|(word, bits)| self.bits[word] ^= bits);
    }
}

/// Units whose registers are at fixed distances, each with its distance from some base.
type UnitGroup = SmallVec<[(Unit, i32); 4]>;

struct Colouring<'c> {
    program: &'c BlockProgram,
    usable: &'c RegisterSet,
    aligns_vgprs: bool,
    /// By unit. It is empty for one that no step writes.
    lives: Vec<Range<usize>>,
    registers: Vec<Option<u16>>,
    must_be_even: Vec<bool>,
    /// By unit, the number of its group, if it has one.
    group_numbers: Vec<Option<usize>>,
    groups: Vec<UnitGroup>,
    calendar: Calendar,
}

/// The register of each unit that is written.
pub fn colour(
    program: &BlockProgram,
    order: &[ScheduledStep],
    usable: &RegisterSet,
    processor: &Processor,
) -> Result<Vec<Option<u16>>, ColouringFailure> {
    let units = program.values.len();
    let stride = order.len().div_ceil(64);
    let mut colouring = Colouring {
        program,
        usable,
        aligns_vgprs: processor.has(Features::EVEN_VGPRS),
        lives: lives(program, order),
        registers: vec![None; units],
        must_be_even: vec![false; units],
        group_numbers: vec![None; units],
        groups: Vec::new(),
        calendar: Calendar { bits: vec![0; REGISTERS * stride], stride },
    };
    order.iter().enumerate().try_for_each(|(time, slot)| colouring.constrain_writes(slot.step, time))?;
    order.iter().enumerate().try_for_each(|(time, slot)| colouring.constrain_reads(slot.step, time))?;
    colouring.place_the_rest(order)?;
    Ok(colouring.registers)
}

fn lives(program: &BlockProgram, order: &[ScheduledStep]) -> Vec<Range<usize>> {
    let mut lives = vec![0..0; program.values.len()];
    for (time, &ScheduledStep { step, .. }) in order.iter().enumerate() {
        program.read_units(step).for_each(|unit| lives[unit as usize].end = time);
        let writes_early =
            matches!(program.steps[step].work, StepWork::Compute { inst, .. } if inst.row.has(Traits::WRITES_EARLY));
        program.written_units(step).for_each(|unit| lives[unit as usize] = time - usize::from(writes_early)..time + 1);
    }
    lives
}

fn overlap(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}

impl Colouring<'_> {
    fn life(&self, unit: Unit) -> &Range<usize> {
        &self.lives[unit as usize]
    }

    fn bank(&self, unit: Unit) -> Bank {
        self.program.value(unit).bank
    }

    /// The unit's group, with distances from the unit.
    fn around(&self, unit: Unit) -> UnitGroup {
        let Some(number) = self.group_numbers[unit as usize] else { return UnitGroup::from_slice(&[(unit, 0)]) };
        let group = &self.groups[number];
        let own = group.iter().find(|&&(member, _)| member == unit).map_or(0, |&(_, distance)| distance);
        group.iter().map(|&(member, distance)| (member, distance - own)).collect()
    }

    #[inline]
    fn fits(&self, unit: Unit, register: i32) -> bool {
        let bank = self.bank(unit);
        let limit = if bank == Bank::Vgpr { 256 } else { VCC + 2 };
        let Some(number) = u16::try_from(register).ok().filter(|&number| number < limit) else { return false };
        self.usable.contains((bank, number))
            && (number.is_multiple_of(2) || !self.must_be_even[unit as usize])
            && self.calendar.is_free(index_of((bank, number)), self.life(unit))
    }

    fn assign(&mut self, unit: Unit, register: u16) {
        self.calendar.toggle(index_of((self.bank(unit), register)), &self.lives[unit as usize]);
        self.registers[unit as usize] = Some(register);
    }

    /// Puts a whole group around a register, if it fits there.
    fn place_group(&mut self, group: &UnitGroup, register: i32) -> bool {
        let fits = group.iter().all(|&(member, distance)| self.fits(member, register + distance));
        if fits {
            group.iter().for_each(|&(member, distance)| self.assign(member, (register + distance) as u16));
        }
        fits
    }

    fn place(&mut self, unit: Unit, register: i32) -> bool {
        match self.registers[unit as usize] {
            Some(own) => i32::from(own) == register,
            None => self.place_group(&self.around(unit), register),
        }
    }

    /// Requires that the second unit's register be so far after the first's, and the first's even if it is a pair's.
    fn link(&mut self, first: Unit, second: Unit, distance: i32) -> bool {
        let needs_even = distance == 1 && (self.bank(first) == Bank::Sgpr || self.aligns_vgprs);
        let was_even = self.must_be_even[first as usize];
        self.must_be_even[first as usize] |= needs_even;
        let is_linked = match [first, second].map(|unit| self.registers[unit as usize].map(i32::from)) {
            [Some(register), _] => (register % 2 == 0 || !needs_even) && self.place(second, register + distance),
            [None, Some(register)] => self.place(first, register - distance),
            [None, None] => self.merge(first, second, distance),
        };
        self.must_be_even[first as usize] &= is_linked || was_even;
        is_linked
    }

    fn merge(&mut self, first: Unit, second: Unit, distance: i32) -> bool {
        let mut group = self.around(first);
        let known = group.iter().find(|&&(member, _)| member == second).map(|&(_, known)| known);
        if known.is_none() {
            let others: UnitGroup = self.around(second).into_iter().map(|(unit, own)| (unit, own + distance)).collect();
            let clashes = |&(unit, at): &(Unit, i32)| {
                group.iter().any(|&(member, there)| at == there && overlap(self.life(unit), self.life(member)))
            };
            if others.iter().any(clashes) {
                return false;
            }
            group.extend(others);
        }
        let mut parities = group.iter().filter(|&&(unit, _)| self.must_be_even[unit as usize]).map(|(_, at)| at & 1);
        let parity = parities.next();
        if known.is_some_and(|known| known != distance) || parities.any(|other| Some(other) != parity) {
            return false;
        }
        group.iter().for_each(|&(member, _)| self.group_numbers[member as usize] = Some(self.groups.len()));
        self.groups.push(group);
        true
    }

    /// The unit that is in a register at some of these times.
    fn occupant(&self, bank: Bank, register: u16, times: &Range<usize>) -> Option<Unit> {
        let mut units = 0..self.registers.len() as Unit;
        units.find(|&unit| {
            self.registers[unit as usize] == Some(register)
                && self.bank(unit) == bank
                && overlap(self.life(unit), times)
        })
    }

    fn constrain_writes(&mut self, step: usize, time: usize) -> Result<(), ColouringFailure> {
        for site in self.program.writes(step) {
            let is_scc = site.words.units().iter().any(|&unit| self.bank(unit) == Bank::Scc);
            match (site.pin.or(is_scc.then_some(0)), site.words.units()) {
                (Some(first), units) => {
                    for (&unit, register) in units.iter().zip(first..) {
                        let bank = self.bank(unit);
                        if !self.calendar.is_free(index_of((bank, register)), self.life(unit)) {
                            let unit = self.occupant(bank, register, self.life(unit)).ok_or(ColouringFailure::Full)?;
                            return Err(ColouringFailure::Displaced { unit, time });
                        }
                        if !self.program.is_anchor(step) && !self.usable.contains((bank, register)) {
                            return Err(ColouringFailure::Full);
                        }
                        self.assign(unit, register);
                    }
                }
                (None, &[low, high]) => _ = self.link(low, high, 1),
                (None, _) => {}
            }
        }
        Ok(())
    }

    fn constrain_reads(&mut self, step: usize, time: usize) -> Result<(), ColouringFailure> {
        let program = self.program;
        for site in program.steps[step].reads.clone() {
            let units = program.sites[site].words.units();
            for (word, (&unit, register)) in
                units.iter().zip(program.sites[site].pin.into_iter().flat_map(|pin| pin..)).enumerate()
            {
                if !self.place(unit, register.into()) {
                    let in_the_way = self.occupant(self.bank(unit), register, &(time - 1..time));
                    return Err(match in_the_way {
                        Some(other) => ColouringFailure::Displaced {
                            unit: other,
                            time: self.life(unit).start.max(self.life(other).start + 1),
                        },
                        None => ColouringFailure::Read { site, word },
                    });
                }
            }
            if let &[low, high] = units
                && !self.link(low, high, 1)
            {
                let copies_low =
                    program.value(high).is_copy || (!self.has_room(low, 1, time) && self.has_room(high, -1, time));
                return Err(ColouringFailure::Read { site, word: usize::from(!copies_low) });
            }
        }
        if let StepWork::Compute { tied: Some(tied), .. } = program.steps[step].work {
            let site = program.steps[step].reads.start + tied;
            let pairs = program.sites[site].words.units().iter().zip(program.writes(step)[0].words.units());
            for (word, (&read, &written)) in pairs.enumerate() {
                if !self.link(read, written, 0) {
                    return Err(ColouringFailure::Read { site, word });
                }
            }
        }
        Ok(())
    }

    /// Whether a copy that is read at this time could go beside the unit.
    fn has_room(&self, unit: Unit, distance: i32, time: usize) -> bool {
        let moment = time - 1..time;
        let Some(register) = self.registers[unit as usize] else {
            return self
                .around(unit)
                .iter()
                .all(|&(member, at)| at != distance || !overlap(self.life(member), &moment));
        };
        let bank = self.bank(unit);
        let Some(beside) = register.checked_add_signed(distance as i16) else { return false };
        let is_aligned = register.min(beside).is_multiple_of(2) || (bank == Bank::Vgpr && !self.aligns_vgprs);
        is_aligned && self.usable.contains((bank, beside)) && self.calendar.is_free(index_of((bank, beside)), &moment)
    }

    /// First each unit tries the register that it had. If that leaves some without one, all are placed afresh.
    fn place_the_rest(&mut self, order: &[ScheduledStep]) -> Result<(), ColouringFailure> {
        let program = self.program;
        let written = order.iter().flat_map(|slot| program.written_units(slot.step));
        let free: Vec<Unit> = written.filter(|&unit| self.registers[unit as usize].is_none()).collect();
        for is_original in [true, false] {
            for &unit in free.iter().filter(|&&unit| program.is_original(program.value(unit).producer) == is_original) {
                program.value(unit).home.map(|home| self.place(unit, home.into()));
            }
        }
        if free.iter().all(|&unit| self.place_anywhere(unit)) {
            return Ok(());
        }
        for &unit in &free {
            if let Some(register) = self.registers[unit as usize].take() {
                self.calendar.toggle(index_of((self.bank(unit), register)), &self.lives[unit as usize]);
            }
        }
        // Pairs are the harder to fit.
        let (grouped, single): (Vec<Unit>, Vec<Unit>) =
            free.iter().partition(|&&unit| self.group_numbers[unit as usize].is_some());
        let is_placed = grouped.into_iter().chain(single).all(|unit| self.place_anywhere(unit));
        if is_placed { Ok(()) } else { Err(ColouringFailure::Full) }
    }

    fn place_anywhere(&mut self, unit: Unit) -> bool {
        if self.registers[unit as usize].is_some() {
            return true;
        }
        let value = self.program.value(unit);
        let group = self.around(unit);
        let wishes = value.home.into_iter().chain(value.is_mask.then_some(VCC));
        let all = 0..if value.bank == Bank::Vgpr { 256 } else { VCC };
        wishes.chain(all).any(|register| self.place_group(&group, register.into()))
    }
}
