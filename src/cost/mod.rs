//! Cost models: what selection pays for an instruction, and how finished code is scored.

mod bill;
mod file;
mod meter;
mod model;
mod prices;
mod thousandths;

pub use meter::{Meter, Score};
pub use model::{Clock, CostModel, CycleFunction, Objective, Weights};
pub use prices::{Charge, Prices};
pub use thousandths::{from_thousandths, rounded, thousandths};
