//! An OpenMP construct in its file.

use std::ops::{Deref, Range};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Access, Attributes, Callee, Entity, Lookup, Mode, Node, Proof, require};
use crate::omp::{self, Leaf};
use crate::source::Class;
use crate::source::words::word_spans;
use crate::syntax::{Construct, Fragment, Stmt};

const PRIVATISING: [&str; 5] = ["private", "firstprivate", "lastprivate", "linear", "reduction"];

#[derive(Clone, Copy)]
pub struct Region<'a> {
    /// The directive.
    pub node: Node<'a>,
    bound: &'a omp::Region,
}

impl Deref for Region<'_> {
    type Target = omp::Region;

    fn deref(&self) -> &omp::Region {
        self.bound
    }
}

impl<'a> Node<'a> {
    /// The regions whose directives are in a range of statements.
    pub fn regions_in(self, ids: Range<usize>) -> impl DoubleEndedIterator<Item = Region<'a>> + Clone {
        let regions = &self.file.regions;
        let [start, end] =
            [ids.start, ids.end.max(ids.start)].map(|id| regions.partition_point(|region| region.at < id));
        regions[start..end].iter().map(move |bound| Region { node: self.at(bound.at), bound })
    }

    /// The region that this directive begins.
    pub fn region(self) -> Option<Region<'a>> {
        if self.class == Class::Omp { self.regions_in(self.id..self.id + 1).next() } else { None }
    }

    /// Whether a `target` region holds this statement.
    pub fn is_in_kernel(self) -> bool {
        self.enclosing_regions().any(|region| region.has(Leaf::Target))
    }

    /// The regions that hold this statement, from the innermost outwards.
    pub fn enclosing_regions(self) -> impl Iterator<Item = Region<'a>> {
        let nearest = self.regions_in(0..self.id).next_back();
        let earlier_twins = self
            .regions_in(0..self.id)
            .rev()
            .take_while(move |region| nearest.is_some_and(|nearest| region.last >= nearest.at));
        let outer =
            std::iter::successors(earlier_twins.clone().last().and_then(Region::parent), |region| region.parent());
        earlier_twins.chain(outer).filter(move |region| region.last >= self.id)
    }
}

