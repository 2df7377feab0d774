//! Tells from its leading words what part a statement plays in the program's structure.

use crate::source::words::{after_group, split_word, top_level};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    /// The whole file, which is also the scope of a main program with no `program` statement.
    File,
    Program,
    /// Also a submodule or a block data unit.
    Module,
    Procedure,
    Interface,
    Type,
    Enum,
    Do,
    If,
    Select,
    Where,
    Forall,
    Block,
    Associate,
    Critical,
}

impl Construct {
    /// Whether it can give names a meaning of its own.
    pub fn is_scope(self) -> bool {
        self.is_unit() || matches!(self, Self::Block | Self::Associate | Self::Select)
    }

    /// Whether a bare `end` closes it.
    pub fn is_unit(self) -> bool {
        matches!(self, Self::File | Self::Program | Self::Module | Self::Procedure)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Open(Construct),
    /// A DO loop that ends at the statement with this label.
    LabelledDo(u32),
    /// `module procedure`, which opens a procedure unless it is in an interface block.
    ModuleProcedure,
    /// `else`, `case` and their like.
    Branch,
    /// `None` for a bare `end`.
    End(Option<Construct>),
    Contains,
    Specification,
    Assignment,
    Action,
    /// Not Fortran; perhaps a macro.
    Unknown,
    /// A directive or a preprocessor line.
    Other,
}

const ENDS: [(&str, Construct); 17] = [
    ("do", Construct::Do),
    ("if", Construct::If),
    ("subroutine", Construct::Procedure),
    ("function", Construct::Procedure),
    ("procedure", Construct::Procedure),
    ("program", Construct::Program),
    ("module", Construct::Module),
    ("submodule", Construct::Module),
    ("blockdata", Construct::Module),
    ("interface", Construct::Interface),
    ("type", Construct::Type),
    ("enum", Construct::Enum),
    ("select", Construct::Select),
    ("where", Construct::Where),
    ("forall", Construct::Forall),
    ("block", Construct::Block),
    ("associate", Construct::Associate),
];

/// Splits `name: do ...` into the name and the rest.
pub fn construct_name(text: &str) -> (Option<&str>, &str) {
    let (word, rest) = split_word(text);
    match rest.strip_prefix(':') {
        Some(rest) if !rest.starts_with(':') && !word.is_empty() => (Some(word), rest.trim_ascii_start()),
        _ => (None, text),
    }
}

/// Classifies a statement given in lower case.
pub fn head_of(text: &str) -> Head {
    let text = construct_name(text).1;
    if is_assignment(text) {
        return Head::Assignment;
    }
    let (word, rest) = split_word(text);
    let (second, after_second) = split_word(rest);
    let opens_if = |opens: bool, construct| if opens { Head::Open(construct) } else { Head::Action };
    match word {
        "do" => second.parse().map_or(Head::Open(Construct::Do), Head::LabelledDo),
        "dowhile" | "doconcurrent" => Head::Open(Construct::Do),
        "if" => opens_if(after_group(rest) == Some("then"), Construct::If),
        "where" => opens_if(after_group(rest) == Some(""), Construct::Where),
        "forall" => opens_if(after_group(rest) == Some(""), Construct::Forall),
        "else" | "elseif" | "elsewhere" | "case" | "rank" => Head::Branch,
        "type" | "class" if second == "is" && after_second.starts_with('(') => Head::Branch,
        "class" if second == "default" => Head::Branch,
        "select" | "selectcase" | "selecttype" | "selectrank" => Head::Open(Construct::Select),
        "block" if second == "data" => Head::Open(Construct::Module),
        "block" => Head::Open(Construct::Block),
        "associate" => Head::Open(Construct::Associate),
        "critical" => Head::Open(Construct::Critical),
        "contains" => Head::Contains,
        "program" => Head::Open(Construct::Program),
        "module" if second == "procedure" && !after_second.is_empty() => Head::ModuleProcedure,
        "module" if after_second.is_empty() => Head::Open(Construct::Module),
        "submodule" | "blockdata" => Head::Open(Construct::Module),
        "interface" | "abstract" => Head::Open(Construct::Interface),
        "enum" => Head::Open(Construct::Enum),
        "type" if !rest.starts_with('(') => Head::Open(Construct::Type),
        "end" if rest.is_empty() => Head::End(None),
        "end" => end_of(second, after_second),
        "call" | "continue" | "cycle" | "exit" | "go" | "goto" | "return" | "stop" | "error" | "errorstop"
        | "print" | "write" | "read" | "open" | "close" | "inquire" | "rewind" | "backspace" | "flush" | "wait"
        | "allocate" | "deallocate" | "nullify" | "pause" | "assign" | "sync" | "lock" | "unlock" | "event" => {
            Head::Action
        }
        _ if word.starts_with("end") => end_of(&word[3..], rest),
        _ if is_procedure(text) => Head::Open(Construct::Procedure),
        _ if is_type(word) || is_specification(word) || has_double_colon(text) => Head::Specification,
        _ => Head::Unknown,
    }
}

fn end_of(word: &str, rest: &str) -> Head {
    match (word, ENDS.iter().find(|(name, _)| *name == word)) {
        ("block", _) if split_word(rest).0 == "data" => Head::End(Some(Construct::Module)),
        ("critical", _) => Head::End(Some(Construct::Critical)),
        ("file", _) => Head::Action,
        (_, found) => found.map_or(Head::Unknown, |&(_, construct)| Head::End(Some(construct))),
    }
}

/// Whether a designator and then `=` or `=>` start the text.
fn is_assignment(text: &str) -> bool {
    let (word, mut rest) = split_word(text);
    while !word.is_empty() {
        rest = match (rest.strip_prefix('%'), after_group(rest)) {
            (Some(component), _) => split_word(component.trim_ascii_start()).1,
            (_, Some(after)) => after,
            // In fixed form, `do10i=1,n` is a loop.
            _ => return rest.starts_with('=') && !(word.starts_with("do") && top_level(rest).any(|(_, b)| b == b',')),
        };
    }
    false
}

fn is_procedure(mut text: &str) -> bool {
    loop {
        let (word, rest) = split_word(text);
        text = match word {
            "subroutine" => return !rest.is_empty(),
            "function" => return !split_word(rest).0.is_empty(),
            "pure" | "impure" | "elemental" | "recursive" | "non_recursive" | "module" | "simple" | "precision" => rest,
            _ if is_type(word) || word == "attributes" => {
                let rest = rest.strip_prefix('*').map_or(rest, |size| split_word(size.trim_ascii_start()).1);
                after_group(rest).unwrap_or(rest)
            }
            _ => return false,
        };
    }
}

fn is_type(word: &str) -> bool {
    const TYPES: [&str; 11] = [
        "integer",
        "real",
        "logical",
        "character",
        "complex",
        "double",
        "doubleprecision",
        "doublecomplex",
        "type",
        "class",
        "byte",
    ];
    TYPES.contains(&word)
}

fn is_specification(word: &str) -> bool {
    const KEYWORDS: &str = "use import implicit parameter dimension save common equivalence data namelist external \
        intrinsic public private protected allocatable pointer target value volatile asynchronous optional intent \
        contiguous bind procedure generic final sequence enumerator format entry codimension";
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

fn has_double_colon(text: &str) -> bool {
    top_level(text).any(|(at, _)| text.as_bytes()[at..].starts_with(b"::"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_are_not_reserved() {
        for text in ["do = 2", "if(1) = 3", "end = 4", "block%a(1)%b => c", "data(1)=2", "do10i=1.5"] {
            assert_eq!(head_of(text), Head::Assignment, "{text}");
        }
        assert_eq!(head_of("if (a) then = 1"), Head::Action);
        assert_eq!(head_of("real function(3)"), Head::Specification);
        assert_eq!(head_of("pure real*8 function f(x)"), Head::Open(Construct::Procedure));
        assert_eq!(head_of("rows: do 10, i = 1, n"), Head::LabelledDo(10));
        assert_eq!(head_of("do10i=1,n"), Head::Unknown);
    }
}
