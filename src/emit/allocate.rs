//! Register allocation for straight-line code: one forward pass, guided by where values will be wanted.

use smallvec::SmallVec;

use super::Code;
use super::lives::{Life, Partner, lives};
use super::moves::{Move, Moves, plain_move};
use super::program::{Program, Step, Unit, Words, Work};
use super::registers::{FOREVER, OutOfRegisters, Registers, Request, Time};
use super::twin::Wish;
use crate::target::{Bank, Encoding, Inst, Interface, Kind, Placed, Processor, Source, Traits, VCC};

/// The register of a constant that was evicted.
const NOWHERE: u16 = u16::MAX;

struct Allocator<'a> {
    program: &'a Program,
    processor: &'static Processor,
    registers: Registers,
    /// By unit.
    lives: Vec<Life>,
    places: Vec<u16>,
    /// For each time, the next at which a lane mask is written.
    next_mask: Vec<Time>,
    /// By unit: whether it is a mask that would have to be copied to VCC.
    needs_vcc: Vec<bool>,
    in_vcc: Words,
    now: Time,
    code: Vec<Placed>,
}

pub fn allocate(
    program: &Program,
    wishes: &[Wish],
    processor: &'static Processor,
    interface: &Interface,
) -> Result<Code, OutOfRegisters> {
    let mut allocator = Allocator::new(program, wishes, processor, interface);
    let mut step_ends = Vec::with_capacity(program.steps.len());
    for step in &program.steps {
        allocator.now += 1;
        let mut reads = SmallVec::<[Unit; 8]>::new();
        step.for_each_read(|unit| reads.push(unit));
        reads.into_iter().try_for_each(|unit| allocator.restore_if_evicted(unit))?;
        match &step.work {
            Work::Execute(inst, _) => allocator.execute(step, inst)?,
            Work::Gather(words) if let (&[low], [_, _]) = (words.units(), step.result.units()) => {
                allocator.widen(low, step.result)?
            }
            Work::Gather(words) => allocator.gather(*words, step.result)?,
        }
        step_ends.push(allocator.code.len());
    }
    allocator.now += 1;
    allocator.deliver()?;
    Ok(Code::new(allocator.code, step_ends, processor, interface.convention, program.is_fenced))
}

impl<'a> Allocator<'a> {
    fn new(program: &'a Program, wishes: &[Wish], processor: &'static Processor, interface: &Interface) -> Self {
        let lives = lives(program, wishes);
        let mut registers = Registers::new(processor, &interface.usable);
        let mut places = vec![0; program.units.len()];
        for (unit, &(bank, number)) in program.inputs.iter().enumerate() {
            places[unit] = number;
            registers.get(bank, number).busy_until = lives[unit].last_read;
        }
        for (unit, life) in lives.iter().enumerate().skip(program.inputs.len()) {
            if let Some(wish) = life.wish {
                let wanted_at = &mut registers.get(program.bank(unit as Unit), wish).wanted_at[0];
                *wanted_at = life.written.min(*wanted_at);
            }
        }
        let mut next_mask = vec![FOREVER; program.steps.len() + 1];
        for (index, step) in program.steps.iter().enumerate().rev() {
            let writes_mask = step.is_mask || step.flag.units().iter().any(|&unit| program.bank(unit) == Bank::Sgpr);
            next_mask[index] = if writes_mask { index as Time + 1 } else { next_mask[index + 1] };
        }
        let code = Vec::with_capacity(program.steps.len() + 4);
        let needs_vcc = program.masks_for_vcc(processor);
        Self { program, processor, registers, lives, places, next_mask, needs_vcc, in_vcc: Words::NONE, now: 0, code }
    }

    #[inline]
    fn place(&self, unit: Unit) -> u16 {
        self.places[unit as usize]
    }

    #[inline]
    fn life(&self, unit: Unit) -> &Life {
        &self.lives[unit as usize]
    }

    /// A request for registers for `words`, whose old contents the present step may still read.
    #[inline]
    fn request(&self, words: Words) -> Request {
        let until = words.units().iter().map(|&unit| self.life(unit).last_read).max().unwrap_or(0).max(self.now);
        Request { bank: self.program.bank(words.first()), count: words.units().len() as u16, now: self.now, until }
    }

    /// The same, for a write that comes before the present step.
    fn early_request(&self, words: Words) -> Request {
        Request { now: self.now - 1, ..self.request(words) }
    }

