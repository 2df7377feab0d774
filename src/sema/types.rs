//! The types of expressions, with kinds that can be written out at the statement that holds them.

use super::callee::Callee;
use super::entity::Entity;
use super::node::Node;
use super::redeclare::{Spelling, means_the_same};
use super::shape::ReducingCall;
use super::symbol::Role;
use crate::message::{Proof, Reason, reason, require};
use crate::source::Macro;
use crate::syntax::Category::{self, Character, Complex, Derived, Integer, Logical, Polymorphic, Real};
use crate::syntax::{Construct, Expr, ExprKind, Fragment, TypeSpec, argument, expression};

#[derive(Clone)]
pub struct Type<'a> {
    pub category: Category,
    /// A constant expression; `None` for the default kind, and an error if no names for it are in reach.
    kind: Proof<Option<String>>,
    /// Not known for a default kind, which compiler flags can change.
    pub kind_value: Option<i64>,
    /// Of a string: a constant expression, if one is known.
    pub length: Option<String>,
    /// Of a derived type.
    pub definition: Option<Node<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OperatorClass {
    Arithmetic,
    Comparison,
    Logic,
    Concatenation,
}

/// `None` for a defined operator.
pub(super) fn operator_class(operator: &str) -> Option<OperatorClass> {
    Some(match operator {
        "+" | "-" | "*" | "/" | "**" => OperatorClass::Arithmetic,
        "==" | "/=" | "<" | "<=" | ">" | ">=" | ".eq." | ".ne." | ".lt." | ".le." | ".gt." | ".ge." => {
            OperatorClass::Comparison
        }
        ".and." | ".or." | ".not." | ".eqv." | ".neqv." => OperatorClass::Logic,
        "//" => OperatorClass::Concatenation,
        _ => return None,
    })
}

const DOUBLE: &str = "kind(0d0)";

impl<'a> Type<'a> {
    /// With the default kind.
    pub fn new(category: Category) -> Self {
        Self { category, kind: Ok(None), kind_value: None, length: None, definition: None }
    }

    pub fn with_kind(category: Category, kind: i64) -> Self {
        Self { kind: Ok(Some(kind.to_string())), kind_value: Some(kind), ..Self::new(category) }
    }

    pub fn double() -> Self {
        Self { kind: Ok(Some(DOUBLE.into())), ..Self::new(Real) }
    }

    pub fn is_numeric(&self) -> bool {
        self.category.is_numeric()
    }

    fn kind_text(&self) -> Proof<String> {
        let default = if self.category == Integer { "kind(0)" } else { "kind(0.0)" };
        Ok(self.kind.clone()?.unwrap_or_else(|| default.into()))
    }

    /// The type of a sum or a product of two numbers.
    pub fn join(self, other: Self) -> Self {
        let category = [Complex, Real].into_iter().find(|&wide| [self.category, other.category].contains(&wide));
        let category = category.unwrap_or(self.category);
        // A default kind is 4 or 8, and double precision at least 8.
        let covers = |wide: &Self, narrow: &Self| {
            let least = wide.kind_value.or((wide.kind == Ok(Some(DOUBLE.into()))).then_some(8));
            let is_number =
                |own: &Self| own.kind.iter().flatten().all(|text| text == DOUBLE || text.parse::<u8>().is_ok());
            let most = narrow.kind_value.or((narrow.kind == Ok(None)).then_some(8));
            (narrow.category == Integer && wide.category != Integer)
                || (narrow.category == Integer) == (wide.category == Integer)
                    && (wide.kind == narrow.kind
                        || is_number(wide) && is_number(narrow) && least.zip(most).is_some_and(|(a, b)| a >= b))
        };
        match (covers(&self, &other), covers(&other, &self)) {
            (true, _) => Self { category, ..self },
            (_, true) => Self { category, ..other },
            _ => Self {
                kind: self.kind_text().and_then(|one| Ok(Some(format!("max({one}, {})", other.kind_text()?)))),
                kind_value: self.kind_value.zip(other.kind_value).map(|(a, b)| a.max(b)),
                ..Self::new(category)
            },
        }
    }

