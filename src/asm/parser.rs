//! From the text of one instruction to an [`Instruction`].

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::modifiers::{Modifiers, is_modifier};
use super::opaque::Roles;
use super::placed::{InstructionText, placed};
use super::words::{OperandWords, without_suffix};
use super::{Class, Instruction, Opaque, Operation};
use crate::target::{Encoding, Features, Placed, Processor, Row};

/// Reads instructions for one processor, in any letter case, with or without suffixes such as `_e32`.
#[derive(Debug, Clone)]
pub struct AsmParser {
    processor: &'static Processor,
    /// Shared, so that a clone of a new parser costs nothing.
    rows: Arc<FxHashMap<&'static str, SmallVec<[&'static Row; 2]>>>,
    /// For each mnemonic that has been read as opaque.
    roles: FxHashMap<Box<str>, Roles>,
}

impl AsmParser {
    pub fn new(processor: &'static Processor) -> Self {
        let mut rows = FxHashMap::<_, SmallVec<_>>::default();
        for row in &processor.table().rows {
            rows.entry(row.mnemonic.as_str()).or_default().push(row);
        }
        Self { processor, rows: rows.into(), roles: FxHashMap::default() }
    }

    pub fn processor(&self) -> &'static Processor {
        self.processor
    }

    /// Reads one instruction, without a label or a comment. What cannot be read is opaque, of [`Class::Unknown`].
    pub fn instruction(&mut self, text: &str) -> Instruction {
        let has_capitals = text.bytes().any(|byte| byte.is_ascii_uppercase());
        let lower = if has_capitals { Cow::Owned(text.to_ascii_lowercase()) } else { Cow::Borrowed(text) };
        if lower.starts_with("v_dual_") {
            return self.dual(&lower, text);
        }
        match self.placed(&lower) {
            Some(placed) => placed.into(),
            None => self.opaque(&lower, text),
        }
    }

    fn placed(&self, lower: &str) -> Option<Placed> {
        let mut words = OperandWords::new(lower);
        let (mnemonic, encoding) = without_suffix(words.next()?);
        let rows = self.rows.get(mnemonic)?;
        let words: SmallVec<[&str; 10]> = words.collect();
        let count = words.iter().position(|word| is_modifier(word)).unwrap_or(words.len());
        let (operands, modifiers) = words.split_at(count);
        let written = InstructionText { encoding, operands, modifiers: Modifiers::read(modifiers)? };
        rows.iter().find_map(|row| placed(row, written, self.processor))
    }

    fn opaque(&mut self, lower: &str, text: &str) -> Instruction {
        let mut words = OperandWords::new(lower);
        let suffixed = words.next().unwrap_or_default();
        let (mnemonic, _) = without_suffix(suffixed);
        let words: SmallVec<[&str; 10]> = words.collect();
        if !self.roles.contains_key(mnemonic) {
            self.roles.insert(mnemonic.into(), self.roles_of(mnemonic));
        }
        let roles = &self.roles[mnemonic];
        let bytes = roles.bytes(suffixed, &words, self.processor);
        let opaque =
            Opaque { mnemonic: mnemonic.into(), text: text.into(), bytes, rate: roles.rate, extends: roles.extends };
        Instruction { footprint: roles.footprint(&words, self.processor), operation: Operation::Opaque(opaque) }
    }

    fn roles_of(&self, mnemonic: &str) -> Roles {
        if let Some(compare) = mnemonic.strip_prefix("v_cmpx_") {
            return self.roles_of(&format!("v_cmp_{compare}")).writing_exec(self.processor);
        }
        self.rows.get(mnemonic).map_or_else(|| Roles::listed(mnemonic, self.processor), |rows| Roles::of_row(rows[0]))
    }

    fn dual(&mut self, lower: &str, text: &str) -> Instruction {
        let halves = lower.split_once("::").filter(|_| self.processor.has(Features::DUAL_ISSUE));
        let Some((first, second)) = halves else { return self.opaque(lower, text) };
        let [first, second] = [first, second].map(|half| half.trim().replacen("v_dual_", "v_", 1));
        if let (Some(first), Some(second)) = (self.placed(&first), self.placed(&second)) {
            return Instruction::dual([first, second].map(|half| Placed { encoding: Encoding::Short, ..half }));
        }
        let mut both = self.opaque(&first, text);
        let other = self.opaque(&second, text).footprint;
        if let Operation::Opaque(opaque) = &mut both.operation {
            opaque.bytes = if lower.contains("0x") { 12 } else { 8 };
        }
        both.footprint.reads.extend(other.reads);
        both.footprint.writes.extend(other.writes);
        if other.class == Class::Unknown {
            both.footprint.class = Class::Unknown;
        }
        both
    }
}