    #[inline]
    fn assign(&mut self, words: Words, first: u16) {
        for (&unit, number) in words.units().iter().zip(first..) {
            let (info, last_read) = (self.program.units[unit as usize], self.life(unit).last_read.max(self.now));
            let register = self.registers.get(info.bank, number);
            let is_alone = register.busy_until <= self.now;
            register.constant = info.constant.filter(|_| is_alone && last_read != FOREVER).map(|_| unit);
            register.busy_until = register.busy_until.max(last_read);
            self.places[unit as usize] = number;
        }
        if first == VCC && self.program.bank(words.first()) == Bank::Sgpr {
            self.in_vcc = words;
        }
    }

    /// Where the words would have to start for each to be at its output.
    fn wished_places(&self, words: Words) -> impl Iterator<Item = u16> {
        (0..2).filter_map(move |offset| self.life(*words.units().get(usize::from(offset))?).wish?.checked_sub(offset))
    }

    /// Where the result's words would like to be: at an output, or beside the other half of a pair.
    fn preferred(&self, words: Words, request: Request) -> Option<u16> {
        let partner = self.life(words.first()).partner.filter(|_| request.count == 1);
        let beside = partner.and_then(|Partner { unit, is_high, .. }| {
            let other =
                Some(self.place(unit)).filter(|&other| self.life(unit).written < self.now && other != NOWHERE)?;
            let low = if is_high { other.checked_sub(1)? } else { other };
            self.registers.is_aligned(request.bank, low).then_some(low + u16::from(!is_high))
        });
        let mut places = self.wished_places(words).chain(beside);
        places.find(|&first| self.registers.fits(request, first) && (request.bank == Bank::Vgpr || first < VCC))
    }

    /// The lowest place beside which the other half of a pair can be written or copied later, which is then kept for it.
    fn with_room_for_partner(&mut self, unit: Unit, request: Request) -> Option<u16> {
        let Partner { unit: other, is_high, gathered } = self.life(unit).partner?;
        let Life { written, last_read, .. } = *self.life(other);
        let arrival = if written > self.now { written } else { gathered? };
        let later = Request { now: arrival, until: last_read, ..request };
        let neighbour = |own: u16| if is_high { Some(own + 1) } else { own.checked_sub(1) };
        let has_room = |own: u16, other: u16| {
            self.registers.is_aligned(request.bank, own.min(other))
                && self.registers.fits(later, other)
                && self.registers.is_unwanted(Request { now: self.now, ..later }, other)
        };
        let places = self.registers.places(request).filter(|&own| self.registers.is_unwanted(request, own));
        let (own, kept) =
            places.filter_map(|own| Some((own, neighbour(own)?))).find(|&(own, other)| has_room(own, other))?;
        self.registers.get(request.bank, kept).wanted_at[1] = arrival;
        Some(own)
    }

    fn of_wished_parity(&self, unit: Unit, request: Request, hint: Option<u16>) -> Option<u16> {
        let is_odd = self.life(unit).is_odd?;
        let hint = hint.filter(|&first| self.registers.fits(request, first));
        let mut places = hint.into_iter().chain(self.registers.places(request));
        places.find(|&first| first % 2 == u16::from(is_odd) && self.registers.is_unwanted(request, first))
    }

    fn choose(&mut self, words: Words, request: Request, hint: Option<u16>) -> Result<u16, OutOfRegisters> {
        let chosen = self
            .preferred(words, request)
            .or_else(|| (request.count == 1).then(|| self.with_room_for_partner(words.first(), request))?)
            .or_else(|| self.of_wished_parity(words.first(), request, hint))
            .or_else(|| {
                hint.filter(|&first| self.registers.fits(request, first) && self.registers.is_unwanted(request, first))
            });
        chosen.map_or_else(|| self.any_place(request), Ok)
    }

    fn any_place(&mut self, request: Request) -> Result<u16, OutOfRegisters> {
        let registers = &self.registers;
        let place = registers.places(request).find(|&first| registers.is_unwanted(request, first));
        if let Some(first) = place.or_else(|| registers.places(request).next()) {
            return Ok(first);
        }
        let mut in_use = SmallVec::<[Unit; 8]>::new();
        if let Some(step) = self.program.steps.get(self.now as usize - 1) {
            step.for_each_read(|unit| in_use.push(unit));
            in_use.extend(step.writes());
        }
        let is_kept = |unit: Unit| in_use.contains(&unit);
        for unit in self.registers.evict_constants(request.bank, self.now, is_kept) {
            self.places[unit as usize] = NOWHERE;
        }
        self.registers.places(request).next().ok_or(OutOfRegisters(request.bank))
    }

