//! Scores are whole thousandths, so they are added up as integers, and shown without the noise of adding floats.

use super::model::ONE;

/// A score, or a difference of two, as a whole number.
pub fn thousandths(score: f64) -> i64 {
    (score * ONE as f64).round() as i64
}

pub fn from_thousandths(thousandths: i64) -> f64 {
    thousandths as f64 / ONE as f64
}

/// The nearest whole number of thousandths. Adding zero keeps a zero from being shown with a sign.
pub fn rounded(score: f64) -> f64 {
    (score * ONE as f64).round() / ONE as f64 + 0.0
}
