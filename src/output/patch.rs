//! Patches in git's format, byte for byte.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use super::text::BOLD;
use crate::project::files;

const CONTEXT_LINES: usize = 3;

/// Names a file as `git diff` would: from the top of the repository, or else from the working folder.
pub fn name(file: &Path) -> io::Result<PathBuf> {
    let (file, here) = (files::resolve(file), env::current_dir()?);
    let repository = |path: &Path| path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    let bases = [repository(&here), Some(here), repository(&file), Some("/".into())];
    Ok(bases.iter().flatten().find_map(|base| file.strip_prefix(base).ok()).unwrap_or(&file).to_owned())
}

pub fn write(out: &mut impl Write, name: &Path, old: &[u8], new: &[u8], colour: bool) -> io::Result<()> {
    let paint = |style: Style| if colour { style } else { Style::new() };
    let (a, b, bold) = (quote(&Path::new("a").join(name)), quote(&Path::new("b").join(name)), paint(BOLD));
    for line in [format!("diff --git {a} {b}"), format!("--- {a}"), format!("+++ {b}")] {
        writeln!(out, "{bold}{line}{bold:#}")?;
    }
    // Only a line feed ends a line for git.
    let [old, new] = [old, new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT_LINES) {
        let cyan = paint(AnsiColor::Cyan.on_default());
        writeln!(out, "{cyan}{}{cyan:#}", UnifiedHunkHeader::new(&hunk))?;
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            let style = paint(match change.tag() {
                ChangeTag::Equal => Style::new(),
                ChangeTag::Delete => AnsiColor::Red.on_default(),
                ChangeTag::Insert => AnsiColor::Green.on_default(),
            });
            let ended = change.value().strip_suffix(b"\n");
            write!(out, "{style}{}", change.tag())?;
            out.write_all(ended.unwrap_or(change.value()))?;
            writeln!(out, "{style:#}")?;
            if ended.is_none() {
                writeln!(out, "\\ No newline at end of file")?;
            }
        }
    }
    Ok(())
}

/// Quotes a path as a C string, unless it is plain.
fn quote(path: &Path) -> String {
    let plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    let bytes = path.as_os_str().as_encoded_bytes();
    let escape =
        |&byte: &u8| if plain(byte) || byte == b' ' { char::from(byte).into() } else { format!("\\{byte:03o}") };
    let text: String = bytes.iter().map(escape).collect();
    if bytes.iter().copied().all(plain) { text } else { format!("\"{text}\"") }
}
