//! Output statements in device procedures. They note their values in a common block, and the host prints after each
//! kernel that can reach them. A procedure and its callers are rewritten apart, so both work from the statement alone.

use std::hash::BuildHasher;
use std::ops::Range;

use indoc::formatdoc;
use itertools::Itertools;

use super::{CAPACITY, control_length, is_output, on_host_or, printing, take_line};
use crate::analysis::Bound;
use crate::codegen::{Declarations, Destination, Frame, Scalariser, into_one_arm, make_synchronous, specify};
use crate::edit::{Fix, spliced};
use crate::kernel::Site;
use crate::message::{Proof, reason, require};
use crate::rules::context::Context;
use crate::sema::{Lookup, Node};
use crate::source::words::split_word;
use crate::syntax::{Category, Construct, Expr, ExprKind, Fragment, Head, Stmt};

const COUNT: &str = "offlift_lines";
const LINE: &str = "offlift_line";
const INTEGERS: &str = "offlift_integers";
const REALS: &str = "offlift_reals";
const TEXTS: &str = "offlift_texts";
/// The room in each line. Integer 0 says which statement wrote it.
const NUMBERS: i64 = 32;
const STRINGS: i64 = 4;
const STRING_LENGTH: i64 = 128;

/// Gives the unit the buffers, unless it has them.
fn declaration(unit: Node) -> Option<Fix> {
    let code = formatdoc! {"
        integer(8) :: {COUNT}, {INTEGERS}(0:{NUMBERS}, {CAPACITY})
        real(8) :: {REALS}({NUMBERS}, {CAPACITY})
        character({STRING_LENGTH}) :: {TEXTS}({STRINGS}, {CAPACITY})
        common /offlift_output/ {COUNT}, {INTEGERS}, {REALS}, {TEXTS}
        !$omp declare target(/offlift_output/)"
    };
    let mut fix = Fix::preparation();
    specify(&mut fix, unit, &[], code);
    fix.claim(unit.id..unit.id + 1);
    unit.own_symbol(COUNT).is_none().then_some(fix)
}

pub fn note(cx: &Context, output: Node) -> Proof<()> {
    let line = Line::of(cx, output)?;
    if let Some(fix) = declaration(output.unit()) {
        return cx.propose(output, fix);
    }
    let mut locals = Declarations::default();
    locals.variables("integer(8)", ["offlift_at", "offlift_length"]);
    let stores = format!("{INTEGERS}(0, {LINE}) = {}\n{}", key(output), line.stores);
    let mut fix = Fix::new("noted the output for the host, which prints it after the kernel");
    fix.replace_action(output, on_host_or(cx, output, &take_line(COUNT, LINE, locals).around(stores)))?;
    if !output.ancestors().any(|outer| outer.opens(Construct::Module)) && output.unit().host().is_none() {
        cx.warn_always(output, reason!("only the kernels of this file print this; move the procedure into a module"));
    }
    cx.propose(output, fix)
}

