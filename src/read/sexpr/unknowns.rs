//! Partly known types, in union-find. Elements and lane counts are unified apart, since a conversion changes one
//! and keeps the other.

use std::fmt;

use crate::ir::Scalar;

/// What is known of an element type, or of a number of lanes.
#[derive(Debug, Clone, Copy, Default)]
pub struct PartialType {
    /// The width, or the number of lanes.
    pub size: Option<u16>,
    /// A `bfloat` counts as a float here.
    pub is_float: Option<bool>,
    pub is_bfloat: Option<bool>,
    /// Bounds that guide the guess if nothing fixes the size: it is more than one, and less than the other.
    pub above: u16,
    pub below: Option<u16>,
    /// The fewest bits in which the constant amounts that are applied to the value do not wrap.
    pub least: u16,
}

impl PartialType {
    pub fn sized(size: u16) -> Self {
        Self { size: Some(size), ..Self::default() }
    }

    pub fn float() -> Self {
        Self { is_float: Some(true), ..Self::default() }
    }

    pub fn of_kind(is_float: bool) -> Self {
        Self { is_float: Some(is_float), ..Self::default() }
    }

    fn and(self, other: Self) -> Option<Self> {
        fn agreed<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<Option<T>> {
            if a.is_some() && b.is_some() && a != b { None } else { Some(a.or(b)) }
        }
        Some(Self {
            size: agreed(self.size, other.size)?,
            is_float: agreed(self.is_float, other.is_float)?,
            is_bfloat: agreed(self.is_bfloat, other.is_bfloat)?,
            above: self.above.max(other.above),
            below: self.below.into_iter().chain(other.below).min(),
            least: self.least.max(other.least),
        })
    }

    /// The width: 32 bits, or the nearest usual one within the bounds.
    pub fn width(self) -> u16 {
        let fits =
            |width: &u16| *width > self.above && *width >= self.least && self.below.is_none_or(|below| *width < below);
        self.size.or_else(|| [32, 64, 16, 8, 1].into_iter().find(fits)).unwrap_or(32)
    }

    /// The number of lanes: as few as the bounds allow.
    pub fn lanes(self) -> u16 {
        self.size.unwrap_or(self.above + 1)
    }
}

impl From<Scalar> for PartialType {
    fn from(ty: Scalar) -> Self {
        Self { is_float: Some(!ty.is_integer()), is_bfloat: Some(ty.is_bfloat), ..Self::sized(ty.width.into()) }
    }
}

/// As an element type.
impl fmt::Display for PartialType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.is_float, self.size) {
            _ if self.is_bfloat == Some(true) => Scalar::BFLOAT.fmt(f),
            (Some(is_float), Some(width)) => write!(f, "{}{width}", if is_float { 'f' } else { 'i' }),
            (Some(is_float), None) => f.write_str(if is_float { "a float" } else { "an integer" }),
            (None, _) => write!(f, "{} bits", self.width()),
        }
    }
}

/// Two things that cannot both hold.
pub struct TypeConflict {
    pub wanted: PartialType,
    pub found: PartialType,
}

/// One variable for each term.
#[derive(Debug, Default)]
pub struct Variables(Vec<(usize, PartialType)>);

impl Variables {
    fn find(&mut self, mut term: usize) -> usize {
        while self.0[term].0 != term {
            self.0[term].0 = self.0[self.0[term].0].0;
            term = self.0[term].0;
        }
        term
    }

    pub fn get(&mut self, term: usize) -> PartialType {
        let root = self.find(term);
        self.0[root].1
    }

    pub fn require(&mut self, term: usize, wanted: PartialType) -> Result<(), TypeConflict> {
        let root = self.find(term);
        let found = self.0[root].1;
        self.0[root].1 = found.and(wanted).ok_or(TypeConflict { wanted, found })?;
        Ok(())
    }

    /// Adds knowledge unless it conflicts. The builder reports any clash that remains.
    pub fn prefer(&mut self, term: usize, wanted: PartialType) {
        let _ = self.require(term, wanted);
    }

    /// Gives a term the same type as a model.
    pub fn unify(&mut self, term: usize, model: usize) -> Result<(), TypeConflict> {
        let (root, model) = (self.find(term), self.find(model));
        self.require(root, self.0[model].1)?;
        self.0[model].0 = root;
        Ok(())
    }
}

#[derive(Debug, Default)]
pub struct Unknowns {
    pub elements: Variables,
    pub lanes: Variables,
}

impl Unknowns {
    /// Adds the next term, of which nothing is known.
    pub fn push(&mut self) {
        for Variables(variables) in [&mut self.elements, &mut self.lanes] {
            variables.push((variables.len(), PartialType::default()));
        }
    }
}