impl<'a> Region<'a> {
    pub fn directive(self) -> &'a omp::Directive {
        &self.bound.directive
    }

    pub fn has(self, leaf: Leaf) -> bool {
        self.directive.has(leaf)
    }

    pub fn parent(self) -> Option<Self> {
        self.node.at(self.bound.parent?).region()
    }

    /// This region and those around it, from the innermost outwards.
    pub fn and_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |region| region.parent())
    }

    /// The `target` region that this one is, or is in.
    pub fn target(self) -> Option<Self> {
        self.and_ancestors().find(|region| region.has(Leaf::Target))
    }

    /// The directive of its kernel, or else the header of its unit.
    pub fn kernel_or_unit(self) -> Node<'a> {
        self.target().map_or(self.node.unit(), |target| target.node)
    }

    /// Whether it is in a kernel or in a device procedure.
    pub fn is_on_device(self) -> bool {
        self.target().is_some() || self.node.unit().is_device_procedure()
    }

    /// From the directive to the last statement.
    pub fn ids(self) -> Range<usize> {
        self.at..self.last + 1
    }

    /// The statements between the directive and its end.
    pub fn contents(self) -> Range<usize> {
        self.at + 1..self.end.as_ref().map_or(self.last + 1, |end| end.0)
    }

    pub fn end_node(self) -> Option<Node<'a>> {
        self.bound.end.as_ref().map(|end| self.node.at(end.0))
    }

    /// Its directive, and its `end` directive if it has one.
    pub fn directive_and_end(self) -> impl Iterator<Item = Node<'a>> {
        [self.node].into_iter().chain(self.end_node())
    }

    /// An `end` directive that is not compiled exactly when this directive is, and so may serve another too.
    /// Fails unless it can simply be deleted.
    pub fn shared_end(self) -> Proof<Option<Node<'a>>> {
        let shared = self.end_node().filter(|&end| !end.is_compiled_with(self.node));
        let is_optional = self.do_loop.is_some() && self.end.as_ref().is_some_and(|end| end.1.clauses.is_empty());
        require!(shared.is_none() || is_optional, "the `end` directive is under another condition");
        Ok(shared)
    }

    /// The regions inside this one, at any depth.
    pub fn nested(self) -> impl Iterator<Item = Self> + Clone {
        let arms = &self.node.source().arms;
        self.node.regions_in(self.contents()).filter(move |region| !arms.excludes(self.node.arm, region.node.arm))
    }

    /// The region whose whole content this one is.
    pub fn wrapper(self) -> Option<Self> {
        let parent = self.parent().filter(|parent| parent.do_loop.is_none() && parent.node.arm == self.node.arm)?;
        let outside = (parent.contents().start..self.at).chain(self.last + 1..parent.contents().end);
        outside
            .map(|id| self.node.at(id))
            .all(|node| !node.hidden && !matches!(node.class, Class::Code | Class::Omp))
            .then_some(parent)
    }

    /// This region and those of which it is the whole content, from the innermost outwards.
    pub fn and_wrappers(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |region| region.wrapper())
    }

    /// Whether a statement in it may write the variable, or a nested clause may.
    pub fn may_write(self, name: &str) -> bool {
        self.node.span_of(self.contents()).filter(|node| node.mentions(name)).any(|node| match node.region() {
            Some(inner) => {
                ["reduction", "lastprivate", "linear"].iter().any(|clause| inner.directive.lists(clause, name))
            }
            None if matches!(node.syntax(), Stmt::Opaque) => true,
            None => node.effects().accesses.iter().any(|access| access.mode.writes() && access.name.lower() == name),
        })
    }

    /// Whether a clause of this region or of one around it gives a variable a copy for each thread.
    pub fn privatises(self, name: &str) -> bool {
        let mut up_to_parallel = self.and_ancestors().take_while_inclusive(|region| !region.has(Leaf::Parallel));
        up_to_parallel.any(|region| {
            PRIVATISING.iter().any(|clause| region.directive.lists(clause, name))
                || (region.directive.privatises_by_default() && !region.directive.lists("shared", name))
        })
    }

    /// The words in its statements that mean there what they mean outside it, each once.
    pub fn outer_names(self) -> Vec<Fragment> {
        let (mut seen, mut asked) = (FxHashSet::default(), FxHashSet::default());
        let mut found = Vec::new();
        for node in self.node.span_of(self.contents()).filter(|node| node.class == Class::Code) {
            let text = node.text();
            let is_component = |span: &Range<usize>| text.lower()[..span.start].trim_ascii_end().ends_with('%');
            for span in word_spans(text.lower()).filter(|span| !is_component(span)) {
                let name = &text.lower()[span.clone()];
                let is_outer = || node.scope() == self.node.scope() || node.lookup(name) == self.node.lookup(name);
                if !seen.contains(name) && asked.insert((node.scope().id, name)) && is_outer() {
                    seen.insert(name);
                    found.push(text.part(span));
                }
            }
        }
        found.retain(|name| name.lower().starts_with(|first: char| first.is_ascii_alphabetic()));
        found
    }

    /// The variables from outside it whose values its statements use, each once.
    pub fn outer_variables(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let used = self.node.span_of(self.contents()).flat_map(|node| {
            let effects = node.effects();
            let is_callee = |access: &Access| {
                effects
                    .calls
                    .iter()
                    .any(|call| matches!(call.callee, Callee::Unknown) && std::ptr::eq(call.name, access.designator))
            };
            let accesses = effects.accesses.iter().filter(|access| access.mode != Mode::Inquire && !is_callee(access));
            let variables = accesses.filter_map(|access| Some((access.name, node.variable(access.name).ok()?)));
            variables.collect::<Vec<_>>()
        });
        let is_outer = |(name, variable): &(&Fragment, Entity)| {
            !variable.has(Attributes::PARAMETER) && self.node.variable(name).is_ok_and(|outer| outer == *variable)
        };
        used.filter(is_outer).unique_by(|(name, _)| name.lower()).collect()
    }

    /// Those of them that are left to the `default` clause: no clause lists them, and OpenMP has no rule for them.
    pub fn variables_without_sharing(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let indices = self.loop_indices();
        let mut variables = self.outer_variables();
        variables.retain(|(name, variable)| {
            !PRIVATISING.iter().chain(&["shared"]).any(|clause| self.directive.lists(clause, name.lower()))
                && indices.iter().all(|index| index.lower() != name.lower())
                && !(variable.is_associate_name() || variable.is_assumed_size() || variable.is_threadprivate())
                && !(variable.has(Attributes::COMMON) && self.node.text().lower().contains('/'))
        });
        variables
    }

    /// Checks that no module or include that was not found may declare a name that it uses.
    pub fn require_known_names(self) -> Proof<()> {
        for node in self.node.span_of(self.contents()) {
            for access in node.effects().accesses.iter().filter(|access| access.mode != Mode::Inquire) {
                if let Lookup::Unknown(_, why) = node.lookup(access.name.lower()) {
                    return Err(why);
                }
            }
        }
        Ok(())
    }

    /// The DO indices in it, which are private without a clause. One that a BLOCK in it declares is not listed.
    pub fn loop_indices(self) -> Vec<Fragment> {
        let loops = self.node.span_of(self.contents()).filter(|node| node.opens(Construct::Do));
        let indices = loops.filter_map(|node| {
            let Stmt::Do(counter) = node.syntax() else { return None };
            let index = &counter.index.text;
            (self.node.lookup(index.lower()) == node.lookup(index.lower())).then(|| index.clone())
        });
        indices.unique_by(Fragment::compact).collect()
    }

    /// The assignments in it to whole scalars that are declared outside it, and that no clause privatises.
    pub fn shared_scalar_writes(self) -> Vec<(Node<'a>, &'a Fragment)> {
        let contents = || self.node.span_of(self.contents());
        let listed = PRIVATISING.iter().flat_map(|clause| self.directive.items(clause)).chain(self.loop_indices());
        let listed: FxHashSet<_> = listed.map(|item| item.lower().to_owned()).collect();
        let writes = contents().filter_map(|node| match node.syntax().action() {
            Stmt::Assignment { target, .. } => {
                Some((node, &target.text)).filter(|_| target.name().is_some_and(|name| !listed.contains(name)))
            }
            _ => None,
        });
        let is_shared = |&(node, name): &(Node, &Fragment)| {
            let threads_start =
                self.and_ancestors().find(|region| region.has(Leaf::Parallel)).map_or(self.at, |region| region.at);
            let is_outer_scalar = node.variable(name).is_ok_and(|variable| {
                variable.rank() == Ok(0)
                    && (!std::ptr::eq(variable.scope.file, node.file)
                        || !(threads_start..=self.last).contains(&variable.scope.id))
            });
            is_outer_scalar && !node.enclosing_regions().next().is_some_and(|inner| inner.privatises(name.lower()))
        };
        writes.filter(is_shared).collect()
    }

    /// Whether a clause stands on the directive or on its end, as `nowait` may.
    pub fn has_clause(self, name: &str) -> bool {
        self.directive.clause(name).is_some() || self.end.as_ref().is_some_and(|end| end.1.clause(name).is_some())
    }

    /// Checks that the directive is understood, and that its loop or its end was found.
    pub fn require_bound(self) -> Proof<()> {
        self.node.require_sound_unit()?;
        require!(!self.node.hidden, "a macro, a template or a conditional hides part of the directive");
        if let Some(unread) = &self.directive.unread {
            return Err(super::reason!("the directive does not parse at `{unread}`"));
        }
        let needed = if self.directive.innermost().takes_loop() { "DO loop" } else { "`end` directive" };
        require!(self.is_bound, "the directive's {needed} was not found");
        self.node.require_nested(self.ids())
    }
}
