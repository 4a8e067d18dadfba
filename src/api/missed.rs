//! The ways in to [`missed`](crate::missed) from an optimiser and from a unit.

use super::input::{Denormals, Unit};
use super::{Llc, Optimiser, TextError};
use crate::missed::{Case, Search};

impl<'s> Search<'s> {
    /// The optimiser's processor and cost model hold for `llc` too. So many runs of `llc` may go on at once, which does
    /// not change the report.
    pub fn new(optimiser: &'s Optimiser, llc: &'s Llc, threads: usize) -> Self {
        Self { optimiser: &optimiser.0, llc, threads }
    }

    /// Reads a unit, with this denormal mode unless it states one, and optimises it.
    pub fn case(&self, unit: &Unit, denormals: Denormals) -> Result<Case, TextError> {
        let case = self.case_of(&unit.inner, unit.read_inner(denormals)?, unit.place());
        case.map_err(|error| unit.error(error.to_string()))
    }
}