    /// Its kind as any unit can write it; `None` for the default one. `at` is the statement that gave the type.
    pub fn kind_without_names(&self, at: Node) -> Proof<Option<String>> {
        let Some(text) = self.kind.clone()? else { return Ok(None) };
        let spelled = self
            .kind_value
            .map(|kind| kind.to_string())
            .or_else(|| at.literal_kind(&expression(&Fragment::new(&text))?));
        spelled.map(Some).ok_or_else(|| reason!("the kind `{text}` is not known"))
    }

    /// The start of a declaration in a BLOCK at the statement.
    pub fn declaration(&self, at: Node<'a>) -> Proof<String> {
        let keyword = match (self.category, self.definition.and_then(Node::unit_name)) {
            (Integer, _) => "integer",
            (Real, _) => "real",
            (Complex, _) => "complex",
            (Logical, _) => "logical",
            (Derived, Some(name)) => {
                require!(at.type_named(name.lower()).ok() == self.definition, "the type `{name}` is not visible here");
                return Ok(format!("type({name})"));
            }
            (Character, _) if let Some(length) = &self.length => return Ok(format!("character({length})")),
            _ => {
                return Err(reason!(
                    "it needs a temporary that is polymorphic, or a string whose length is not a constant"
                ));
            }
        };
        Ok(self.kind.clone()?.map_or(keyword.to_owned(), |kind| format!("{keyword}({kind})")))
    }
}

impl<'a> Node<'a> {
    /// Kinds are written with names, so that they follow later changes to the constants.
    pub fn type_of(self, expr: &Expr) -> Proof<Type<'a>> {
        self.spelled_type_of(expr, Spelling::NamesOnly)
    }

    pub fn spelled_type_of(self, expr: &Expr, spelling: Spelling) -> Proof<Type<'a>> {
        Typer { at: self, spelling }.expr(expr)
    }
}

#[derive(Clone, Copy)]
struct Typer<'a> {
    at: Node<'a>,
    spelling: Spelling,
}