pub fn print_after_kernel(cx: &Context, site: &Site) -> Proof<()> {
    let is_done = || matches!(site.anchor.lookup(LINE), Lookup::Found(_));
    let Some(kernel) = site.kernel().filter(|_| !is_done()) else { return Ok(()) };
    let is_noted = |node: &Node| is_output(*node) && (!node.is_host_only() || node.unit().own_symbol(COUNT).is_some());
    let outputs = kernel.called_statements().filter(is_noted).unique_by(|output| key(*output));
    let cases = outputs.filter_map(|output| {
        let line = Line::of(cx, output).ok()?;
        Some(format!("case ({})\n{}\n", key(output), spliced(output.action_text(), line.replacements)))
    });
    let cases: String = cases.collect();
    if cases.is_empty() {
        return Ok(());
    }
    kernel.require_bound()?;
    if let Some(preparation) = into_one_arm(kernel)?.or_else(|| declaration(kernel.node.unit())) {
        return cx.propose(kernel.node, preparation);
    }
    let destination = Destination::of(kernel)?.clauses().join(" ");
    let unknown =
        "case default\nwrite (0, '(a)') 'offlift: a line from a procedure whose source was not found is lost'";
    let select = Frame::new(format!("select case ({INTEGERS}(0, {LINE}))"), "end select").last(unknown);
    let print = printing(COUNT, LINE, &[INTEGERS, REALS, TEXTS].join(", "), &destination).holding(select);
    let reset = Frame::when(format!("{COUNT} > 0"))
        .around(format!("{COUNT} = 0\n!$omp target update to({COUNT}) {destination}"));
    let mut locals = Declarations::default();
    ["int", "real", "cmplx", "kind"].iter().for_each(|name| _ = locals.intrinsic(name));
    let after = format!(
        "!$omp target update from({COUNT}) {destination}\n{}{reset}",
        Frame::block(&locals).holding(print).around(cases)
    );
    let mut fix = Fix::new("printed what the kernel's procedures have noted, after it");
    make_synchronous(&mut fix, kernel);
    let block = Frame::block(Declarations::default().variable("integer(8)", LINE)).last(after);
    fix.enclose(kernel.node, kernel.last_node(), &block).claim(kernel.ids());
    cx.propose(kernel.node, fix)
}

/// Tells a statement from others, in whichever file it is read.
fn key(output: Node) -> u32 {
    rustc_hash::FxBuildHasher.hash_one((output.unit().qualified_name(), output.action_text().compact())) as u32 >> 1
}

/// How one statement's values go into a line of the buffers, and come out again.
#[derive(Default)]
struct Line {
    stores: String,
    /// What the host's statement has in place of each value.
    replacements: Vec<(Range<usize>, String)>,
    integers: i64,
    reals: i64,
    strings: i64,
}

impl Line {
    fn of(cx: &Context, output: Node) -> Proof<Self> {
        let (mut line, Stmt::Io(parts)) = (Self::default(), output.syntax().action()) else {
            return Ok(Self::default());
        };
        output.require_intrinsics(&["merge", "len", "len_trim", "real", "aimag"])?;
        let is_plain = |value: &Expr| matches!(value.kind, ExprKind::Literal(Category::Character) | ExprKind::Assumed);
        for value in parts.iter().map(Expr::value).filter(|value| !is_plain(value)) {
            let on_host = line.keep(cx, output, value).map_err(|why| reason!("`{value}` cannot be kept: {}", why))?;
            line.replacements.push((value.text.span(), on_host));
        }
        if let Some((label, format)) = labelled_format(output) {
            line.replacements.retain(|(span, _)| *span != label.span());
            line.replacements.push((label.span(), format!("'{}'", format.replace('\'', "''"))));
        }
        require!(line.integers.max(line.reals) <= NUMBERS && line.strings <= STRINGS, "it has too many values");
        Ok(line)
    }

