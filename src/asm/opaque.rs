//! The footprints of instructions that have no meaning here. A line of `opaque.table` is
//!
//! ```text
//! (CLASS (MNEMONIC...) OPTION...)
//! ```
//!
//! with a [`Class`], and mnemonics in which `*` stands for any text. Options are the [`Marks`], and:
//!
//! - `:results N`: the first operands are written, and the others read. With `:merges` the results are read too, and
//!   with `:if-returning` there are results only under the modifier that makes an atomic return the old value;
//! - `:reads REGISTER` and `:writes REGISTER` add registers that the text does not show;
//! - `:rate RATE` and `:extends BITS` fill the [`Opaque`](super::Opaque) fields of those names;
//! - `:form FORM` gives the encoding of mnemonics that are written out in full, and lists them in `gcnsat costs`;
//! - `:has FEATURE` and `:lacks FEATURE` limit the line to some processors.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::modifiers::is_modifier;
use super::words::{OperandWords, register, unwrapped, without_suffix};
use super::{Class, Footprint, Marks};
use crate::syntax::{self, Diagnostic, Forms};
use crate::target::{Bank, EXEC, Features, Form, Guard, Kind, M0, Processor, Rate, Row, Run, Traits, VCC};

const TABLE: &str = include_str!("opaque.table");

const SCC: Run = Run { bank: Bank::Scc, first: 0, count: 1 };
const EVERY_VGPR: Run = Run { bank: Bank::Vgpr, first: 0, count: 256 };

/// A register that an instruction uses without naming it.
#[derive(Debug, Clone, Copy)]
enum Hidden {
    /// A lane mask, which is one register or two as the wave is wide.
    Mask(u16),
    Run(Run),
}

/// What the instructions of one mnemonic do with their operands.
#[derive(Debug, Clone)]
pub(super) struct Roles {
    class: Class,
    guard: Guard,
    form: Option<Form>,
    marks: Marks,
    /// The first result is a lane mask.
    is_compare: bool,
    results: usize,
    merges: bool,
    only_if_returning: bool,
    reads: SmallVec<[Hidden; 2]>,
    writes: SmallVec<[Hidden; 2]>,
    pub rate: Option<Rate>,
    pub extends: Option<i8>,
}

static FAMILIES: LazyLock<Vec<(Vec<String>, Roles)>> = LazyLock::new(|| {
    let families: Result<_, Diagnostic> = Forms::new(TABLE).map(|tree| family(tree?.root())).collect();
    families.unwrap_or_else(|error| panic!("{}", error.render("opaque.table", TABLE)))
});

fn family(form: syntax::Form) -> Result<(Vec<String>, Roles), Diagnostic> {
    fn parsed<T: std::str::FromStr>(form: syntax::Form) -> Result<T, Diagnostic> {
        form.text().parse().map_err(|_| form.error("unknown word"))
    }
    let hidden = |form: syntax::Form| match form.text() {
        "scc" => Ok(Hidden::Run(SCC)),
        "vcc" => Ok(Hidden::Mask(VCC)),
        "exec" => Ok(Hidden::Mask(EXEC)),
        name => register(name).map(|(run, _)| Hidden::Run(run)).ok_or_else(|| form.error("unknown register")),
    };
    let feature = |form: syntax::Form| Guard::feature(form.text(), form);
    let mut members = form.members();
    let missing = || form.error("expected `(CLASS (MNEMONIC...) OPTION...)`");
    let mut roles = Roles::new(parsed(members.next().ok_or_else(missing)?)?);
    let patterns = members.next().ok_or_else(missing)?.members().map(|name| name.text().to_owned()).collect();
    while let Some(option) = members.next() {
        let mut value = || members.next().ok_or_else(missing);
        match option.text().trim_start_matches(':') {
            "results" => roles.results = parsed(value()?)?,
            "merges" => roles.merges = true,
            "if-returning" => roles.only_if_returning = true,
            "reads" => roles.reads.push(hidden(value()?)?),
            "writes" => roles.writes.push(hidden(value()?)?),
            "rate" => roles.rate = Some(parsed(value()?)?),
            "form" => roles.form = Some(parsed(value()?)?),
            "has" => roles.guard.has |= feature(value()?)?,
            "lacks" => roles.guard.lacks |= feature(value()?)?,
            "extends" => roles.extends = Some(parsed(value()?)?),
            mark => {
                let mark = Marks::from_name(&mark.to_ascii_uppercase().replace('-', "_"));
                roles.marks |= mark.ok_or_else(|| option.error("unknown option"))?;
            }
        }
    }
    Ok((patterns, roles))
}

