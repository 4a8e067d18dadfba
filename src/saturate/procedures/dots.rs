//! `gather-dots`. The products of a dot product may lie anywhere in a sum, among those of others, so no pattern finds them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Skeleton;
use super::lanes::Gatherer;
use crate::egraph::{Value, View};
use crate::ir::bits::mask;
use crate::ir::dot::Dot;
use crate::ir::{Domain, Id, Op, term};
use crate::saturate::Rewriter;
use crate::target::Features;

/// How many operations may lie between a word and a factor.
const MAX_DEPTH: u8 = 6;

const PRODUCTS: u128 = Op::Mul.bit() | Op::MulU24.bit() | Op::MulI24.bit();

/// A value as some bits of a class, extended to the value's width.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Field {
    pub whole: Id,
    pub offset: u8,
    pub size: u8,
    pub signed: bool,
}

impl Field {
    /// The value's own bits from `start` on, extended anew.
    fn part(self, start: u8, size: u8, signed: bool) -> Option<Self> {
        let left = self.size.checked_sub(start).filter(|&left| left > 0 && size > 0)?;
        let offset = self.offset + start;
        if size <= left {
            return Some(Self { offset, size, signed, ..self });
        }
        // Zeros above the field stay zeros, but copies of its sign must go on to the top.
        (signed || !self.signed).then_some(Self { offset, size: left, ..self })
    }
}

/// Products whose factors lie alike in the lanes of the same two words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Kin {
    lane_size: u8,
    /// As they would be in the lowest lane.
    factors: [Field; 2],
}

struct Finder<'f> {
    view: &'f View,
    skeleton: &'f Skeleton,
}

impl Finder<'_> {
    fn field(&self, class: Id, depth: u8) -> Field {
        let itself = Field { whole: class, offset: 0, size: self.view.width(class), signed: false };
        depth.checked_sub(1).and_then(|depth| self.extracted(class, depth)).unwrap_or(itself)
    }

    fn extracted(&self, class: Id, depth: u8) -> Option<Field> {
        let (view, node) = (self.view, self.skeleton.node(class));
        let (width, source) = (node.width, *node.operands().first().filter(|&&source| view.width(source) <= 32)?);
        let count = |id: Id| view.constant(id).filter(|&bits| bits < width.into()).map(|bits| bits as u8);
        let is_signed = matches!(node.op, Op::AShr | Op::Sbfe | Op::SExt);
        match node.op {
            Op::And => {
                let (source, bits) = view.with_constant(node).filter(|&(_, bits)| bits & bits.wrapping_add(1) == 0)?;
                self.field(source, depth).part(0, bits.count_ones() as u8, false)
            }
            Op::LShr | Op::AShr => {
                let (down, inner) = (count(node[1])?, self.skeleton.node(source));
                let up = (inner.op == Op::Shl).then(|| count(inner[1])).flatten().filter(|&up| up <= down);
                let source = if up.is_some() { inner[0] } else { source };
                self.field(source, depth).part(down - up.unwrap_or(0), width - down, is_signed)
            }
            Op::Ubfe | Op::Sbfe => {
                let (offset, size) = count(node[1]).zip(count(node[2])).filter(|(at, size)| at + size <= width)?;
                self.field(source, depth).part(offset, size, is_signed)
            }
            Op::ZExt | Op::SExt => self.field(source, depth).part(0, view.width(source), is_signed),
            Op::Trunc | Op::Hi => {
                let field = self.field(source, depth);
                field.part(if node.op == Op::Hi { width } else { 0 }, width, field.signed)
            }
            _ => None,
        }
    }

    /// The kin of a product of fields, and its lane.
    fn product(&self, class: Id) -> Option<(Kin, u8)> {
        let node = self.skeleton.node(class);
        if node.op.bit() & PRODUCTS == 0 {
            return None;
        }
        let mut factors = [0, 1].map(|side| self.field(node[side], MAX_DEPTH));
        let lane_size = [4, 8, 16].into_iter().find(|&lane_size| factors.iter().all(|it| it.size <= lane_size))?;
        // A product of 24 bits is the whole one, unless it takes a negative factor as unsigned.
        if node.op == Op::MulU24 && factors.iter().any(|it| it.signed) {
            return None;
        }
        let lane = factors[0].offset / lane_size;
        let fits = |it: &Field| {
            self.view.width(it.whole) == 32 && it.offset / lane_size == lane && (!it.signed || it.size == lane_size)
        };
        if !factors.iter().all(fits) {
            return None;
        }
        factors.iter_mut().for_each(|factor| factor.offset %= lane_size);
        factors.sort();
        Some((Kin { lane_size, factors }, lane))
    }
}

/// The class as a field of the widest value that it is cut from.
pub(super) fn field_of(view: &View, skeleton: &Skeleton, class: Id) -> Field {
    Finder { view, skeleton }.field(class, MAX_DEPTH)
}