    /// Stores a value, and gives the host's expression for it.
    fn keep<'a>(&mut self, cx: &Context, at: Node<'a>, value: &'a Expr) -> Proof<String> {
        require!(!matches!(value.kind, ExprKind::ImpliedDo(..)), "it is an implied DO");
        if let Some(pieces) = string_pieces(at, value) {
            return Ok(self.keep_string(pieces));
        }
        let own = at.type_of(value)?;
        let kind = own.kind_without_names(at)?.map_or(String::new(), |kind| format!(", kind={kind}"));
        require!(own.kind_value.is_none_or(|kind| kind <= 8), "its kind is wider than the device's");
        let shape = if at.is_scalar(value)? { Vec::new() } else { Scalariser::new(cx, at).operand(value)?.shape };
        let size = shape.iter().at_most_one().ok().and_then(|extent| extent.map_or(Some(1), Bound::value));
        let size = size.ok_or_else(|| reason!("it is neither a scalar nor a vector of constant size"))?;
        let mut store = |buffer: &str, value: &str| {
            let used = if buffer == REALS { &mut self.reals } else { &mut self.integers };
            let places =
                if shape.is_empty() { (*used + 1).to_string() } else { format!("{}:{}", *used + 1, *used + size) };
            *used += size;
            self.stores += &format!("{buffer}({places}, {LINE}) = {value}\n");
            format!("{buffer}({places}, {LINE})")
        };
        Ok(match own.category {
            Category::Integer => format!("int({}{kind})", store(INTEGERS, value.text.spelled())),
            Category::Logical => format!("{} /= 0", store(INTEGERS, &format!("merge(1, 0, {value})"))),
            Category::Real => format!("real({}{kind})", store(REALS, value.text.spelled())),
            Category::Complex => {
                require!(!at.effects_of(value).may_have_side_effects(), "it would be evaluated twice");
                format!(
                    "cmplx({}, {}{kind})",
                    store(REALS, &format!("real({value})")),
                    store(REALS, &format!("aimag({value})"))
                )
            }
            _ => return Err(reason!("it is a record, or a string that is computed")),
        })
    }

    /// Each piece is a string, with the intrinsic that gives its length.
    fn keep_string(&mut self, pieces: Vec<(&Expr, &str)>) -> String {
        (self.strings, self.integers) = (self.strings + 1, self.integers + 1);
        let (text, length) =
            (format!("{TEXTS}({}, {LINE})", self.strings), format!("{INTEGERS}({}, {LINE})", self.integers));
        self.stores += "offlift_length = 0\n";
        for (piece, measure) in pieces {
            self.stores += &Frame::associate([("offlift_piece", piece)]).around(formatdoc! {"
                do offlift_at = 1, {measure}(offlift_piece)
                if (offlift_length == {STRING_LENGTH}) exit
                offlift_length = offlift_length + 1
                {text}(offlift_length:offlift_length) = offlift_piece(offlift_at:offlift_at)
                end do"
            });
        }
        self.stores += &format!("{length} = offlift_length\n");
        format!("{text}(1:{length})")
    }
}

/// For scalar strings that are joined by `//`, and may be trimmed.
fn string_pieces<'e>(at: Node, value: &'e Expr) -> Option<Vec<(&'e Expr, &'static str)>> {
    let is_string = |piece: &Expr| {
        matches!(piece.kind, ExprKind::Literal(Category::Character))
            || at
                .designator(piece)
                .is_ok_and(|own| own.last().entity.category() == Ok(Category::Character) && own.rank(at) == Ok(0))
    };
    match &value.kind {
        ExprKind::Binary(left, operator, right) if operator.lower() == "//" => {
            Some([string_pieces(at, left)?, string_pieces(at, right)?].concat())
        }
        ExprKind::Apply(function, arguments) if function.name() == Some("trim") && at.is_intrinsic("trim") => {
            Some(vec![(arguments.first().map(Expr::value).filter(|piece| is_string(piece))?, "len_trim")])
        }
        _ => is_string(value).then(|| vec![(value, "len")]),
    }
}

/// The label that a statement has for its format, with that format.
fn labelled_format(output: Node<'_>) -> Option<(Fragment, &str)> {
    let text = output.action_text();
    let label = match text.base_name() {
        "print" => text.after("print".len()).base(),
        _ => {
            let controls = text.part(text.lower().find('(')? + 1..control_length(text) - 1).split(b',');
            let named = controls.iter().find(|control| control.compact().starts_with("fmt="));
            named.map_or(controls.get(1).cloned(), |named| named.split(b'=').pop())?
        }
    };
    let number = label.lower().parse().ok()?;
    let mut formats = output.unit().own_statements().filter(|node| node.head() == Head::Specification);
    Some((label, split_word(formats.find(|node| node.label == Some(number))?.text().spelled()).1))
}
