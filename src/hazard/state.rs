//! The hazards that are open at one point of a function.

use super::event::{Ports, Span};
use super::rule::{Life, Remedy, Rule, Side};
use super::{Event, Hazard, Position, Wait};

/// The first instruction of a rule has issued, and the second must not yet.
#[derive(Debug, Clone, Copy)]
struct Pending {
    rule: &'static Rule,
    span: Span,
    subject: u32,
    /// Any instruction that the rule needs between the two has come.
    is_armed: bool,
    /// It is over once either count is zero.
    left: [u8; 2],
    cause: Position,
}

impl Pending {
    /// Whether whatever waits for this has waited for the other too.
    fn covers(&self, other: &Self) -> bool {
        std::ptr::eq(self.rule, other.rule)
            && (self.span, self.subject) == (other.span, other.subject)
            && (self.is_armed == other.is_armed || (self.is_armed && !self.ends_by_drain()))
            && self.left[0] >= other.left[0]
            && self.left[1] >= other.left[1]
    }

    /// A wait then ends it only if it is armed, so one that is not may outlive it.
    fn ends_by_drain(&self) -> bool {
        matches!(self.rule.life, Life::Undrained(_))
    }

    #[inline]
    fn is_met_by(&self, side: Side, event: &Event) -> bool {
        let is_same_register = |span: Span| span.overlaps(self.span) && self.rule.extents.admits(span == self.span);
        side.admits(event.kinds) && (side.ports.is_empty() || event.spans(side.ports).any(is_same_register))
    }

    #[inline]
    fn stops(&self, event: &Event) -> bool {
        self.is_armed
            && self.is_met_by(self.rule.second, event)
            && self.rule.subjects.admits(self.subject == event.subject)
    }

    /// Moves past an event. Returns whether the hazard is still open.
    #[inline]
    fn outlives(&mut self, event: &Event) -> bool {
        self.left = self.rule.aged(self.left, event);
        self.is_armed |= self.rule.via.is_some_and(|via| self.is_met_by(via, event));
        let is_ended = match self.rule.life {
            Life::Undrained(counters) if self.is_armed => event.drained.contains(counters),
            _ => !self.is_armed && self.rule.averted_by.into_iter().flatten().any(|side| self.is_met_by(side, event)),
        };
        !is_ended && !self.left.contains(&0)
    }

    fn wait(&self, event: &Event) -> Wait {
        match self.rule.life {
            Life::States(_) | Life::Passes(_) => Wait::Nops(self.left[0].min(Wait::LONGEST_NOP)),
            Life::Counted(_, Remedy::Nop) => Wait::Nops(1),
            Life::Counted(_, Remedy::Drain(counters)) | Life::Undrained(counters) => Wait::Drain(counters),
            Life::Counted(_, Remedy::VectorNop) => Wait::VectorNop,
            Life::Counted(_, Remedy::Move) => {
                Wait::Move(event.spans(Ports::FACTOR).find_map(Span::first_vgpr).unwrap_or(0))
            }
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct State(Vec<Pending>);

impl State {
    /// Adds what is open on another path. Returns whether anything was new.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for new in &other.0 {
            has_grown |= self.add(*new);
        }
        has_grown
    }

    /// Returns whether the hazard was new.
    fn add(&mut self, new: Pending) -> bool {
        let is_new = !self.0.iter().any(|known| known.covers(&new));
        if is_new {
            self.0.retain(|known| !new.covers(known));
            self.0.push(new);
        }
        is_new
    }

    /// The hazard that holds the event back longest.
    #[inline]
    pub fn hazard(&self, event: &Event, at: Position) -> Option<Hazard> {
        let stopping = self.0.iter().filter(|pending| pending.stops(event)).map(|it| (it, it.wait(event)));
        let (pending, wait) =
            stopping.max_by_key(|&(_, wait)| if let Wait::Nops(states) = wait { states } else { u8::MAX })?;
        Some(Hazard { at, cause: Some(pending.cause), fault: pending.rule.fault, wait: Some(wait) })
    }

    /// Moves past an event.
    #[inline]
    pub fn advance(&mut self, event: &Event, at: Position, rules: &[&'static Rule]) {
        self.0.retain_mut(|pending| pending.outlives(event));
        for &rule in rules.iter().filter(|rule| rule.first.admits(event.kinds)) {
            let (left, is_armed) = (rule.full_life(event), rule.via.is_none());
            let open = |span| Pending { rule, span, subject: event.subject, is_armed, left, cause: at };
            if left.contains(&0) {
                continue;
            }
            if rule.first.ports.is_empty() {
                self.0.push(open(rule.registers));
            }
            let spans = event.spans(rule.first.ports).filter(|span| span.overlaps(rule.registers));
            if let Life::Undrained(_) = rule.life {
                // These do not run out, so they must not pile up.
                spans.flat_map(Span::each_register).for_each(|register| _ = self.add(open(register)));
            } else {
                self.0.extend(spans.map(open));
            }
        }
    }
}
