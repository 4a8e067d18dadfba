//! Reads the table's text. A row is
//!
//! ```text
//! (MNEMONIC FORM RATE (RESULT OPERAND...) MEANING OPTION...)
//! ```
//!
//! with a [`Form`], a [`Rate`](crate::target::Rate), and a [`Kind`] for the result and each operand. The meaning is a term of the rule
//! language in which `?a`, `?b` and `?c` are the operands. Options are the [`Traits`], and:
//!
//! - `:has FEATURE` and `:lacks FEATURE` limit the row to some processors, and `:flushing` to modes without denormals;
//! - `:also (TERM OPERAND...)` is another term that the instruction computes, by default from `?a ?b ?c`;
//! - `:masks (TERM OPERAND...)` is the same for lane masks, and counts where the row is as wide as one;
//! - `:bitwise` says that the meaning also serves 16-bit values and lane masks, where the row is as wide as they need;
//! - `:packs MNEMONIC` names an earlier row of which this one can replace two;
//! - `:flag TERM`, `:role ROLE`, `:tied ?x`, `:literal ?x` and `:shrinks MNEMONIC` fill the [`Row`] fields of those names.
//!   A flag calls the meaning `?result`. Where a row writes SCC or a carry and has no flag, that value is undefined.
//!
//! Rows may share a mnemonic: an integer instruction's `clamp` form is a row of its own, with `:saturates`.
//! `(define (NAME ?x...) TERM)` is shorthand for the rest of its file.
//!
//! Two traits stand for operands that the text does not name, so whoever reads assembly must supply them.
//! `:reads-vcc` takes its lane's bit of VCC as a fourth entry in the registers given to [`Inst::execute`], and
//! `:writes-high` takes the destination as [`Inst::preserved`].
//!
//! [`Inst::execute`]: crate::target::Inst::execute
//! [`Inst::preserved`]: crate::target::Inst::preserved

use std::str::FromStr;

use smallvec::SmallVec;

use super::{Form, Role, Row, Traits, Use};
use crate::ir::Id;
use crate::pattern::{Draft, Macros, Scope, for_each_member};
use crate::syntax::{self, Diagnostic, Forms};
use crate::target::{Guard, Kind, Processor};

const OPERANDS: [&str; 3] = ["?a", "?b", "?c"];

/// The variables that a trait adds after the operands, and their widths.
const IMPLIED: [(Traits, &str, u8); 4] = [
    (Traits::READS_VCC, "?vcc", 1),
    (Traits::SIGNED_BY_NEG, "?signed-a", 1),
    (Traits::SIGNED_BY_NEG, "?signed-b", 1),
    (Traits::TRUTH_TABLE, "?table", 32),
];

pub(super) fn rows(text: &str, processor: &Processor, rows: &mut Vec<Row>) -> Result<(), Diagnostic> {
    let mut macros = Macros::over_prelude();
    Forms::new(text).try_for_each(|tree| {
        for_each_member(tree?.root(), &mut |form, scope| {
            if form.starts_with("define") {
                return macros.define(form, scope);
            }
            let row = Reader { scope, macros: &macros }.row(form, processor, rows)?;
            if let Some(longer) = row.as_ref().and_then(|row| row.shrinks) {
                rows[longer].shrinks_to = Some(rows.len());
            }
            let number = rows.len();
            for single in (Options { scope, options: &form.members().collect::<SmallVec<[_; 16]>>() }).values(":packs")
            {
                let named = rows.iter_mut().filter(|earlier| row.is_some() && earlier.mnemonic == single.text());
                named.for_each(|earlier| earlier.packs_to = Some(number));
            }
            rows.extend(row);
            Ok(())
        })
    })
}

/// The options of a row or of a change.
pub(super) struct Options<'o, 't> {
    pub scope: &'o Scope<'t>,
    pub options: &'o [syntax::Form<'t>],
}

impl<'t> Options<'_, 't> {
    fn values(&self, key: &'static str) -> impl Iterator<Item = syntax::Form<'t>> {
        self.options.windows(2).filter(move |pair| pair[0].text() == key).map(|pair| pair[1])
    }

    fn has(&self, key: &str) -> bool {
        self.options.iter().any(|option| option.text() == key)
    }

    pub fn word<T: FromStr>(&self, key: &'static str) -> Result<Option<T>, Diagnostic> {
        self.values(key).next().map(|value| parse(self.scope, value)).transpose()
    }

    pub fn guard(&self) -> Result<Guard, Diagnostic> {
        let feature = |value| Guard::feature(&self.scope.word(value)?, value);
        let features = |key| self.values(key).map(feature).collect::<Result<_, _>>();
        Ok(Guard { has: features(":has")?, lacks: features(":lacks")?, ..Guard::default() })
    }

    /// The options that are not part of the guard, nor among `others`.
    pub fn traits(&self, others: &[&str]) -> Result<Traits, Diagnostic> {
        let names = self.options.iter().filter_map(|option| Some((option, option.text().strip_prefix(':')?)));
        names
            .filter(|(_, name)| !matches!(*name, "has" | "lacks") && !others.contains(name))
            .map(|(option, name)| {
                Traits::from_name(&name.to_ascii_uppercase().replace('-', "_"))
                    .ok_or_else(|| option.error("unknown option"))
            })
            .collect()
    }
}

fn parse<'t, T: FromStr>(scope: &Scope<'t>, form: syntax::Form<'t>) -> Result<T, Diagnostic> {
    scope.word(form)?.parse().map_err(|_| form.error("unknown word"))
}