    fn restore_if_evicted(&mut self, unit: Unit) -> Result<(), OutOfRegisters> {
        if self.place(unit) != NOWHERE {
            return Ok(());
        }
        // Both words of a 64-bit constant are made again, so that they are neighbours.
        let words = self.program.steps[self.life(unit).written as usize - 1].result;
        let request = self.early_request(words);
        let first = self.any_place(request)?;
        for (&unit, number) in words.units().iter().zip(first..) {
            if let Some(old) = Some(self.place(unit)).filter(|&old| old != NOWHERE) {
                self.registers.get(request.bank, old).constant = None;
            }
            let bits = self.program.units[unit as usize].constant.unwrap_or_default();
            let source = self.processor.immediate(Kind::B32, bits.into()).unwrap_or(Source::Literal(bits));
            self.code.push(plain_move(self.processor, request.bank, 1, number, source));
        }
        self.assign(words, first);
        Ok(())
    }

    fn copy(&mut self, bank: Bank, count: u16, to: u16, from: u16) {
        if to != from {
            self.code.push(plain_move(self.processor, bank, count, to, Source::Register(bank, from)));
        }
    }

    fn copy_together(&mut self, mut moves: Moves) -> Result<(), OutOfRegisters> {
        while !moves.is_empty() {
            let placed = match moves.take_ready() {
                Some(placed) => placed,
                None => self.break_cycle(&mut moves)?,
            };
            self.code.push(placed);
        }
        Ok(())
    }

    fn break_cycle(&mut self, moves: &mut Moves) -> Result<Placed, OutOfRegisters> {
        let request = Request { bank: moves.bank(), count: moves.spare_count(), now: self.now - 1, until: self.now };
        let spare = self.registers.places(request).next();
        match spare {
            Some(spare) => Ok(moves.break_cycle(spare, request.count)),
            None => Ok(moves.break_cycle(self.any_place(Request { count: 1, ..request })?, 1)),
        }
    }

    fn gather(&mut self, words: Words, result: Words) -> Result<(), OutOfRegisters> {
        let request = self.request(result);
        let sources: SmallVec<[u16; 2]> = words.units().iter().map(|&unit| self.place(unit)).collect();
        let moves_to = |first: u16| (first..).zip(&sources).map(|(to, &from)| Move { to, from });
        // A word that is in place shares its register with the result, and needs no copy.
        let suits = |&first: &u16| {
            (request.count == 1 || self.registers.is_aligned(request.bank, first))
                && (request.bank == Bank::Vgpr || first < VCC)
                && moves_to(first).all(|it| it.to == it.from || self.registers.is_free(request.bank, it.to, self.now))
        };
        // A word that misses its output is copied there at the end.
        let copies = |&first: &u16| {
            let wishes = result.units().iter().map(|&unit| self.life(unit).wish);
            let misses = (first..).zip(wishes).filter(|&(to, wish)| wish.is_some_and(|wish| wish != to));
            moves_to(first).filter(|it| it.to != it.from).count() + misses.count()
        };
        let in_place = (0..).zip(&sources).filter_map(|(offset, source)| source.checked_sub(offset));
        let best = self.wished_places(result).chain(in_place).filter(suits).min_by_key(copies);
        let first = best.map_or_else(|| self.choose(result, request, None), Ok)?;
        self.assign(result, first);
        self.copy_together(Moves::new(self.processor, request.bank, moves_to(first)))
    }

    /// The pair is only read, so the register above a word that is in place may hold anything.
    fn widen(&mut self, low: Unit, result: Words) -> Result<(), OutOfRegisters> {
        let (request, old) = (self.request(result), self.places[low as usize]);
        let end = if request.bank == Bank::Vgpr { self.processor.vgprs } else { self.processor.sgprs };
        let stays = self.registers.is_aligned(request.bank, old) && old + 1 < end;
        let first = if stays { old } else { self.choose(result, request, None)? };
        self.assign(result, first);
        self.copy(request.bank, 1, first, old);
        Ok(())
    }

    /// Moves a lane mask that is still needed out of VCC.
    fn vacate_vcc(&mut self) -> Result<(), OutOfRegisters> {
        if !self.registers.is_free(Bank::Sgpr, VCC, self.now) {
            let first = self.any_place(self.early_request(self.in_vcc))?;
            self.copy(Bank::Sgpr, self.in_vcc.units().len() as u16, first, VCC);
            self.assign(self.in_vcc, first);
            [VCC, VCC + 1].into_iter().for_each(|number| self.registers.get(Bank::Sgpr, number).busy_until = 0);
        }
        Ok(())
    }

    /// VCC goes to a mask that some reader needs there. It also goes to one that is dead before the next is written,
    /// since short encodings need it at both ends.
    fn place_mask(&mut self, words: Words, must_be_vcc: bool) -> Result<u16, OutOfRegisters> {
        let request = self.request(words);
        let is_brief = self.next_mask[self.now as usize] >= request.until;
        let suits_vcc = self.registers.fits(request, VCC) && (is_brief || self.needs_vcc[words.first() as usize]);
        let first = if must_be_vcc || suits_vcc { VCC } else { self.any_place(request)? };
        self.assign(words, first);
        Ok(first)
    }