fn families(processor: &Processor) -> impl Iterator<Item = &'static (Vec<String>, Roles)> {
    FAMILIES.iter().filter(|(_, roles)| roles.guard.admits_features(processor.features))
}

/// The mnemonics whose encoding and rate the table states.
pub(super) fn timed(processor: &Processor) -> impl Iterator<Item = (&'static str, Form, Rate)> {
    let stated = families(processor).filter_map(|(names, roles)| Some((names, roles.form?, roles.rate?)));
    stated.flat_map(|(names, form, rate)| names.iter().map(move |name| (name.as_str(), form, rate)))
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    let Some(rest) = text.strip_prefix(head) else { return false };
    (0..=rest.len()).any(|skipped| rest.get(skipped..).is_some_and(|rest| matches(tail, rest)))
}

impl Roles {
    fn new(class: Class) -> Self {
        Self {
            class,
            guard: Guard::default(),
            form: None,
            marks: Marks::empty(),
            is_compare: false,
            results: 0,
            merges: false,
            only_if_returning: false,
            reads: SmallVec::new(),
            writes: SmallVec::new(),
            rate: match class {
                Class::Scalar => Some(Rate::Scalar),
                Class::Vector => Some(Rate::Full),
                _ => None,
            },
            extends: None,
        }
    }

    pub fn listed(mnemonic: &str, processor: &Processor) -> Self {
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        let is_vector_memory = starts_with(&["global_", "flat_", "scratch_", "buffer_", "tbuffer_", "image_"]);
        // The patterns of vector memory leave its prefixes open.
        let families =
            families(processor).filter(|(_, roles)| (roles.class == Class::VectorMemory) == is_vector_memory);
        let mut found = families.filter(|(patterns, _)| patterns.iter().any(|pattern| matches(pattern, mnemonic)));
        let mut roles = found.next().map_or_else(|| Self::new(Class::Unknown), |(_, roles)| roles.clone());
        roles.is_compare = starts_with(&["v_cmp_"]);
        if starts_with(&["flat_", "scratch_", "s_scratch_"]) && !processor.has(Features::GFX10) {
            roles.reads.extend(register("flat_scratch").map(|(run, _)| Hidden::Run(run)));
        }
        roles
    }

    /// For an instruction that has a row, but operands or modifiers that the row cannot take.
    pub fn of_row(row: &Row) -> Self {
        let mut roles = Self::new(Class::of(row.form));
        roles.results = usize::from(row.names_result()) + usize::from(row.writes_carry());
        roles.merges = row.tied.is_some() || row.result.width() == 16;
        roles.rate = roles.rate.map(|_| row.rate);
        roles.form = Some(row.form);
        roles.is_compare = row.result == Kind::Mask;
        roles.marks.set(Marks::CROSS_LANE, row.has(Traits::FIRST_LANE));
        roles.reads.extend(row.operands.contains(&Kind::Scc).then_some(Hidden::Run(SCC)));
        // The text need not show a mask that is VCC.
        let reads_mask = row.operands.contains(&Kind::Mask) || row.has(Traits::READS_VCC);
        roles.reads.extend(reads_mask.then_some(Hidden::Mask(VCC)));
        roles.writes.extend(row.writes_scc().then_some(Hidden::Run(SCC)));
        roles
    }

    /// The same compare, writing `exec`. Before gfx10 it writes its lane mask too.
    pub fn writing_exec(mut self, processor: &Processor) -> Self {
        self.results = usize::from(!processor.has(Features::GFX10));
        self.reads.push(Hidden::Mask(EXEC));
        self.writes.push(Hidden::Mask(EXEC));
        self
    }

    /// The encoded size of an instruction with this suffixed mnemonic and these operands, as LLVM prints them.
    pub fn bytes(&self, suffixed: &str, words: &[&str], processor: &Processor) -> u32 {
        let is_short = match self.class {
            Class::Vector => {
                let has_short_form = self.form.is_some_and(Form::has_short_encoding);
                suffixed.ends_with("_e32") || (has_short_form && without_suffix(suffixed).0 == suffixed)
            }
            Class::ScalarMemory => !processor.has(Features::GFX8),
            Class::Matrix | Class::VectorMemory | Class::Lds | Class::Export => false,
            _ => true,
        };
        // Inline constants are in decimal, and literals in hexadecimal or relocations.
        let is_literal = |word: &&str| !is_modifier(word) && (word.contains("0x") || word.contains('@'));
        let has_literal = self.class.is_alu() && self.form != Some(Form::Sopk) && words.iter().any(is_literal);
        let has_third_word = has_literal || suffixed.ends_with("_e64_dpp") || suffixed.contains("_imm32_");
        4 + 4 * u32::from(!is_short) + 4 * u32::from(has_third_word)
    }

