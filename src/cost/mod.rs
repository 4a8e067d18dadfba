//! Cost models: what selection pays for an instruction, and how finished code is scored.

mod bill;
mod file;
mod meter;
mod model;
mod prices;

pub use meter::{Meter, Score};
pub use model::{Clock, CostModel, CycleFunction, Objective, Weights};
pub use prices::{Charge, Prices};
