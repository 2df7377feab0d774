//! Puts new code around or in place of a statement, wherever that statement stands.

use std::ops::Range;

use super::scalariser::Scalariser;
use crate::codegen::code::Frame;
use crate::codegen::generator::Generator;
use crate::edit::{Fix, spliced};
use crate::kernel::Nest;
use crate::message::{Proof, require};
use crate::omp::Leaf;
use crate::sema::Node;
use crate::source::Class;
use crate::syntax::{Construct, Head, Stmt};

/// Each ELSE IF that becomes an IF in an ELSE nests the code deeper, and takes two rounds.
const MAX_NESTED_BRANCHES: usize = 16;

/// What is left of a statement once the new code has run.
pub enum Rest {
    Nothing,
    /// The statement with some parts replaced, and the lines that follow it.
    Statement(Vec<(Range<usize>, String)>, Vec<String>),
}

/// Whether the statement is rewritten only as a part of its construct, or must stay an array statement.
pub fn is_out_of_reach(node: Node) -> bool {
    node.is_masked() || node.enclosing_regions().next().is_some_and(|region| region.has(Leaf::Workshare))
}

/// `in_action`: the code belongs to the action of a one-line IF. A statement that cannot take code where it
/// stands is first brought into a form that can.
pub fn place(cx: &Generator, code: &Scalariser, rest: Rest, in_action: bool, message: String) -> Proof<Fix> {
    let node = code.at;
    let frame = code.finish()?;
    node.require_nested(node.id..node.last().id + 1)?;
    if let Some(fix) = prepare(cx, node)? {
        return Ok(fix);
    }
    let mut fix = Fix::new(message);
    let atomic = node.enclosing_regions().next().filter(|region| region.has(Leaf::Atomic));
    let first = atomic.map(|region| region.node).or(node.compiler_directives().last()).unwrap_or(node);
    let last = atomic.map_or(node.last(), |region| node.at(region.last));
    let statement = match rest {
        Rest::Statement(replacements, following) if !in_action && (first != node || last != node) => {
            require!(
                first.arm == last.arm && first.arm == node.arm,
                "a preprocessor conditional divides the construct"
            );
            require!(!ends_labelled_do(last), "the construct shares its end with a labelled DO loop");
            require!(!is_jumped_to(node), "the statement is the target of a branch");
            let frame = frame.last(following.join("\n"));
            let frame = if node.needs_openmp { frame.only_with_openmp() } else { frame };
            fix.enclose(first, last, &frame).claim(first.id..last.id + 1);
            for (part, text) in
                replacements.into_iter().filter(|(part, text)| node.text().spelled()[part.clone()] != *text)
            {
                fix.splice(node, part, text);
            }

            return Ok(fix);
        }
        Rest::Statement(replacements, following) => {
            let text = if in_action { node.action_text() } else { node.text() };
            format!("{}\n{}\n", spliced(text, replacements), following.join("\n"))
        }
        Rest::Nothing => String::new(),
    };
    require!(atomic.is_none(), "the statement is atomic");
    let text = frame.around(statement);
    if in_action {
        fix.replace_action(node, text)?;
    } else {
        fix.replace(node, text);
    }
    for inner in node.inside() {
        let is_alike = inner.class == Class::Code && inner.arm == node.arm && inner.needs_openmp == node.needs_openmp;
        require!(is_alike && inner.label.is_none(), "a directive, a conditional or a label stands in the construct");
        fix.delete(inner);
    }
    Ok(fix)
}

fn prepare(cx: &Generator, node: Node) -> Proof<Option<Fix>> {
    let mut fix = Fix::preparation();
    let text = node.text();
    let sentinel = if node.needs_openmp { "!$ " } else { "" };
    if matches!(node.syntax(), Stmt::Do(_) | Stmt::DoWhile(_)) {
        require!(!Nest::belongs_to_directive(node), "the loop belongs to a directive");
    }
    match node.syntax() {
        Stmt::DoWhile(Some(condition)) => {
            let opening = text.lower()[..condition.text.span().start].rfind("while").unwrap_or_default();
            let kept = text.spelled()[..opening].trim_end_matches([' ', ',']).len();
            fix.splice(node, kept - 1..text.span().end, &text.spelled()[kept - 1..kept]);
            fix.after(node, format!("{sentinel}if (.not. {}) exit", condition.operand()));
        }
        Stmt::Branch(tests) => {
            let construct = node.parent().unwrap_or(node);
            let (end, later) = (construct.last(), construct.children().filter(|child| child.id > node.id));
            let name = construct.construct_name().map(str::to_ascii_lowercase);
            let is_named =
                |branch: Node| branch.head() == Head::Branch && name.as_ref().is_some_and(|name| branch.mentions(name));
            require!(
                construct.opens(Construct::If) && !later.into_iter().any(is_named),
                "a later branch names the construct"
            );
            require!(
                node.arm == end.arm && node.needs_openmp == end.needs_openmp,
                "a preprocessor conditional divides the construct"
            );
            let branches: Vec<_> =
                construct.children().filter(|child| child.id >= node.id && child.head() == Head::Branch).collect();
            if branches.len() <= MAX_NESTED_BRANCHES || !unchain(cx, &mut fix, &branches) {
                fix.replace(node, format!("else\nif ({}) then", tests[0])).before(end, format!("{sentinel}end if"));
            }
            fix.claim(node.id..end.id + 1);
        }
        _ if node.last() == node && ends_labelled_do(node) => {
            require!(!is_jumped_to(node), "the statement ends a DO loop and is the target of a branch");
            fix.before(node, format!("{sentinel}{text}")).splice(node, text.span(), "continue");
        }
        _ if node.last() != node && node.label.is_some() => {
            fix.replace(node, text.to_string());
        }
        _ => return Ok(None),
    }
    Ok(Some(fix))
}

/// Turns the last branches of an IF construct into IF constructs that follow one another, if they allow it.
fn unchain(cx: &Generator, fix: &mut Fix, branches: &[Node]) -> bool {
    let (first, end) = (branches[0], branches[0].parent().unwrap_or(branches[0]).last());
    let is_plain =
        |branch: &Node| branch.arm == end.arm && !branch.needs_openmp && matches!(branch.syntax(), Stmt::Branch(_));
    if !branches.iter().all(is_plain) || first.require_unrepeated().is_err() {
        return false;
    }
    let name = cx.unique_name("branches", first.unit());
    let block = Frame::named_block(&name);
    let mut leave = format!("else\n{}", block.open());
    for &branch in branches {
        let test = if let Stmt::Branch(tests) = branch.syntax() { tests.first() } else { None };
        fix.replace(branch, leave + &test.map_or(String::new(), |test| format!("if ({test}) then")));
        leave = if test.is_some() { format!("exit {name}\nend if\n") } else { String::new() };
    }
    fix.before(end, leave + block.close());
    true
}

/// For a construct's end: whether it also ends a loop around the construct.
fn ends_labelled_do(last: Node) -> bool {
    let mut ended = last.ancestors().take_while(|outer| outer.last() == last && outer.opens(Construct::Do));
    last.label.is_some()
        && ended.nth(usize::from(matches!(last.head(), Head::End(_)) || last.first_word() == "continue")).is_some()
}

fn is_jumped_to(node: Node) -> bool {
    let names_label = |other: Node| {
        other.action_text().lower().split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse().ok() == node.label)
    };
    let may_jump = |other: &Node| {
        other.head() == Head::Action && matches!(other.syntax().action(), Stmt::Goto(_) | Stmt::Io(_) | Stmt::Opaque)
    };
    node.label.is_some() && node.unit().own_statements().filter(may_jump).any(names_label)
}
