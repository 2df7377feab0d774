//! Reads tree-sitter's nodes into statements and expressions. What is not understood gives `None`.

use tree_sitter::Node;

use super::ast::{
    Action, Category, Concurrent, Counter, Declaration, Declarator, Expr, ExprKind, Header, Locality, Stmt, TypeSpec,
    Use,
};
use super::fragment::Fragment;
use super::precedence::{self, Token};
use crate::source::MAX_DEPTH;
use crate::source::words::split_word;

pub struct Lower<'a> {
    pub text: &'a Fragment,
    /// Where `text` starts in what was parsed.
    pub offset: usize,
}

fn named(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn all_of<'t>(node: Node<'t>, kind: &str) -> Vec<Node<'t>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() == kind).collect()
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    all_of(node, kind).first().copied()
}

/// `Some(None)` for an absent part, and `None` for one that is present but not understood.
fn optional<T>(node: Option<Node>, read: impl FnOnce(Node) -> Option<T>) -> Option<Option<T>> {
    node.map_or(Some(None), |node| read(node).map(Some))
}

/// For an arithmetic operation or a sign: its left operand if it has one, its operator, and its right operand.
fn arithmetic_parts(node: Node) -> Option<(Option<Node>, Node, Node)> {
    let is_binary = match node.kind() {
        "math_expression" => true,
        "unary_expression" => false,
        _ => return None,
    };
    let mut cursor = node.walk();
    let mut parts = node.children(&mut cursor);
    let (left, operator) = (if is_binary { parts.next() } else { None }, parts.next()?);
    (!is_binary || !operator.is_named()).then_some((left, operator, parts.next()?))
}

