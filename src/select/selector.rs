//! The instruction table, arranged for matching.

use smallvec::SmallVec;

use crate::egraph::{Bindings, Trie};
use crate::ir::{Id, Op};
use crate::target::{Bank, Encoding, Form, Inst, Kind, Operand, Processor, Row, Source, Traits, Use};

/// What goes into one operand.
#[derive(Debug, Clone, Copy)]
pub(super) enum Feed {
    Variable { number: usize, negated: bool },
    Constant(u64),
}

/// One use of one row.
#[derive(Debug, Clone)]
pub(super) struct Recipe {
    pub row: &'static Row,
    pub using: &'static Use,
    pub feeds: SmallVec<[Feed; 3]>,
    /// Two variables that can trade places.
    commuting: Option<(usize, usize)>,
    /// Whether that can change the cost, as it can where only one operand may be a constant or an SGPR.
    order_matters: bool,
    /// The instruction and its encoding when every operand is simply a VGPR or a lane mask, if they can be.
    pub plain: Option<(Inst<usize>, Encoding)>,
}

impl Recipe {
    fn new(processor: &Processor, row: &'static Row, using: &'static Use) -> Self {
        let pattern = &using.pattern;
        let feed = |&term: &Id| match (pattern[term].op, &pattern[term]) {
            (Op::Const, node) => Feed::Constant(node.payload()),
            (Op::Input, node) => Feed::Variable { number: node.payload() as usize, negated: false },
            (_, node) => Feed::Variable { number: pattern[node[0]].payload() as usize, negated: true },
        };
        let variable = |term: Id| (pattern[term].op == Op::Input).then(|| pattern[term].payload() as usize);
        let mut commuting = pattern.nodes[..=usize::from(using.term)].iter().filter(|node| node.op.commutes());
        let order_matters =
            row.form.has_short_encoding() || row.tied.is_some() || matches!(row.form, Form::Sopk | Form::Vop3p);
        let commuting = commuting.find_map(|node| variable(node[0]).zip(variable(node[1])));
        let feeds: SmallVec<[Feed; 3]> = using.operands.iter().map(feed).collect();
        let plain_operand = |(&feed, &kind): (&Feed, &Kind)| match (feed, kind) {
            (_, Kind::U16 | Kind::S16 | Kind::Mix) | (Feed::Constant(_), _) => None,
            (Feed::Variable { number, negated }, _) => {
                let bank = if kind == Kind::Mask { Bank::Sgpr } else { Bank::Vgpr };
                Some(Operand { neg: negated, ..Source::Register(bank, number).into() })
            }
        };
        let operands: Option<SmallVec<[_; 3]>> = feeds.iter().zip(&row.operands).map(plain_operand).collect();
        let inst = operands.filter(|_| !row.form.is_scalar()).map(|operands| Inst::new(row, &operands));
        let plain = inst.and_then(|inst| Some((inst, inst.encoding_with_vcc(processor)?)));
        Self { row, using, feeds, commuting, order_matters, plain }
    }

    /// The width of the term that it computes.
    pub fn width(&self) -> u8 {
        self.using.pattern[self.using.term].width
    }

    /// Whether the same match is also found with two operands the other way round.
    #[inline]
    pub fn is_swapped(&self, bindings: &Bindings) -> bool {
        self.commuting.is_some_and(|(first, second)| bindings[first] > bindings[second])
    }

    /// Whether that other match is as good, however the operands are read.
    #[inline]
    pub fn is_mirror_image(&self, bindings: &Bindings) -> bool {
        !self.order_matters && self.is_swapped(bindings)
    }
}

/// Tries and lists hold numbers of recipes.
#[derive(Debug)]
pub struct Selector {
    pub(super) processor: &'static Processor,
    pub(super) recipes: Vec<Recipe>,
    /// By the bank of the result.
    pub(super) tries: [Trie; 3],
    /// Rows whose meaning applies to each of two lanes.
    pub(super) packed: Trie,
    /// Rows that write only the high half of a register.
    pub(super) high_writes: Trie,
    /// Rows by the meaning of their second result.
    pub(super) flags: Trie,
    /// Recipes whose result is their operand, by the bank of the result.
    pub(super) moves: [Vec<u16>; 3],
    /// Recipes that are one operator on their operands, and can make a constant from a cheaper one.
    pub(super) constant_makers: Vec<u16>,
    /// The row that computes any bitwise function. No pattern matches it.
    pub(super) truth_table: Option<&'static Row>,
}

impl Selector {
    pub fn new(processor: &'static Processor) -> Self {
        let (recipes, tries, packed, high_writes, flags, moves, constant_makers) = Default::default();
        let is_selected_table = |row: &&Row| row.has(Traits::TRUTH_TABLE) && !row.has(Traits::UNSELECTED);
        let truth_table = processor.table().rows.iter().find(is_selected_table);
        let mut selector =
            Self { processor, recipes, tries, packed, high_writes, flags, moves, constant_makers, truth_table };
        let is_matched = |row: &&Row| {
            !row.has(Traits::UNSELECTED | Traits::TRUTH_TABLE)
                && row.shrinks.is_none()
                && !row.is_packed_f32()
                && row.form != Form::Ds
        };
        for row in processor.table().rows.iter().filter(is_matched) {
            if let Some(flag) = row.flag.filter(|_| row.has(Traits::SELECTS_FLAG)) {
                selector.flags.insert(&row.meaning.pattern, flag, selector.recipes.len() as u32);
            }
            std::iter::once(&row.meaning)
                .chain(&row.also)
                .for_each(|using| selector.add(Recipe::new(processor, row, using)));
        }
        selector
    }

    fn add(&mut self, recipe: Recipe) {
        let (number, bank, Use { pattern, term, .. }) =
            (self.recipes.len() as u16, recipe.row.result_bank(), recipe.using);
        match pattern[*term].op {
            Op::Input => self.moves[bank as usize].push(number),
            _ if recipe.row.form == Form::Vop3p => self.packed.insert(pattern, *term, number.into()),
            _ if recipe.row.has(Traits::WRITES_HIGH) => self.high_writes.insert(pattern, *term, number.into()),
            _ => self.tries[bank as usize].insert(pattern, *term, number.into()),
        }
        let is_maker = match pattern[*term].op {
            Op::Bitreverse => true,
            Op::Xor => recipe.feeds.len() == 1 && recipe.width() == 32,
            Op::Shl => bank == Bank::Sgpr && recipe.width() == 64 && pattern.plain_operands(*term).is_some(),
            _ => false,
        };
        if is_maker {
            self.constant_makers.push(number);
        }
        self.recipes.push(recipe);
    }
}
