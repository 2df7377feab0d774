//! The places that the rules look at.

use std::ops::Range;

use crate::DoConcurrent;
use crate::analysis::{Cause, OwnCopy};
use crate::omp::{ClauseKind, Leaf};
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::{Construct, Fragment, Head};

/// A kernel, a device procedure, or a host directive that moves or declares data.
pub struct Site<'a> {
    /// The directive, the DO CONCURRENT statement or the procedure's header.
    pub anchor: Node<'a>,
    /// From the anchor on; for a procedure, without the procedures that it contains.
    pub ids: Range<usize>,
}

impl<'a> Site<'a> {
    /// In order.
    pub fn all(root: Node<'a>, do_concurrent: DoConcurrent) -> Vec<Self> {
        let procedures = root.device_procedures().map(|anchor| {
            let end = anchor.children().find(|child| child.head() == Head::Contains).unwrap_or(anchor.last());
            Self { anchor, ids: anchor.id..end.id + 1 }
        });
        let directives = root.regions_in(0..root.last().id + 1).filter_map(|region| {
            let ids = match region.directive.leaves[0] {
                Leaf::Target => region.ids(),
                Leaf::Transfer | Leaf::TargetData | Leaf::DeclareTarget | Leaf::Requires => region.at..region.at + 1,
                _ => return None,
            };
            (!region.node.unit().is_device_procedure()).then_some(Self { anchor: region.node, ids })
        });
        let loops = (do_concurrent == DoConcurrent::Device).then(|| root.inside()).into_iter().flatten();
        let loops = loops
            .filter(|node| node.is_concurrent_kernel())
            .map(|anchor| Self { anchor, ids: anchor.id..anchor.last().id + 1 });
        let mut sites: Vec<_> = procedures
            .chain(directives)
            .chain(loops)
            .filter(|site| !site.anchor.read_only || site.anchor.hidden)
            .collect();
        sites.sort_by_key(|site| site.anchor.id);
        sites
    }

    /// The `target` region, if the site is one.
    pub fn kernel(&self) -> Option<Region<'a>> {
        self.anchor.region().filter(|region| region.has(Leaf::Target))
    }

    /// Its statements of Fortran, without directives and preprocessor lines.
    pub fn statements(&self) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        self.anchor.span_of(self.anchor.id + 1..self.ids.end).filter(|node| node.class == Class::Code)
    }

    /// Whether a variable at one of its statements is a local or a `private` one, which starts without a value.
    pub fn is_private(&self, node: Node, name: &Fragment) -> bool {
        let is_fresh = |copy: &OwnCopy| matches!(copy.cause, Cause::Declaration | Cause::Clause(ClauseKind::Private));
        node.copies(name).iter().any(|copy| is_fresh(copy) && copy.made_at.id >= self.anchor.id)
    }

    pub fn regions(&self) -> impl Iterator<Item = Region<'a>> + Clone + use<'a> {
        let anchor = self.anchor;
        anchor
            .regions_in(self.ids.clone())
            .filter(move |region| !anchor.source().arms.excludes(anchor.arm, region.node.arm))
    }
}

impl Node<'_> {
    /// Whether it opens a DO CONCURRENT that flang would launch from the host, if it offloads those.
    pub fn is_concurrent_kernel(self) -> bool {
        let is_concurrent = |node: Self| {
            node.opens(Construct::Do)
                && node.mentions("concurrent")
                && (node.is_do_concurrent() || node.syntax().is_opaque())
        };
        is_concurrent(self)
            && !self.ancestors().any(is_concurrent)
            && !self.is_in_kernel()
            && !self.unit().is_device_procedure()
            && !self.enclosing_regions().any(|region| region.do_loop == Some(self.id))
    }
}
