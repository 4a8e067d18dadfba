//! The machine that a module is for.

use super::lexer::Lexer;

/// The bits in a pointer, by its address space. A pointer is read as an integer of that width.
pub const POINTER_WIDTHS: [u8; 7] = [64, 64, 32, 32, 64, 32, 32];

/// What `target triple` and `target datalayout` say.
#[derive(Debug, Default)]
pub(super) struct ModuleTarget {
    /// The triple is not `amdgcn`. Arithmetic means the same there, but features and address spaces do not.
    pub is_foreign: bool,
    pub is_big_endian: bool,
    /// Some pointer has another width than on `amdgcn`.
    pub has_other_pointers: bool,
}

/// Of a part of a data layout, such as `p3:32:32`. `None` if it is about no address space that is supported.
fn is_other_pointer(part: &str) -> Option<bool> {
    let mut fields = part.strip_prefix('p')?.split(':');
    let space = fields.next().filter(|space| !space.is_empty()).map_or(Some(0), |space| space.parse().ok())?;
    let usual: &u8 = POINTER_WIDTHS.get::<usize>(space)?;
    Some(fields.next()?.parse() != Ok(*usual))
}

impl ModuleTarget {
    pub fn take(&mut self, line: &str) {
        let mut lexer = Lexer::new(line, 0..line.len());
        let [_, key, _, value] = std::array::from_fn(|_| lexer.take().name());
        if key == "triple" {
            self.is_foreign = !value.is_empty() && !value.starts_with("amdgcn");
        } else if key == "datalayout" {
            self.is_big_endian = value.split('-').any(|part| part == "E");
            self.has_other_pointers = value.split('-').any(|part| is_other_pointer(part) == Some(true));
        }
    }
}
