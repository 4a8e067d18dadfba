//! The names of functions, parameters and variables in C.

use rustc_hash::FxHashSet;

use crate::syntax::escape;
use crate::target::Bank;

/// A dot becomes two underscores, and any other character that C does not allow `_x` and its bytes.
pub fn identifier(name: &str) -> String {
    escape(&name.replace('.', "__"), |_, character| character.is_ascii_alphanumeric() || character == '_')
        .replace('\\', "_x")
}

pub fn variable((bank, number): (Bank, u16)) -> String {
    format!("{}{number}", if bank == Bank::Vgpr { 'v' } else { 's' })
}

/// The identifiers of one scope. Two names can give the same one, as `f.1` and `f__1` do.
#[derive(Debug, Default)]
pub struct Identifiers(FxHashSet<String>);

impl Identifiers {
    /// The identifier itself if it is free, and else the first that is of `wanted_2`, `wanted_3` and so on.
    pub fn assign(&mut self, wanted: &str) -> String {
        let (mut name, mut suffix) = (wanted.to_owned(), 1);
        while is_vector_type(&name) || !self.0.insert(name.clone()) {
            suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        name
    }
}

/// Whether a name is one such as `gcnsat_v4f32`, which any function of a file may define.
fn is_vector_type(name: &str) -> bool {
    let numbers = name.strip_prefix("gcnsat_v").and_then(|rest| rest.split_once(['i', 'f']));
    numbers.is_some_and(|(lanes, width)| lanes.parse::<u16>().is_ok() && width.parse::<u8>().is_ok())
}
