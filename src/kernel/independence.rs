//! Whether a plain DO loop in a construct can run its iterations in any order, on different threads.

use itertools::Itertools;

use super::loops::Loop;
use super::reduction::observed_reductions;
use crate::analysis::{Bound, Mode, Place, first_unwritten_reads};
use crate::message::{Proof, reason, require};
use crate::omp::ClauseKind;
use crate::sema::{Region, Spelling};
use crate::source::Class;
use crate::syntax::{Construct, Fragment, Stmt};

impl<'a> Loop<'a> {
    /// `region` is the loop construct around it. Its private variables would then be each iteration's own.
    pub fn require_independent(self, region: Region<'a>) -> Proof<()> {
        let (header, index) = (self.header, self.index());
        let mut own: Vec<Fragment> = Vec::new();
        let mut shared = Vec::new();
        for node in header.span_of(self.body()) {
            require!(node.class != Class::Omp, "line {} is a directive", node.line());
            require!(
                !node.syntax().jumps() && !node.opens(Construct::Associate),
                "line {} jumps, or renames a variable",
                node.line()
            );
            require!(
                node.effects().calls_only_intrinsics()
                    && !matches!(
                        node.syntax().action(),
                        Stmt::Io(_) | Stmt::Allocation(_) | Stmt::PointerAssignment { .. }
                    ),
                "line {} calls a procedure",
                node.line()
            );
            for access in node.effects().accesses.iter().filter(|access| access.mode != Mode::Inquire) {
                let name = access.name;
                if region.directive.lists(ClauseKind::Reduction, name.lower()) || name.lower() == index {
                    continue;
                }
                match node.copies(name).first().filter(|&&copy| region.is_private(copy)) {
                    Some(copy) if copy.made_at.id > header.id => {}
                    Some(_) => own.extend(access.mode.writes().then(|| name.clone())),
                    None => shared.push((
                        node,
                        access,
                        Place::new(node, &node.designator(access.designator)?, Spelling::NamesOrValues),
                    )),
                }
            }
        }
        require!(observed_reductions(region).is_empty(), "it uses a partial result of a reduction");
        let own = own.into_iter().unique_by(Fragment::compact).collect_vec();
        if let Some(read) = first_unwritten_reads(header, self.body(), &own).into_iter().flatten().next() {
            return Err(reason!("line {} may read what an earlier iteration left in a private variable", read.line()));
        }
        let varying = header
            .span_of(self.body())
            .flat_map(|node| node.effects().writes())
            .map(|write| write.name.lower().to_owned());
        let varying = varying.unique().collect_vec();
        let is_steady = |bound: &Bound| !varying.iter().any(|name| bound.form.mentions(name));
        for (node, _, written) in shared.iter().filter(|(_, access, _)| access.mode.writes()) {
            let mut subscripts = written.parts.iter().flat_map(|(_, subscripts)| subscripts).flatten();
            let is_own =
                subscripts.any(|bound| bound.form.factor(index).is_some_and(|factor| factor != 0) && is_steady(bound));
            require!(is_own, "several iterations may write what line {} does", node.line());
            let loops = [index.to_owned()];
            if let Some((other, ..)) =
                shared.iter().find(|(.., place)| written.dependence(place, &loops, &varying).is_carried())
            {
                return Err(reason!(
                    "line {} may use what line {} writes in another iteration",
                    other.line(),
                    node.line()
                ));
            }
        }
        Ok(())
    }
}
