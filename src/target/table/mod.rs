//! The instruction table: one row drives an instruction's selection, cost, printing and simulation.

mod changes;
mod read;
mod row;

pub use row::{Form, Role, Row, Traits, Use};

use super::Processor;
use crate::syntax::Diagnostic;

/// The rows that one processor has.
#[derive(Debug)]
pub struct Table {
    pub rows: Vec<Row>,
}

impl Table {
    pub(super) fn read(processor: &Processor) -> Self {
        let files = [
            include_str!("scalar.table"),
            include_str!("integer.table"),
            include_str!("float.table"),
            include_str!("estimate.table"),
            include_str!("gfx950.table"),
            include_str!("lds.table"),
            include_str!("narrow.table"),
            include_str!("rdna4.table"),
        ];
        let check = |result: Result<(), Diagnostic>, text| {
            result.unwrap_or_else(|error| panic!("{}", error.render("the instruction table", text)));
        };
        let mut rows = Vec::with_capacity(512);
        for text in files {
            check(read::rows(text, processor, &mut rows), text);
        }
        let text = include_str!("changes.table");
        check(changes::apply(text, processor, &mut rows), text);
        Self { rows }
    }

    /// The row that plays a role which the engine needs by name.
    pub fn playing(&self, role: Role) -> &Row {
        self.find_playing(role).expect("every processor has a row for this role")
    }

    /// The same for a role that only some processors have.
    pub fn find_playing(&self, role: Role) -> Option<&Row> {
        self.rows.iter().find(|row| row.role == Some(role))
    }
}
