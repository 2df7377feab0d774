//! One page that needs no other file and runs no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use similar::{ChangeTag, TextDiff};

use super::{Report, Row, measures};
use crate::toolchain::code_object::Kernel;
use crate::tune::site::Site;

const STYLE: &str = include_str!("page.css");
const CONTEXT_LINES: usize = 3;

/// A column of the chart.
struct Series {
    title: &'static str,
    hint: &'static str,
    value: fn(&Kernel) -> u32,
    /// Gives the worse of two values, which stands for a region that was split.
    worse: fn(u32, u32) -> u32,
}

const CHART: [Series; 3] = [
    Series {
        title: "Scratch",
        hint: "bytes a thread; less is better",
        value: |kernel| kernel.scratch,
        worse: u32::max,
    },
    Series {
        title: "Registers",
        hint: "VGPRs and AGPRs",
        value: |kernel| kernel.vgprs + kernel.agprs,
        worse: u32::max,
    },
    Series {
        title: "Occupancy",
        hint: "waves a SIMD; more is better",
        value: |kernel| kernel.occupancy,
        worse: u32::min,
    },
];

pub fn render(report: &Report) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "offlift report" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "Kernel resources, before and after" }
                @for rows in report.kernels.chunk_by(|a, b| a.arch == b.arch) {
                    section {
                        h2 { (rows[0].arch) }
                        (totals(rows))
                        (chart(rows))
                        @for row in rows { (details(row)) }
                    }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn totals(rows: &[Row]) -> Markup {
    let count = |title: &str, has: fn(&Kernel) -> bool| {
        let before = rows.iter().filter(|row| row.before.is_some_and(has)).count();
        let after = rows.iter().filter(|row| row.after.iter().copied().any(has)).count();
        html! { li { b { (before) " → " (after) } (title) } }
    };
    let regressed = rows.iter().filter(|row| !row.regressions.is_empty()).count();
    html! {
        ul.totals {
            li { b { (rows.len()) } "kernels" }
            (count("use scratch", |kernel| kernel.scratch > 0 || kernel.dynamic_stack))
            (count("call out of line", |kernel| !kernel.calls.is_empty()))
            li.bad[regressed > 0] { b { (regressed) } "regressed" }
        }
    }
}

fn chart(rows: &[Row]) -> Markup {
    let longest =
        CHART.map(|series| rows.iter().flat_map(|row| series.values(row)).flatten().max().unwrap_or(0).max(1));
    html! {
        p.legend { span.before {} "before" span.after {} "after" }
        div.scrolls { table.chart {
            thead { tr {
                th { "Kernel" }
                @for series in &CHART { th { (series.title) small { (series.hint) } } }
            } }
            tbody { @for row in rows { tr {
                th scope="row" { a href={ "#" (anchor(row)) } { (row.title()) } (badges(row)) }
                @for (series, longest) in CHART.iter().zip(longest) { td {
                    @for (side, value) in ["before", "after"].into_iter().zip(series.values(row)) {
                        @let share = f64::from(value.unwrap_or(0)) / f64::from(longest);
                        div.bar title=(side) {
                            span class=(side) style=(format!("--share: {share:.3}")) {}
                            @if let Some(value) = value { (value) } @else { "-" }
                        }
                    }
                } }
            } } }
        } }
    }
}

impl Series {
    fn values(&self, row: &Row) -> [Option<u32>; 2] {
        [row.before.map(self.value), row.after.iter().copied().map(self.value).reduce(self.worse)]
    }
}

fn anchor(row: &Row) -> String {
    let kernel = row.after.first().copied().or(row.before);
    format!("{}-{}", row.arch, kernel.map_or("", |kernel| &kernel.symbol))
}

fn badges(row: &Row) -> Markup {
    html! { @for regression in &row.regressions { " " span.bad { (regression.describe()) } } }
}

fn details(row: &Row) -> Markup {
    html! {
        details {
            summary { (row.title()) (badges(row)) }
            // A link to what is inside opens the element.
            div.scrolls id=(anchor(row)) { table.figures {
                tr { @for measure in &measures::ALL { th { (measure.title) } } }
                tr { @for measure in &measures::ALL { td { (measure.change(row)) } } }
            } }
            (calls("Out of line before:", row.before.as_slice()))
            (calls("Out of line after:", &row.after))
            @match row.site {
                Some(site) if site.before == site.after => p { "offlift left this region as it is." },
                Some(site) => (diff(site)),
                None => p { "Its source is not known. Name it with " code { "--source" } " to see the changes." },
            }
        }
    }
}

fn calls(title: &str, kernels: &[&Kernel]) -> Markup {
    let names: Vec<_> = kernels.iter().flat_map(|kernel| &kernel.calls).map(ToString::to_string).collect();
    html! { @if !names.is_empty() { p { (title) @for name in names { " " code { (name) } } } } }
}

fn diff(site: &Site) -> Markup {
    let diff = TextDiff::from_lines(&site.before, &site.after);
    html! {
        pre.diff {
            @for (index, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
                @if index > 0 { span.gap { "⋯\n" } }
                @for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
                    @let line = format!("{}{}\n", change.tag(), change.value().trim_end());
                    @match change.tag() {
                        ChangeTag::Equal => span { (line) },
                        ChangeTag::Delete => del { (line) },
                        ChangeTag::Insert => ins { (line) },
                    }
                }
            }
        }
    }
}