pub(super) fn gather_dots(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let finder = Finder { view: rewriter.view, skeleton };
    let has_products = || skeleton.classes_with(PRODUCTS).nth(1).is_some();
    if !rewriter.graph.features().contains(Features::DOT) || !has_products() {
        return;
    }
    for (class, terms) in skeleton.sums(Op::Add.bit()).filter(|&(class, _)| finder.view.width(class) == 32) {
        let mut others = Vec::new();
        let mut products = IndexMap::<Kin, Vec<(u8, Id)>, FxBuildHasher>::default();
        for term in terms {
            match finder.product(term).map(|(kin, lane)| (products.entry(kin).or_default(), lane)) {
                Some((lanes, lane)) if lanes.iter().all(|&(taken, _)| taken != lane) => lanes.push((lane, term)),
                _ => others.push(term),
            }
        }
        let mut dots = Vec::new();
        for (kin, lanes) in products {
            match dot_product(rewriter, kin, &lanes) {
                Some(dot) => dots.push(dot),
                None => others.extend(lanes.iter().map(|&(_, term)| term)),
            }
        }
        dots.extend(dots_with_one_word(rewriter, &finder, &mut others));
        if !dots.is_empty() {
            // Each instruction takes the sum so far as its addend.
            let terms = others.into_iter().map(|term| finder.view.value(term)).chain(dots);
            let sum = terms.reduce(|sum, term| rewriter.graph.op(Op::Add, [sum, term]));
            sum.into_iter().for_each(|sum| rewriter.merge(class, sum));
        }
    }
}

/// Takes from the terms each four products of a word's bytes with other values that fit in bytes, if a word of those can
/// be had as well. They may be computed, as weights less a zero point are, lie in other places, or be constants.
fn dots_with_one_word(rewriter: &mut Rewriter, finder: &Finder, terms: &mut Vec<Id>) -> Vec<Value> {
    let (view, skeleton) = (finder.view, finder.skeleton);
    // By word and signedness, for each byte: a product, and its other factor.
    let mut products = IndexMap::<(Id, bool), [Option<(Id, Id)>; 4], FxBuildHasher>::default();
    for &term in terms.iter().filter(|&&term| skeleton.node(term).op.bit() & PRODUCTS != 0) {
        let node = skeleton.node(term);
        for side in 0..2 {
            let Field { whole, offset, size, signed } = finder.field(node[side], MAX_DEPTH);
            if size == 8 && offset % 8 == 0 && view.width(whole) == 32 {
                products.entry((whole, signed)).or_default()[usize::from(offset / 8)] = Some((term, node[1 - side]));
            }
        }
    }
    if products.is_empty() {
        return Vec::new();
    }
    // Where each term that is left stands, the first place last.
    let mut places = FxHashMap::<Id, SmallVec<[usize; 1]>>::default();
    terms.iter().enumerate().rev().for_each(|(place, &term)| places.entry(term).or_default().push(place));
    let mut left: Vec<Option<Id>> = terms.iter().copied().map(Some).collect();
    let mut dots = Vec::new();
    for ((word, is_signed), bytes) in products {
        let present: Vec<(Id, Id)> = bytes.into_iter().flatten().filter(|(term, _)| !places[term].is_empty()).collect();
        let Ok(products) = <[(Id, Id); 4]>::try_from(present) else { continue };
        let fit = |least: i64, greatest: i64| {
            let ranges = products.map(|(_, factor)| view.facts(factor).signed_range());
            ranges.iter().all(|range| least <= range.0 && range.1 <= greatest)
        };
        // Like signs have more instructions.
        let fits = |signed: &bool| if *signed { fit(i8::MIN.into(), i8::MAX.into()) } else { fit(0, u8::MAX.into()) };
        let Some(are_signed) = [is_signed, !is_signed].into_iter().find(fits) else { continue };
        let is_unsigned = |&(term, _): &(Id, Id)| skeleton.node(term).op == Op::MulU24;
        let are_distinct = (1..4).all(|index| products[..index].iter().all(|earlier| earlier.0 != products[index].0));
        if !are_distinct || ((is_signed || are_signed) && products.iter().any(is_unsigned)) {
            continue;
        }
        let factors = products.map(|(_, factor)| Some(view.value(factor)));
        let Some(other) = Gatherer::new(rewriter.graph, view, skeleton).word(&factors) else { continue };
        let words = [view.value(word), other];
        dots.extend(Dot { size: 8, signed: [is_signed, are_signed] }.apply(rewriter.graph, words));
        for (term, _) in products {
            left[places.get_mut(&term).and_then(SmallVec::pop).expect("it was among them")] = None;
        }
    }
    *terms = left.into_iter().flatten().collect();
    dots
}

fn dot_product(rewriter: &mut Rewriter, Kin { lane_size, factors }: Kin, lanes: &[(u8, Id)]) -> Option<Value> {
    if lanes.len() < 2 {
        return None;
    }
    let (view, graph) = (rewriter.view, &mut *rewriter.graph);
    let is_short = factors.map(|factor| factor.size < lane_size);
    let words = [0, 1].map(|side| {
        let Field { whole, offset, size, .. } = factors[side];
        let word = term!(graph, [LShr {view.value(whole)} offset.into()]);
        // A mask on either word leaves out the lanes that have no product.
        let is_masked = is_short[side] || (side == 0 && !is_short[1]);
        let bits = lanes.iter().fold(0, |bits, &(lane, _)| bits | mask(size) << (lane * lane_size));
        if is_masked { term!(graph, [And word bits]) } else { word }
    });
    // A short field is not negative however its lane is read, and like signs have more instructions.
    let signed = [0, 1].map(|side| factors[side].signed || (is_short[side] && factors[1 - side].signed));
    Dot { size: lane_size, signed }.apply(graph, words)
}