    /// The footprint of an instruction with these operands and modifiers, in lower case.
    pub fn footprint(&self, words: &[&str], processor: &Processor) -> Footprint {
        let has = |names: &[&str]| words.iter().any(|word| names.iter().any(|name| word.starts_with(name)));
        let is_one_of = |names: &[&str]| words.iter().any(|word| names.contains(word));
        let is_dpp = has(&["quad_perm:", "row_", "wave_", "dpp8:"]);
        let is_returning = is_one_of(&["glc", "sc0"]) || has(&["th:th_atomic_return", "th:th_atomic_nt_return"]);
        let goes_to_lds = self.class == Class::VectorMemory && is_one_of(&["lds"]);
        let results = if (self.only_if_returning && !is_returning) || goes_to_lds { 0 } else { self.results };
        let writes_part = is_dpp || is_one_of(&["tfe", "lwe", "d16"]) || has(&["dst_sel:", "op_sel:"]);

        let mut footprint = Footprint { marks: self.marks, ..Footprint::empty(self.class) };
        let mut merged = SmallVec::<[Run; 2]>::new();
        for (index, word) in words.iter().enumerate() {
            let runs = named_runs(word);
            if index >= results {
                footprint.reads.extend(runs);
                continue;
            }
            // A result that is no register, or one that is not where a lane mask must be, shows another syntax.
            let is_mask = self.is_compare || (index > 0 && !self.merges);
            if (runs.is_empty() && *word != "null") || (is_mask && runs.iter().any(|run| run.bank != Bank::Sgpr)) {
                return Footprint::empty(Class::Unknown);
            }
            if self.merges || writes_part || word.contains('.') {
                merged.extend(runs.iter().copied());
            }
            footprint.writes.extend(runs);
        }
        if words.iter().any(|word| hides_register(word)) {
            return Footprint::empty(Class::Unknown);
        }

        let shown = |&hidden: &Hidden| match hidden {
            Hidden::Mask(first) => Run { bank: Bank::Sgpr, first, count: u16::from(processor.lanes() / 32) },
            Hidden::Run(run) => run,
        };
        footprint.reads.extend(merged);
        footprint.reads.extend(self.reads.iter().map(shown));
        footprint.writes.extend(self.writes.iter().map(shown));
        if is_one_of(&["scc", "src_scc"]) {
            footprint.reads.push(SCC);
        }
        if is_one_of(&["vccz", "src_vccz"]) {
            footprint.reads.push(shown(&Hidden::Mask(VCC)));
        }
        if is_one_of(&["execz", "src_execz"]) {
            footprint.reads.push(shown(&Hidden::Mask(EXEC)));
        }
        let is_gds = is_one_of(&["gds"]);
        let is_limited = self.class == Class::Lds && !processor.has(Features::GFX9);
        if goes_to_lds || is_gds || is_limited || is_one_of(&["lds_direct", "src_lds_direct"]) {
            footprint.reads.push(Run { bank: Bank::Sgpr, first: M0, count: 1 });
        }
        if is_dpp {
            footprint.marks |= Marks::CROSS_LANE;
        }
        // The first generation reads the data of a store as it reads that of an export.
        let is_store = self.class == Class::VectorMemory && (results == 0 || self.only_if_returning);
        if is_gds || (is_store && !processor.has(Features::GFX8)) {
            footprint.marks |= Marks::READS_LATE;
        }
        if footprint.marks.contains(Marks::INDEXED) {
            footprint.reads.push(EVERY_VGPR);
            footprint.writes.push(EVERY_VGPR);
        }
        footprint
    }
}

/// The registers of an operand, or of a list of addresses such as `[v0, v4]`.
fn named_runs(word: &str) -> SmallVec<[Run; 2]> {
    let members = word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(word);
    OperandWords::new(members).filter_map(|member| Some(register(unwrapped(member).inner)?.0)).collect()
}

/// Whether an operand names registers by an expression, as `v[base+1]` does.
fn hides_register(word: &str) -> bool {
    let inner = unwrapped(word).inner;
    let is_indexed = ["v[", "s[", "a[", "ttmp["].iter().any(|start| inner.starts_with(start));
    let is_list = inner.starts_with('[');
    (is_indexed && register(inner).is_none())
        || (is_list && named_runs(inner).len() != OperandWords::new(&inner[1..]).count())
}