impl Lower<'_> {
    fn fragment(&self, node: Node) -> Fragment {
        let [start, end] =
            [node.start_byte(), node.end_byte()].map(|at| at.saturating_sub(self.offset).min(self.text.span().len()));
        self.text.part(start..end)
    }

    /// `None` also if the node is no statement.
    pub fn statement(&self, node: Node) -> Option<Stmt> {
        let parts = named(node);
        let expr = |at: usize| self.expr(*parts.get(at)?, 0);
        let bracketed = |kind: &str| self.expr(child(node, kind)?.named_child(0)?, 0);
        let text = self.fragment(node);
        Some(match node.kind() {
            "assignment_statement" => Stmt::Assignment { target: expr(0)?, value: expr(1)? },
            "pointer_association_statement" => Stmt::PointerAssignment { target: expr(0)?, value: expr(1)? },
            "subroutine_call" => match (expr(0)?, parts.get(1)) {
                (Expr { kind: ExprKind::Apply(callee, arguments), .. }, None) => {
                    Stmt::Call { callee: *callee, arguments }
                }
                (callee, None) => Stmt::Call { callee, arguments: Vec::new() },
                (callee, Some(&list)) => Stmt::Call { callee, arguments: self.list(list, 0)? },
            },
            "keyword_statement" => match split_word(text.lower()).0 {
                "continue" => Stmt::Plain,
                "cycle" => Stmt::Cycle(parts.first().map(|&name| self.fragment(name))),
                "exit" => Stmt::Exit(parts.first().map(|&name| self.fragment(name))),
                "return" => Stmt::Return,
                _ => Stmt::Goto(self.outermost_exprs(node)?),
            },
            "arithmetic_if_statement" => Stmt::Goto(self.outermost_exprs(node)?),
            "stop_statement" => {
                let is_quiet = |part: &Node| part.prev_sibling().is_some_and(|before| before.kind() == "=");
                let [code, quiet] = [false, true].map(|wanted| {
                    optional(parts.iter().copied().find(|part| is_quiet(part) == wanted), |part| self.expr(part, 0))
                });
                Stmt::Stop { code: code?, quiet: quiet? }
            }
            "print_statement"
            | "write_statement"
            | "read_statement"
            | "open_statement"
            | "close_statement"
            | "inquire_statement"
            | "file_position_statement" => Stmt::Io(self.outermost_exprs(node)?),
            "allocate_statement" | "deallocate_statement" | "nullify_statement" => {
                Stmt::Allocation(self.outermost_exprs(node)?)
            }
            "do_statement" => self.do_statement(node)?,
            "if_statement" => {
                Stmt::If { condition: bracketed("parenthesized_expression")?, action: self.action(&parts)? }
            }
            "where_statement" => {
                Stmt::Where { mask: bracketed("parenthesized_expression")?, action: self.action(&parts)? }
            }
            "forall_statement" => {
                let mask = child(node, "logical_expression").or(child(node, "relational_expression"));
                Stmt::Forall {
                    header: self.concurrent(all_of(node, "triplet_spec"), mask)?,
                    action: self.action(&parts)?,
                }
            }
            "elseif_clause" | "else_clause" | "case_statement" | "elsewhere_clause" => {
                match child(node, "parenthesized_expression").or(child(node, "case_value_range_list")) {
                    Some(tests) => Stmt::Branch(self.list(tests, 0)?),
                    None => Stmt::Branch(Vec::new()),
                }
            }
            "select_case_statement" => Stmt::SelectCase(bracketed("selector")?),
            "select_type_statement" | "select_rank_statement" | "associate_statement" => self.association(node)?,
            "variable_declaration" | "variable_modification" => Stmt::Declaration(self.declaration(node)?),
            "enumerator_statement" => self.attribute("enumerator", parts)?,
            "parameter_statement" => self.attribute("parameter", parts)?,
            "common_statement" => {
                let groups = parts
                    .iter()
                    .flat_map(|&part| if part.kind() == "variable_group" { named(part) } else { vec![part] });
                self.attribute("common", groups.filter(|member| member.kind() != "name").collect())?
            }
            "cray_pointer_declaration" => {
                let pair =
                    |pair: Node| Some((self.fragment(pair.named_child(0)?), self.declarator(pair.named_child(1)?)?));
                Stmt::CrayPointers(parts.into_iter().map(pair).collect::<Option<_>>()?)
            }
            "use_statement" => self.use_statement(node)?,
            "implicit_statement" => self.implicit(parts)?,
            "subroutine_statement" | "function_statement" => Stmt::Header(self.header(node)?),
            _ => return None,
        })
    }

    /// The statement that ends a one-line IF, WHERE or FORALL.
    fn action(&self, parts: &[Node]) -> Option<Option<Box<Action>>> {
        let last = parts.last().copied().filter(|last| !last.kind().starts_with("end_"));
        optional(last, |node| Some(Box::new(Action { syntax: self.statement(node)?, text: self.fragment(node) })))
    }

    fn do_statement(&self, node: Node) -> Option<Stmt> {
        let Some(control) = named(node).pop().filter(|last| last.kind() != "statement_label_reference") else {
            return Some(Stmt::DoWhile(None));
        };
        let first = control.named_child(0)?;
        Some(match control.kind() {
            "loop_control_expression" => Stmt::Do(Box::new(self.counter(control, 0)?)),
            "while_statement" => Stmt::DoWhile(Some(self.expr(first, 0)?)),
            _ => {
                let mut header =
                    self.concurrent(all_of(first, "concurrent_control"), child(first, "concurrent_mask"))?;
                header.index_type = child(first, "intrinsic_type").map(|own| self.fragment(own));
                all_of(control, "concurrent_locality")
                    .into_iter()
                    .try_for_each(|list| self.locality(list, &mut header))?;
                Stmt::DoConcurrent(header)
            }
        })
    }

    /// `None` for `default(none)`, under which new code could not use its own variables.
    fn locality(&self, list: Node, header: &mut Concurrent) -> Option<()> {
        let text = self.fragment(list);
        let (open, colon) = (text.lower().find('(')?, text.lower().find(':'));
        let names = text.part(colon.unwrap_or(open) + 1..text.lower().rfind(')')?).split(b',');
        let names = names.into_iter().map(|text| Expr { kind: ExprKind::Name, text });
        let locality = match text.base_name() {
            "local" => Locality::Local,
            "local_init" => Locality::LocalInit,
            "reduce" => Locality::Reduce(text.part(open + 1..colon?)),
            "shared" => {
                header.shared.extend(names);
                return Some(());
            }
            _ => return None,
        };
        header.locals.extend(names.map(|name| (locality.clone(), name)));
        Some(())
    }

    fn counter(&self, node: Node, depth: usize) -> Option<Counter> {
        let mut parts = self.list(node, depth)?.into_iter();
        Some(Counter { index: parts.next()?, first: parts.next()?, last: parts.next()?, step: parts.next() })
    }

    fn concurrent(&self, counters: Vec<Node>, mask: Option<Node>) -> Option<Concurrent> {
        let counters = counters.into_iter().map(|counter| self.counter(counter, 0)).collect::<Option<_>>()?;
        // The grammar renames a mask's node, which hides its kind.
        Some(Concurrent {
            counters,
            mask: optional(mask, |mask| super::expression(&self.fragment(mask)))?,
            locals: Vec::new(),
            shared: Vec::new(),
            index_type: None,
        })
    }

    fn association(&self, node: Node) -> Option<Stmt> {
        let items = named(child(node, "association_list").or(child(node, "selector"))?);
        let pairs = items.into_iter().map(|item| match item.kind() {
            "identifier" => Some((self.fragment(item), self.expr(item, 0)?)),
            _ => Some((self.fragment(item.named_child(0)?), self.expr(item.named_child(1)?, 0)?)),
        });
        Some(Stmt::Association(pairs.collect::<Option<_>>()?))
    }

    fn declaration(&self, node: Node) -> Option<Declaration> {
        let type_node = node.child_by_field_name("type");
        let mut declaration =
            Declaration { type_spec: optional(type_node, |spec| self.type_spec(spec))?, ..Default::default() };
        let bound_attributes = type_node.map(|spec| all_of(spec, "procedure_attribute")).unwrap_or_default();
        for attribute in all_of(node, "type_qualifier").into_iter().chain(bound_attributes) {
            match child(attribute, "argument_list") {
                Some(list) => declaration.dimensions = Some(self.list(list, 0)?),
                None => declaration.attributes.push(self.fragment(attribute).compact()),
            }
        }
        for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
            declaration.declarators.push(self.declarator(declarator)?);
        }
        Some(declaration)
    }

    fn attribute(&self, attribute: &str, declarators: Vec<Node>) -> Option<Stmt> {
        let declarators = declarators.into_iter().map(|node| self.declarator(node)).collect::<Option<_>>()?;
        Some(Stmt::Declaration(Declaration {
            attributes: vec![attribute.to_owned()],
            declarators,
            ..Default::default()
        }))
    }

    fn declarator(&self, node: Node) -> Option<Declarator> {
        let text = self.fragment(node);
        Some(match node.kind() {
            "identifier" => Declarator { name: text.clone(), text, dimensions: None, length: None, value: None },
            "sized_declarator" => Declarator {
                name: self.fragment(node.named_child(0)?),
                text,
                dimensions: optional(child(node, "size"), |size| self.list(size, 0))?,
                length: child(node, "character_length").map(|length| self.fragment(length)),
                value: None,
            },
            "init_declarator" | "pointer_init_declarator" | "parameter_assignment" => Declarator {
                text,
                value: Some(self.expr(node.named_child(1)?, 0)?),
                ..self.declarator(node.named_child(0)?)?
            },
            _ => return None,
        })
    }

    fn type_spec(&self, node: Node) -> Option<TypeSpec> {
        let text = self.fragment(node);
        let name = node.named_child(0).filter(|name| matches!(name.kind(), "type_name" | "procedure_interface"));
        let category = match split_word(text.lower()).0 {
            "integer" | "byte" => Category::Integer,
            "real" => Category::Real,
            "complex" | "doublecomplex" => Category::Complex,
            "double" | "doubleprecision" if text.lower().ends_with("precision") => Category::Real,
            "double" => Category::Complex,
            "logical" => Category::Logical,
            "character" => Category::Character,
            "type" if name.is_some() => Category::Derived,
            "class" => Category::Polymorphic,
            "procedure" => Category::Procedure,
            _ => return None,
        };
        let parameters = optional(node.child_by_field_name("kind"), |kind| self.list(kind, 0))?.unwrap_or_default();
        Some(TypeSpec { category, text, name: name.map(|name| self.fragment(name)), parameters })
    }

    fn use_statement(&self, node: Node) -> Option<Stmt> {
        let only = child(node, "included_items");
        let names = named(only.unwrap_or(node)).into_iter().filter_map(|item| match item.kind() {
            "identifier" => Some((self.fragment(item), self.fragment(item))),
            "use_alias" => Some((self.fragment(item.named_child(0)?), self.fragment(item.named_child(1)?))),
            _ => None,
        });
        Some(Stmt::Use(Use { module: self.fragment(child(node, "module_name")?), names: names.collect() }))
    }

    fn implicit(&self, parts: Vec<Node>) -> Option<Stmt> {
        let mut rules: Vec<(TypeSpec, String)> = Vec::new();
        for part in parts {
            let text = self.fragment(part);
            match part.kind() {
                "none" if self.text.compact() == "implicitnone(external)" => return Some(Stmt::Plain),
                "none" => {}
                "implicit_range" => {
                    rules.last_mut()?.1.extend(text.lower().chars().next()?..=text.lower().chars().last()?)
                }
                _ => rules.push((self.type_spec(part)?, String::new())),
            }
        }
        Some(Stmt::Implicit(rules))
    }

    fn header(&self, node: Node) -> Option<Header> {
        let fragments = |nodes: Vec<Node>| nodes.into_iter().map(|node| self.fragment(node)).collect();
        let name = node.child_by_field_name("name")?;
        let result = child(node, "function_result").and_then(|result| result.named_child(0)).unwrap_or(name);
        Some(Header {
            dummies: fragments(child(node, "parameters").map(named).unwrap_or_default()),
            result: (node.kind() == "function_statement").then(|| self.fragment(result)),
            type_spec: optional(node.child_by_field_name("type"), |spec| self.type_spec(spec))?,
            prefixes: fragments(all_of(node, "procedure_qualifier")),
            label: child(node, "language_binding")
                .and_then(|binding| Some(self.fragment(binding).lower().split(['"', '\'']).nth(1)?.to_owned())),
        })
    }

    /// The expressions in a statement that has lists and specifiers of its own.
    fn outermost_exprs(&self, node: Node) -> Option<Vec<Expr>> {
        let mut found = Vec::new();
        for part in named(node) {
            match part.kind() {
                "statement_label_reference" | "intrinsic_type" => {}
                "unit_identifier" | "format_identifier" | "input_item_list" | "output_item_list" => {
                    found.extend(self.outermost_exprs(part)?);
                }
                _ => found.push(self.expr(part, 0)?),
            }
        }
        Some(found)
    }

    fn list(&self, node: Node, depth: usize) -> Option<Vec<Expr>> {
        node.named_children(&mut node.walk()).map(|item| self.expr(item, depth + 1)).collect()
    }

    /// The operands and operators of nested arithmetic, which the grammar groups wrongly around signs and `**`.
    fn flatten(&self, node: Node, depth: usize, tokens: &mut Vec<Token>) -> Option<()> {
        let Some((left, operator, right)) = arithmetic_parts(node).filter(|_| depth <= MAX_DEPTH) else {
            tokens.push(Token::Operand(self.expr(node, depth)?));
            return Some(());
        };
        left.map_or(Some(()), |left| self.flatten(left, depth + 1, tokens))?;
        tokens.push(Token::Operator(self.fragment(operator)));
        self.flatten(right, depth + 1, tokens)
    }

    pub fn expr(&self, node: Node, depth: usize) -> Option<Expr> {
        if depth > MAX_DEPTH {
            return None;
        }
        let text = self.fragment(node);
        let boxed = |node: Node| self.expr(node, depth + 1).map(Box::new);
        let children = || node.children(&mut node.walk()).collect::<Vec<_>>();
        let kind = match node.kind() {
            "identifier" => ExprKind::Name,
            "number_literal" => {
                let digits = text.lower().split('_').next()?;
                let is_real = digits.contains(['.', 'e', 'd', 'q']) && !digits.contains(['\'', '"']);
                ExprKind::Literal(if is_real { Category::Real } else { Category::Integer })
            }
            "complex_literal" => ExprKind::Literal(Category::Complex),
            "string_literal" => ExprKind::Literal(Category::Character),
            "boolean_literal" => ExprKind::Literal(Category::Logical),
            "null_literal" => ExprKind::Null,
            "assumed_size" | "assumed_rank" => ExprKind::Assumed,
            "assumed_shape" => ExprKind::Range([None, None, None]),
            "parenthesized_expression" => ExprKind::Paren(boxed(node.child(1)?)?),
            "derived_type_member_expression" => ExprKind::Member(boxed(node.child(0)?)?, self.fragment(node.child(2)?)),
            "keyword_argument" => ExprKind::Keyword(self.fragment(node.child(0)?), boxed(node.child(2)?)?),
            "call_expression" | "sized_allocation" => match children()[..] {
                [callee, list] => ExprKind::Apply(boxed(callee)?, self.list(list, depth)?),
                _ => return None,
            },
            "math_expression" | "unary_expression" if arithmetic_parts(node).is_some() => {
                let mut tokens = Vec::new();
                self.flatten(node, depth, &mut tokens)?;
                return precedence::arithmetic(tokens);
            }
            "math_expression"
            | "relational_expression"
            | "logical_expression"
            | "concatenation_expression"
            | "unary_expression" => match children()[..] {
                [operator, operand] => ExprKind::Unary(self.fragment(operator), boxed(operand)?),
                [left, operator, right] => ExprKind::Binary(boxed(left)?, self.fragment(operator), boxed(right)?),
                _ => return None,
            },
            "extent_specifier" => {
                let (mut parts, mut at) = ([None, None, None], 0);
                for part in children() {
                    if part.is_named() {
                        *parts.get_mut(at)? = Some(boxed(part)?);
                    } else {
                        at += 1;
                    }
                }
                ExprKind::Range(parts)
            }
            "array_literal" => {
                let mut items = named(node);
                let spec = items.first().is_some_and(|first| first.kind().ends_with("_type")).then(|| items.remove(0));
                let items = items.into_iter().map(|item| self.expr(item, depth + 1)).collect::<Option<_>>()?;
                ExprKind::Array(optional(spec, |spec| self.type_spec(spec))?.map(Box::new), items)
            }
            "implied_do_loop_expression" => {
                let mut items = named(node);
                let counter = self.counter(items.pop()?, depth + 1)?;
                let items = items.into_iter().map(|item| self.expr(item, depth + 1)).collect::<Option<_>>()?;
                ExprKind::ImpliedDo(items, Box::new(counter))
            }
            _ => return None,
        };
        Some(Expr { kind, text })
    }
}
