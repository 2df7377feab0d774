//! Tables for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;

use super::{Report, measures};

/// One table for each GPU.
pub fn render(report: &Report) -> String {
    let mut tables = report.kernels.chunk_by(|a, b| a.arch == b.arch).map(|rows| {
        let titles = [rows[0].arch].into_iter().chain(measures::ALL.iter().map(|measure| measure.title)).collect_vec();
        let cells = |row| measures::ALL.iter().map(move |measure| measure.change(row));
        layout(&titles, 1, rows.iter().map(|row| [row.title()].into_iter().chain(cells(row)).collect()))
    });
    tables.join("\n")
}

/// The first `text_columns` are aligned to the left, and the rest to the right.
pub fn layout(titles: &[&str], text_columns: usize, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(titles).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < text_columns { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt() + "\n"
}
