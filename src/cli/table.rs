//! Tables for a terminal.

use comfy_table::{CellAlignment, Table, presets};

/// Aligns rows, with the first `labels` columns to the left and the others, which hold numbers, to the right.
pub fn aligned(labels: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < labels { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt() + "\n"
}
