//! From a chosen cover to scheduled, register-allocated code.

mod allocate;
mod code;
mod finish;
mod lives;
mod measure;
mod memory;
mod moves;
mod program;
mod registers;
mod reorder;
mod schedule;
mod twin;
mod waits;

pub use allocate::allocate;
pub use code::{Code, Cost, Issue};
pub use finish::finish;
pub use measure::measure_text;
pub use memory::Protocol;
pub use program::{Program, Unit, Words};
pub use registers::OutOfRegisters;
pub use schedule::{Order, schedule};
pub use twin::{Wish, with_twins};