    fn execute(&mut self, step: &Step, virtual_inst: &Inst<Words>) -> Result<(), OutOfRegisters> {
        let (row, processor) = (virtual_inst.row, self.processor);
        let mut inst = virtual_inst.map(|words| self.place(words.first()));
        if row.has(Traits::MISREADS_AMOUNT) {
            self.move_shift_amount(&mut inst)?;
        }
        let mask_operand = (row.operands.last() == Some(&Kind::Mask)).then(|| row.operands.len() - 1);
        let needs_vcc = inst.needs_vcc(processor);
        if needs_vcc {
            let mask =
                mask_operand.and_then(|index| inst.operands()[index].source.register()).or(inst.implied_mask.take());
            if mask != Some(VCC) || row.writes_carry() {
                self.vacate_vcc()?;
            }
            if let Some(mask) = mask {
                self.copy(Bank::Sgpr, row.registers(Kind::Mask), VCC, mask);
            }
            if let Some(index) = mask_operand.filter(|_| mask.is_some()) {
                inst.operands_mut()[index].source = Source::Register(Bank::Sgpr, VCC);
            }
        }

        let result = match inst.tied() {
            _ if step.result == Words::NONE => 0,
            _ if step.is_mask => self.place_mask(step.result, needs_vcc)?,
            Some(old) => self.place_tied(step.result, old, &mut inst)?,
            None => {
                // Writing over the last operand may allow a shorter, accumulating form.
                let last = inst.operands().last().map(|operand| operand.source);
                let hint =
                    last.and_then(|source| source.register().filter(|_| source.is_vgpr() && row.operands.len() == 3));
                let is_early = row.has(Traits::WRITES_EARLY);
                let request = if is_early { self.early_request(step.result) } else { self.request(step.result) };
                let first = self.choose(step.result, request, hint)?;
                self.assign(step.result, first);
                first
            }
        };
        let carry = if row.writes_carry() { self.place_mask(step.flag, needs_vcc)? } else { VCC };
        let masks_in_vcc = carry == VCC
            && (row.result != Kind::Mask || result == VCC)
            && mask_operand.is_none_or(|index| inst.operands()[index].source.register() == Some(VCC));
        let encoding = inst.encoding(processor, masks_in_vcc).expect("selection offers only what encodes");
        let placed = Placed { inst, result, carry, encoding };
        let placed = [placed.shrunk(processor), placed].into_iter().find(Placed::reaches_its_halves);
        self.code.push(placed.unwrap_or(Placed { inst, result, carry, encoding: Encoding::Long }));
        Ok(())
    }

    /// Moves the amount of a 64-bit shift out of the last VGPR of a block, where the hardware may misread it.
    fn move_shift_amount(&mut self, inst: &mut Inst<u16>) -> Result<(), OutOfRegisters> {
        let is_last = |number: u16| number % 8 == 7;
        if let Source::Register(Bank::Vgpr, amount) = &mut inst.operands_mut()[0].source
            && is_last(*amount)
        {
            let request = Request { bank: Bank::Vgpr, count: 1, now: self.now - 1, until: self.now };
            let spare = self.registers.places(request).find(|&number| !is_last(number));
            let spare = spare.ok_or(OutOfRegisters(Bank::Vgpr))?;
            self.copy(Bank::Vgpr, 1, spare, std::mem::replace(amount, spare));
        }
        Ok(())
    }

    /// The destination is an operand too. If that value is still needed, the instruction works on a copy.
    fn place_tied(&mut self, result: Words, old: u16, inst: &mut Inst<u16>) -> Result<u16, OutOfRegisters> {
        let request = self.request(result);
        let first = if self.registers.fits(request, old) {
            old
        } else {
            self.choose(result, self.early_request(result), None)?
        };
        self.copy(request.bank, request.count, first, old);
        self.assign(result, first);
        match inst.row.tied {
            Some(index) => inst.operands_mut()[index].source = Source::Register(request.bank, first),
            None => inst.preserved = Some(first),
        }
        Ok(first)
    }

    fn deliver(&mut self) -> Result<(), OutOfRegisters> {
        for bank in [Bank::Vgpr, Bank::Sgpr] {
            let outputs = self.program.outputs.iter().filter(|(_, (to, _))| *to == bank);
            let moves = outputs.clone().map(|&(unit, (_, to))| Move { to, from: self.place(unit) });
            let moves = Moves::new(self.processor, bank, moves);
            outputs.for_each(|&(_, (_, to))| self.registers.get(bank, to).busy_until = FOREVER);
            self.copy_together(moves)?;
        }
        Ok(())
    }
}
