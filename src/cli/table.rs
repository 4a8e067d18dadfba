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

/// Columns of any lengths, each aligned to the left.
pub fn side_by_side(columns: &[Vec<String>]) -> String {
    let line = |index| columns.iter().map(|column| column.get(index).cloned().unwrap_or_default()).collect();
    aligned(columns.len(), (0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(line))
}

pub fn without_controls(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|it| if it.is_control() { char::REPLACEMENT_CHARACTER } else { it })
}

/// Long names and lines are cut, so that one of them cannot widen every row.
pub fn printable(text: &str) -> String {
    const WIDEST: usize = 120;
    without_controls(text).take(WIDEST).collect()
}
