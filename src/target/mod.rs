//! What the hardware has: processors, their instructions and encodings, and calling conventions.

mod abi;
mod encoding;
mod execute;
mod features;
mod guard;
mod inst;
mod operand;
mod processor;
mod registers;
mod table;
mod twins;

pub use abi::{Interface, Misfit, Place, ends_wave};
pub use encoding::Encoding;
pub use execute::Outcome;
pub use features::Features;
pub use guard::Guard;
pub use inst::{Inst, Placed, Scale};
pub use operand::{Bank, Field, Inline, Kind, Operand, Source};
pub use processor::{PROCESSORS, Processor, Rate, Time};
pub use registers::{
    EXEC, FIRST_AGPR, M0, NAMED_SGPRS, NULL, REGISTERS, Register, RegisterSet, Run, TTMP, VCC, index_of,
};
pub use table::{Form, Role, Row, Table, Traits, Use};
pub use twins::Dual;