impl<'a> Typer<'a> {
    fn expr(self, expr: &Expr) -> Proof<Type<'a>> {
        let unknown = || reason!("the type of `{expr}` is not known");
        match &expr.kind {
            ExprKind::Literal(category) => self.literal(expr, *category).ok_or_else(unknown),
            ExprKind::Name if matches!(self.at.macro_named(&expr.text), Some(Macro::Constant(Some(_)))) => {
                Ok(Type::new(Integer))
            }
            ExprKind::Paren(inner) | ExprKind::Keyword(_, inner) => self.expr(inner),
            ExprKind::Array(Some(spec), _) => self.spec(self.at, spec, None, None),
            ExprKind::Array(None, items) | ExprKind::ImpliedDo(items, _) => {
                self.expr(items.first().ok_or_else(unknown)?)
            }
            ExprKind::Unary(operator, _) | ExprKind::Binary(_, operator, _) => {
                let operands = expr.children().into_iter().map(|operand| self.expr(operand));
                let operands: Vec<_> = operands.collect::<Proof<_>>()?;
                let all = |category| operands.iter().all(|operand| operand.category == category);
                let are_numbers = operands.iter().all(Type::is_numeric);
                match operator_class(operator.lower()) {
                    Some(OperatorClass::Arithmetic) if are_numbers => {
                        operands.into_iter().reduce(Type::join).ok_or_else(unknown)
                    }
                    Some(OperatorClass::Comparison) if are_numbers || all(Character) => Ok(Type::new(Logical)),
                    Some(OperatorClass::Logic) if all(Logical) => {
                        operands.into_iter().reduce(Type::join).ok_or_else(unknown)
                    }
                    Some(OperatorClass::Concatenation) if all(Character) => Ok(Type::new(Character)),
                    _ if let Some(specifics) = self.at.elemental_operation(expr) => self.result(&specifics, unknown),
                    _ => Err(reason!("`{operator}` is a defined operator")),
                }
            }
            ExprKind::Apply(name, arguments) if let Some(callee) = self.at.callee(name, arguments) => match callee {
                Callee::Intrinsic(_) => self.intrinsic(name.text.lower(), arguments)?.ok_or_else(unknown),
                Callee::Procedures(candidates) => self.result(&candidates, unknown),
                Callee::Constructor => {
                    Ok(Type { definition: Some(self.at.type_named(name.text.lower())?), ..Type::new(Derived) })
                }
                Callee::Library(name) if name.starts_with("omp_get_num") || name.ends_with("_num") => {
                    Ok(Type::new(Integer))
                }
                Callee::Library(name) if name.starts_with("ieee_is_") => Ok(Type::new(Logical)),
                Callee::Library(_) => Err(unknown()),
                Callee::Unknown => self.entity(&self.at.implicit_function(name)?, None),
            },
            ExprKind::Name | ExprKind::Member(..) | ExprKind::Apply(..) => {
                let designator = self.at.designator(expr)?;
                self.entity(&designator.last().entity, Some(designator.last().name))
            }
            _ => Err(unknown()),
        }
    }

    /// The type that the results of all the functions have.
    fn result(self, candidates: &[Node<'a>], unknown: impl Fn() -> Reason) -> Proof<Type<'a>> {
        let results = candidates.iter().map(|function| self.entity(&function.result()?, None));
        let results: Vec<_> = results.collect::<Proof<_>>()?;
        let mut common = results[0].clone();
        let is_alike = |other: &Type| (other.category, other.definition) == (common.category, common.definition);
        require!(results.iter().all(is_alike), "{}", unknown());
        if results.iter().any(|other| other.kind != common.kind) {
            (common.kind, common.kind_value) = (Err(unknown()), None);
        }
        Ok(common)
    }

    fn literal(self, expr: &Expr, category: Category) -> Option<Type<'a>> {
        let parse = crate::syntax::expression;
        let text = expr.text.lower();
        Some(match (category, text.find('_')) {
            (Character, _) => Type::new(Character),
            (Complex, _) => {
                let parts = expr.text.part(1..text.len() - 1).split(b',');
                let parts = parts.iter().map(|part| self.expr(&parse(part)?).ok()).collect::<Option<Vec<_>>>()?;
                let real = parts.into_iter().filter(|part| part.category == Real).reduce(Type::join);
                Type { category, ..real.unwrap_or(Type::new(Real)) }
            }
            (_, Some(at)) => self.with_kind(category, parse(&expr.text.after(at + 1)).as_ref()),
            (Real, _) if text.contains('d') => Type::double(),
            (Real, _) if text.contains('q') => Type::with_kind(Real, 16),
            _ => Type::new(category),
        })
    }

    /// With a kind that the statement itself gives.
    fn with_kind(self, category: Category, kind: Option<&Expr>) -> Type<'a> {
        match (kind, kind.and_then(|kind| self.at.integer(kind))) {
            (_, Some(value)) if self.spelling == Spelling::NamesOrValues => Type::with_kind(category, value),
            (_, kind_value) => Type { kind: Ok(kind.map(Expr::to_string)), kind_value, ..Type::new(category) },
        }
    }

    /// `named` designates the entity in the statement.
    fn entity(self, entity: &Entity<'a>, named: Option<&Expr>) -> Proof<Type<'a>> {
        let asked = || named.map(|name| format!("kind({name})"));
        let mut found = match &entity.symbol.role {
            Role::Alias(selector) => {
                require!(entity.scope.opens(Construct::Associate), "`{}` has the type that is selected", entity.name);
                Self { at: entity.scope, ..self }.expr(selector)?
            }
            _ => {
                let (scope, spec) = entity.type_spec()?;
                self.spec(scope, &spec, entity.kind(), asked())?
            }
        };
        if entity.symbol.varies || entity.symbol.length.is_some() || entity.is_associate_name() {
            found.kind = asked().map(Some).ok_or_else(|| reason!("the kind of `{}` is not known", entity.name));
        }
        Ok(found)
    }

    fn spec(self, scope: Node<'a>, spec: &TypeSpec, value: Option<i64>, asked: Option<String>) -> Proof<Type<'a>> {
        let category = spec.category;
        if let (Derived | Polymorphic, Some(name)) = (category, &spec.name) {
            require!(spec.parameters.is_empty(), "the type `{name}` has parameters");
            return Ok(Type { definition: Some(scope.type_named(name.lower())?), ..Type::new(category) });
        }
        let text = spec.text.compact();
        let is_byte_count = text.starts_with("complex*") || text == "byte";
        let kind = match (argument(&spec.parameters, 0, "kind"), value) {
            _ if text.starts_with("double") => return Ok(Type { category, ..Type::double() }),
            _ if text == "byte" => return Ok(Type::with_kind(Integer, 1)),
            (_, Some(value)) if self.spelling == Spelling::NamesOrValues || is_byte_count => {
                Ok(Some(value.to_string()))
            }
            (None, _) => Ok(None),
            (Some(kind), _) if !is_byte_count && means_the_same(&kind.text, scope, self.at, true) => {
                Ok(Some(kind.to_string()))
            }
            _ => asked.map(Some).ok_or_else(|| reason!("the kind in `{}` is hidden here", spec.text)),
        };
        Ok(Type { kind, kind_value: value, ..Type::new(category) })
    }

    /// `None` for an intrinsic whose result is not modelled.
    fn intrinsic(self, name: &str, arguments: &[Expr]) -> Proof<Option<Type<'a>>> {
        let kind_at = |category, position| self.with_kind(category, argument(arguments, position, "kind"));
        if let Some(reduction) = ReducingCall::new(self.at, name, arguments) {
            let counts = reduction.is_location() || name == "count";
            return Ok(Some(if counts {
                self.with_kind(Integer, reduction.kind)
            } else {
                self.expr(reduction.array)?
            }));
        }
        let is_main = |given: &&Expr| match &given.kind {
            ExprKind::Keyword(keyword, _) => {
                ["a", "x", "i", "z", "array", "source", "tsource", "matrix", "vector"].contains(&keyword.lower())
            }
            _ => true,
        };
        let first = || arguments.iter().find(is_main).map(|main| self.expr(main)).transpose();
        let as_real = |own: Type<'a>| if own.category == Complex { Type { category: Real, ..own } } else { own };
        let is_among = |names: &str| names.split(' ').any(|own| own == name);
        Ok(match name {
            "real" | "aint" | "anint" if argument(arguments, 1, "kind").is_some() => Some(kind_at(Real, 1)),
            "real" => first()?.map(|own| if own.category == Complex { as_real(own) } else { Type::new(Real) }),
            "cmplx" => Some(kind_at(Complex, 2)),
            "dcmplx" => Some(Type { category: Complex, ..Type::double() }),
            "logical" => Some(kind_at(Logical, 1)),
            "size" | "lbound" | "ubound" => Some(kind_at(Integer, 2)),
            "index" | "scan" | "verify" => Some(kind_at(Integer, 3)),
            "loc" | "sizeof" => Some(Type::with_kind(Integer, 8)),
            "abs" | "cabs" | "aimag" | "dimag" => first()?.map(as_real),
            "transfer" => argument(arguments, 1, "mold").map(|mold| self.expr(mold)).transpose()?,
            "null" => None,
            "bessel_jn" | "bessel_yn" => {
                argument(arguments, arguments.len().max(1) - 1, "x").map(|x| self.expr(x)).transpose()?
            }
            _ if is_among("int nint floor ceiling ichar iachar len len_trim shape maskl maskr storage_size") => {
                Some(kind_at(Integer, 1))
            }
            _ if is_among(INTEGERS) || name.starts_with("selected_") => Some(Type::new(Integer)),
            _ if is_among(LOGICALS) => Some(Type::new(Logical)),
            _ if is_among("float sngl amax0 amin0") => Some(Type::new(Real)),
            _ if is_among("dble dfloat dprod") => Some(Type::double()),
            _ if is_among("char achar") => Some(Type::new(Character)),
            _ if is_among("max min mod modulo dim hypot atan2 dot_product matmul") => {
                let all: Vec<_> = arguments.iter().map(|each| self.expr(each)).collect::<Proof<_>>()?;
                all.into_iter().reduce(Type::join)
            }
            _ => first()?,
        })
    }
}

const INTEGERS: &str = "digits exponent idint idnint ifix kind leadz max1 maxexponent min1 minexponent popcnt poppar precision radix range rank trailz";
const LOGICALS: &str = "allocated associated bge bgt ble blt btest is_contiguous isnan lge lgt lle llt present";
