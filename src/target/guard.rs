//! Conditions on the processor and the float mode, which are fixed for a whole DAG.

use super::Features;
use crate::ir::FloatMode;
use crate::ir::float::Flushing;
use crate::syntax::{Diagnostic, Form};

/// When a rule or a table row applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Guard {
    pub has: Features,
    pub lacks: Features,
    /// Each setting of [`FloatMode`], where it matters.
    pub flush_f32: Option<bool>,
    pub flush_f16_f64: Option<bool>,
    pub ieee: Option<bool>,
    pub dx10_clamp: Option<bool>,
}

impl Guard {
    #[inline]
    pub fn admits(&self, features: Features, mode: FloatMode) -> bool {
        self.admits_features(features) && self.admits_mode(mode)
    }

    #[inline]
    pub fn admits_features(&self, features: Features) -> bool {
        features.contains(self.has) && !features.intersects(self.lacks)
    }

    #[inline]
    pub fn admits_mode(&self, mode: FloatMode) -> bool {
        let suits = |wanted: Option<bool>, width| {
            wanted.is_none_or(|flushes| flushes == mode.flushes(width) && mode.is_regular_at(width))
        };
        suits(self.flush_f32, 32)
            && suits(self.flush_f16_f64, 64)
            && self.ieee != Some(!mode.ieee)
            && self.dx10_clamp != Some(!mode.dx10_clamp)
    }

    /// The mode that a row computes in. One that is selected only where denormals are flushed flushes them always.
    #[inline]
    pub fn imposed_on(&self, mode: FloatMode) -> FloatMode {
        let settings = [(32, self.flush_f32), (16, self.flush_f16_f64)];
        let flushed = settings.into_iter().filter(|&(_, flushes)| flushes == Some(true));
        flushed.fold(mode, |mode, (width, _)| mode.with_flushing(width, Flushing::Always))
    }

    /// Requires that floats of this width flush denormals, or that they keep them.
    pub fn require_flushing(&mut self, width: u8, flushes: bool) {
        *if width == 32 { &mut self.flush_f32 } else { &mut self.flush_f16_f64 } = Some(flushes);
    }

    /// Reads the feature that `word`, written at `place`, names.
    pub fn feature(word: &str, place: Form) -> Result<Features, Diagnostic> {
        let unknown = || place.error(format!("unknown feature `{word}`")).suggesting(word, Features::spellings());
        Features::spelled(word).ok_or_else(unknown)
    }
}
