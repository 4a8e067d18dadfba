//! Packed instructions: a pair whose lanes match the same row, with each operand's lanes in one register.

use smallvec::SmallVec;

use super::builder::{Builder, Reads};
use super::forms::signed_forms;
use super::instantiate::Write;
use super::selector::Feed;
use crate::egraph::{Bindings, View};
use crate::extract::Goal;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Id, Node, Op};
use crate::target::{Bank, Field, Inline, Kind, Operand, Processor, Source};

/// A half of a register that holds a lane.
#[derive(Debug, Clone, Copy)]
struct Home {
    class: Id,
    high: bool,
    neg: bool,
}

fn homes(view: &View, lane: Id, kind: Kind) -> SmallVec<[Home; 8]> {
    let mut homes = SmallVec::new();
    // Packed instructions have no `abs`.
    for form in signed_forms(view, lane).into_iter().filter(|form| !form.abs && (kind.is_float() || !form.neg)) {
        homes.push(Home { class: form.class, high: false, neg: form.neg });
        let halves = view.nodes(form.class).iter().filter(|node| matches!(node.op, Op::Trunc | Op::Hi));
        homes.extend(halves.map(|node| Home { class: node[0], high: node.op == Op::Hi, neg: form.neg }));
    }
    homes
}

/// An inline constant fills the low half of a word, and extends into the high half by sign if it is an integer and
/// else by zeros. Each lane can read either half.
fn inline_lanes(processor: &Processor, kind: Kind, lanes: [u64; 2]) -> Option<Operand<Goal>> {
    let signs: &[u64] = if kind.is_float() { &[0, sign_bit(16)] } else { &[0] };
    signs.iter().flat_map(|sign| lanes.map(|lane| lane ^ sign)).find_map(|low| {
        let source @ Source::Inline(inline) = processor.immediate(kind, low)? else { return None };
        let high = if matches!(inline, Inline::Integer(..0)) { mask(16) } else { 0 };
        let read = |lane: u64| {
            let ways = signs.iter().flat_map(|&sign| [(false, low, sign), (true, high, sign)]);
            ways.filter(|&(_, half, sign)| half ^ sign == lane).map(|(is_high, _, sign)| (is_high, sign != 0)).next()
        };
        let ((is_high, neg), (select_high, neg_high)) = (read(lanes[0])?, read(lanes[1])?);
        let field = if is_high { Field::Word(1) } else { Field::Dword };
        Some(Operand { field, neg, select_high, neg_high, ..source.into() })
    })
}

impl Builder<'_> {
    pub fn packed_candidates(&mut self, class: Id) {
        let view = self.view;
        // These have no instruction for one f16, so it goes through both lanes.
        if view.width(class) == 16 && view.has(class, Op::Minimum.bit() | Op::Maximum.bit()) {
            self.lanewise(class, class, Write::WHOLE);
        }
        for pair in view.nodes_of(class, Op::Pair).filter(|pair| pair.width == 32) {
            self.lanewise(pair[0], pair[1], Write::WHOLE);
            for (low, high) in view.nodes_of(pair[0], Op::Clamp).zip(view.nodes_of(pair[1], Op::Clamp)) {
                if self.graph.mode().dx10_clamp {
                    self.record.pass(pair[0], low);
                    self.record.pass(pair[1], high);
                    self.lanewise(low[0], high[0], Write::CLAMPED);
                }
            }
        }
    }

    fn lanewise(&mut self, low: Id, high: Id, write: Write) {
        let selector = self.selector;
        let mut low_matches = SmallVec::<[(u16, Bindings); 4]>::new();
        self.for_each_match(&selector.packed, low, |_, recipe, bindings| low_matches.push((recipe, *bindings)));
        self.for_each_match(&selector.packed, high, |this, number, high| {
            let recipe = &selector.recipes[usize::from(number)];
            for (_, bindings) in low_matches.iter().filter(|(other, _)| *other == number) {
                let mut ways: [Reads; 3] = Default::default();
                for ((&feed, ways), &kind) in recipe.feeds.iter().zip(&mut ways).zip(&recipe.row.operands) {
                    if let Feed::Variable { number, negated } = feed {
                        this.packed_reads(kind, [bindings[number], high[number]], ways);
                        ways.iter_mut()
                            .for_each(|way| (way.neg, way.neg_high) = (way.neg != negated, way.neg_high != negated));
                    }
                }
                this.record.enter(Some(low), bindings);
                this.offer_all(recipe, &ways, write);
                this.record.leave();
            }
        });
    }

    fn packed_reads(&mut self, kind: Kind, lanes: [Id; 2], ways: &mut Reads) {
        let view = self.view;
        if let [Some(low), Some(high)] = lanes.map(|lane| view.constant(lane)) {
            if let Some(inline) = inline_lanes(self.selector.processor, kind, [low, high]) {
                return ways.push(inline);
            }
            // The assembler would make a literal with an empty high half inline, where it can.
            if low != 0 && high != 0 && high != 0xffff {
                let literal = Source::Literal((high << 16 | low) as u32);
                ways.push(Operand { select_high: true, ..literal.into() });
            }
            if low == high {
                self.shared_half_reads(low, true, ways);
            }
            for bank in [Bank::Vgpr, Bank::Sgpr] {
                ways.push(match low == high {
                    true => self.constant_register(low, 16, bank),
                    false => Operand { select_high: true, ..self.constant_register(high << 16 | low, 32, bank) },
                });
            }
            return;
        }
        let [lows, highs] = lanes.map(|lane| homes(view, lane, kind));
        for home in lows.iter().chain(&highs) {
            self.record.pass_each(view, home.class, Op::Trunc.bit() | Op::Hi.bit());
        }
        for low in lows {
            for high in highs.iter().filter(|high| high.class == low.class) {
                let field = if low.high { Field::Word(1) } else { Field::Dword };
                self.register_reads(
                    low.class,
                    |operand| Operand { field, neg: low.neg, select_high: high.high, neg_high: high.neg, ..operand },
                    ways,
                );
            }
        }
        // A constant lane is nowhere by itself, so only the pair as a whole can be read.
        if let Some(pair) = self.graph.lookup(Node::new(Op::Pair, 32, &lanes)).filter(|_| ways.is_empty()) {
            self.record.pass(lanes[0], &Node::new(Op::Trunc, 16, &[pair]));
            self.record.pass(lanes[1], &Node::new(Op::Hi, 16, &[pair]));
            self.register_reads(pair, |operand| Operand { select_high: true, ..operand }, ways);
        }
    }
}