struct Reader<'r, 't> {
    scope: &'r Scope<'t>,
    macros: &'r Macros,
}

impl<'t> Reader<'_, 't> {
    /// `None` if the processor lacks the instruction.
    fn row(&self, form: syntax::Form<'t>, processor: &Processor, earlier: &[Row]) -> Result<Option<Row>, Diagnostic> {
        let members: SmallVec<[_; 16]> = form.members().collect();
        let [mnemonic, encoding, rate, kinds, meaning, options @ ..] = &members[..] else {
            return Err(form.error("expected `(MNEMONIC FORM RATE (RESULT OPERAND...) MEANING OPTION...)`"));
        };
        let options = Options { scope: self.scope, options };
        let values = |key| options.values(key);
        let mut guard = options.guard()?;
        if !guard.admits_features(processor.features) {
            return Ok(None);
        }
        if options.has(":flushing") {
            [16, 32].into_iter().for_each(|width| guard.require_flushing(width, true));
        }
        let traits = options
            .traits(&["also", "bitwise", "masks", "flag", "role", "tied", "literal", "shrinks", "packs", "flushing"])?;
        let mut operands: SmallVec<[Kind; 3]> =
            kinds.members().map(|kind| parse(self.scope, kind)).collect::<Result<_, _>>()?;
        let result = operands.remove(0);
        let operand = |key| values(key).next().and_then(|value| OPERANDS.iter().position(|name| *name == value.text()));
        let shrunk = |value: syntax::Form<'t>| {
            let mnemonic = self.scope.word(value)?;
            earlier
                .iter()
                .position(|row| row.mnemonic == mnemonic)
                .ok_or_else(|| value.error("no earlier row has this name"))
        };

        let (mut draft, variables) = self.draft(form, operands.len(), traits)?;
        variables.iter().zip(&operands).for_each(|(&variable, kind)| draft.restrict(variable, [kind.width()]));
        let term = draft.read(*meaning, self.scope, self.macros)?;
        let encoding = parse(self.scope, *encoding)?;
        let is_pair = encoding == Form::Vop3p && result == Kind::F32 && traits.contains(Traits::UNPACKED);
        draft.restrict(term, [if is_pair { 64 } else { result.width() }]);
        draft.name("?result", term, *meaning)?;
        let flag = values(":flag").next().map(|flag| draft.read(flag, self.scope, self.macros)).transpose()?;
        let holds_mask = result.width() == processor.lanes();
        let mut also = Vec::new();
        for (key, width, counts) in [(":also", None, true), (":masks", Some(1), holds_mask)] {
            for form in values(key).filter(|_| counts) {
                also.push(self.also(form, form.members(), width, &operands)?);
            }
        }
        for (width, counts) in [(16, result.width() == 32), (1, holds_mask)] {
            if counts && options.has(":bitwise") {
                also.push(self.also(*meaning, std::iter::once(*meaning), Some(width), &operands)?);
            }
        }
        let rate = parse(self.scope, *rate)?;
        Ok(Some(Row {
            number: earlier.len(),
            mnemonic: self.scope.word(*mnemonic)?.into_owned(),
            form: encoding,
            rate,
            cycles: processor.cycles(rate),
            also,
            result,
            operands,
            meaning: instance(&draft, term, variables, *meaning)?,
            flag,
            traits,
            guard,
            role: options.word(":role")?.filter(|&role| holds_mask || role != Role::LaneTest),
            tied: operand(":tied"),
            literal: operand(":literal"),
            shrinks: values(":shrinks").next().map(shrunk).transpose()?,
            shrinks_to: None,
            packs_to: None,
        }))
    }

    fn draft(
        &self,
        place: syntax::Form,
        arity: usize,
        traits: Traits,
    ) -> Result<(Draft, SmallVec<[Id; 3]>), Diagnostic> {
        let mut draft = Draft::default();
        let variables = OPERANDS[..arity].iter().map(|name| draft.declare(name, place)).collect::<Result<_, _>>()?;
        for (_, name, width) in IMPLIED.into_iter().filter(|&(implying, ..)| traits.contains(implying)) {
            let variable = draft.declare(name, place)?;
            draft.restrict(variable, [width]);
        }
        draft.close();
        Ok((draft, variables))
    }

    fn also(
        &self,
        form: syntax::Form<'t>,
        mut members: impl Iterator<Item = syntax::Form<'t>>,
        width: Option<u8>,
        kinds: &[Kind],
    ) -> Result<Use, Diagnostic> {
        let (mut draft, mut operands) = self.draft(form, kinds.len(), Traits::empty())?;
        let term = draft.read(members.next().unwrap_or(form), self.scope, self.macros)?;
        width.into_iter().for_each(|width| draft.restrict(term, [width]));
        for ((operand, member), kind) in operands.iter_mut().zip(members).zip(kinds) {
            *operand = draft.read(member, self.scope, self.macros)?;
            if !member.text().contains('?') {
                draft.restrict(*operand, [kind.width()]);
            }
        }
        instance(&draft, term, operands, form)
    }
}

fn instance(draft: &Draft, term: Id, operands: SmallVec<[Id; 3]>, place: syntax::Form) -> Result<Use, Diagnostic> {
    let pattern =
        draft.first_instance().ok_or_else(|| place.error("no choice of widths makes this term well typed"))?;
    Ok(Use { pattern, term, operands })
}
