//! Text with line markers, as `flang -E` prints it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use offlift::Form;
use regex::bytes::Regex;

/// `flang -E` and fixed form fold after this column.
const FOLD: usize = 72;
/// The length of `!$omp` and `!dir$`, and of the label field.
const SENTINEL: usize = 5;
/// A smaller gap is filled with blank lines instead of a marker.
const MAX_GAP: usize = 3;

/// A line, and where the user wrote it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub file: Rc<[u8]>,
    pub number: usize,
    pub text: Vec<u8>,
}

/// The file, if named, and the number of a marker: `# 7 "f"`, `#line 7 "f"` or flang's `#line "f" 7`.
pub fn marker(line: &[u8]) -> Option<(Option<&[u8]>, usize)> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)^#\s*(?:line\s*)?(?:"(.*)"\s*)?(\d+)\s*(?:"(.*)")?"#).expect("the pattern is valid")
    });
    let parts = line.starts_with(b"#").then(|| MARKER.captures(line))??;
    let number = str::from_utf8(&parts[2]).ok()?.parse::<u32>().ok()?;
    Some((parts.get(1).or(parts.get(3)).map(|file| file.as_bytes()), number as usize))
}

/// The file that a generated source, such as the output of fypp or of CMake's own `-E`, starts in.
pub fn generated_from(source: &[u8]) -> Option<&Path> {
    let (file, _) = marker(source.split(|&byte| byte == b'\n').next()?)?;
    Some(OsStr::from_bytes(file?).as_ref())
}

/// The lines that are neither blank nor markers. Those before the first marker belong to `name`.
pub fn lines(text: &[u8], name: &[u8]) -> Vec<Line> {
    let (mut file, mut number, mut lines) = (Rc::<[u8]>::from(name), 1, Vec::new());
    for text in text.split(|&byte| byte == b'\n') {
        if let Some((named, next)) = marker(text) {
            file = named.map_or(file, Rc::from);
            number = next;
            continue;
        }
        if !text.trim_ascii().is_empty() {
            lines.push(Line { file: file.clone(), number, text: text.to_vec() });
        }
        number += 1;
    }
    lines
}

/// Reads the output of `flang -E -fopenmp` with each statement on one line. That undoes its folds
/// inside tokens, and makes `!$` lines, which are compiled, plain code.
pub fn statements(output: &[u8]) -> Vec<Line> {
    let mut statements = Vec::<Line>::new();
    for mut line in lines(output, b"") {
        let conditional = line.text.starts_with(b"!$") && !line.text.get(2).is_some_and(u8::is_ascii_alphabetic);
        let directive = !conditional && line.text.starts_with(b"!");
        let sentinel = if directive { SENTINEL.min(line.text.len()) } else { 2 * usize::from(conditional) };
        let code = line.text[sentinel..].trim_ascii_start();
        // flang takes leading digits for a label, and pads them, even if they start a number.
        let (digits, rest) = code.split_at(code.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let rest = rest.trim_ascii_start();
        let open = statements.last_mut().filter(|last| last.text.starts_with(b"!") == directive);
        match open.filter(|open| open.text.ends_with(b"&") || code.starts_with(b"&")) {
            Some(open) => {
                open.text.pop_if(|last| *last == b'&');
                open.text.extend(code.strip_prefix(b"&").map_or_else(|| [b" ", digits, rest].concat(), Vec::from));
            }
            None => {
                if conditional {
                    line.text = [digits, &b"      "[digits.len().min(SENTINEL)..], rest].concat();
                }
                statements.push(line);
            }
        }
    }
    statements
}

/// Appends the lines, with the markers that keep each at its place.
pub fn render(out: &mut Vec<u8>, lines: &[Line], form: Form) {
    let mut next: Option<(&Rc<[u8]>, usize)> = None;
    for line in lines {
        match next.filter(|&(file, number)| *file == line.file && (number..=number + MAX_GAP).contains(&line.number)) {
            Some((_, number)) => out.resize(out.len() + line.number - number, b'\n'),
            None => out.extend([format!("# {} \"", line.number).as_bytes(), &line.file, b"\"\n"].concat()),
        }
        let is_comment = line.text.starts_with(b"! ");
        let width = if form == Form::Fixed && !is_comment { line.text.len().min(FOLD) } else { line.text.len() };
        let (first, rest) = line.text.split_at(width);
        let sentinel = if first.starts_with(b"!") { first.get(..SENTINEL).unwrap_or(first) } else { b"     " };
        let continuations = rest.chunks(FOLD - 6);
        next = Some((&line.file, line.number + 1 + continuations.len()));
        out.extend(first);
        // As in flang's own folds, an ampersand in column 73 keeps the text valid after `!dir$ free`.
        out.extend(continuations.flat_map(|part| [b"&\n", sentinel, b"&", part].concat()));
        out.push(b'\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_the_continuations_that_flang_leaves() {
        for (output, statement) in [
            ("      call f(a,\n!$   &3,&\n        4)", "      call f(a,3, 4)"),
            ("!$    x = 1 + &\n!$ 2  .5", "      x = 1 +  2.5"),
            ("!$   \n!$   &k=\n!$   &1", "      k=1"),
            ("!$ 123 continue", "123   continue"),
            ("!$omp   parallel &\n!$omp   do &\n!$omp  & simd", "!$omp   parallel  do  simd"),
        ] {
            let texts: Vec<_> = statements(output.as_bytes()).into_iter().map(|line| line.text).collect();
            assert_eq!(texts, [statement.as_bytes()], "{output}");
        }
    }

    #[test]
    fn rendering_keeps_every_statement_and_its_place() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut line = || {
                let mut text = random.choice(["      x", "   10 x", "!$omp x", "!dir$ x"]).unwrap().as_bytes().to_vec();
                text.extend((0..random.usize(..200)).map(|_| *random.choice(b"ab &'!#\xE9").unwrap()));
                text.push(b')');
                let file = random.choice(["a.f", "b c.inc"]).unwrap().as_bytes().into();
                Line { file, number: random.usize(1..12), text }
            };
            let original: Vec<_> = (0..8).map(|_| line()).collect();
            for form in [Form::Free, Form::Fixed] {
                let mut text = Vec::new();
                render(&mut text, &original, form);
                assert_eq!(statements(&text), original);
            }
        }
    }
}
