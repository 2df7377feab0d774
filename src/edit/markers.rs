//! Adds `# line "file"` markers, so that errors and debuggers point at the user's lines.

use super::style::Style;
use crate::Origin;
use crate::sema::Node;
use crate::source::{Class, decode};

///  Returns the text, and for each of its lines the line of `root`.
pub fn add_line_markers(root: Node, style: &Style) -> (String, Vec<usize>) {
    let source = root.source();
    let (mut text, mut lines) = (source.text[..source.line_start(0)].to_owned(), Vec::new());
    let mut copied = 0;
    let mut copy_until = |end: usize, text: &mut String, lines: &mut Vec<usize>| {
        text.push_str(&source.text[source.line_start(copied)..source.line_start(end)]);
        lines.extend(std::mem::replace(&mut copied, end)..end);
    };
    // The last marker written: the line that follows it, and the place that it gave.
    let mut last: Option<(usize, Origin)> = None;
    let mut next_free = 0;
    for node in root.inside() {
        let line = node.lines.start;
        if line < next_free {
            continue;
        }
        next_free = node.lines.end;
        if !matches!(node.class, Class::Code | Class::Omp) {
            // The last marker may have been in an arm that is skipped.
            last = last.filter(|_| matches!(node.class, Class::Dir | Class::Acc | Class::If));
            continue;
        }
        let wanted = node.line();
        let is_right = last.as_ref().is_some_and(|(from, origin)| {
            origin.file == wanted.file
                && origin.line + (line - from) == wanted.line
                && !(*from..line).any(|between| source.is_marker(between))
        });
        if !is_right {
            copy_until(line, &mut text, &mut lines);
            let file = decode(wanted.file.replace(['"', '\n', '\r'], "?").as_bytes()).unwrap_or_default();
            text.push_str(&format!("# {} \"{file}\"{}", wanted.line, style.line_end));
            lines.push(line);
        }
        last = Some((line, wanted));
    }
    copy_until(source.line_count(), &mut text, &mut lines);
    (text, lines)
}
