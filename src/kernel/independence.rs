//! Whether the iterations of a loop construct can be regrouped: an inner loop shared among threads, or two loops joined.

use std::ops::Range;

use itertools::Itertools;

use super::loops::Loop;
use super::reduction::observed_reductions;
use crate::analysis::{Bound, Mode, Place, first_unwritten_reads};
use crate::message::{Proof, reason, require};
use crate::omp::ClauseKind;
use crate::sema::{Node, Region, Spelling};
use crate::source::Class;
use crate::syntax::{Construct, Fragment, Stmt};

/// A use of memory that threads share.
pub struct SharedUse<'a> {
    pub at: Node<'a>,
    pub writes: bool,
    pub place: Place<'a>,
}

/// What some statements of a loop construct do with variables.
pub struct Uses<'a> {
    pub shared: Vec<SharedUse<'a>>,
    /// The private variables from outside the statements that they write.
    pub private_writes: Vec<Fragment>,
    /// The lower-case names of all that they write.
    varying: Vec<String>,
}

impl<'a> Uses<'a> {
    /// Fails unless the statements only compute and assign. Reduction variables do not count.
    pub fn of(region: Region<'a>, ids: Range<usize>) -> Proof<Self> {
        let mut uses = Self { shared: Vec::new(), private_writes: Vec::new(), varying: Vec::new() };
        for node in region.node.span_of(ids.clone()) {
            require!(node.class != Class::Omp, "line {} is a directive", node.line());
            require!(
                !node.syntax().jumps() && !node.opens(Construct::Associate),
                "line {} jumps, or renames a variable",
                node.line()
            );
            let is_special = matches!(node.syntax().action(), Stmt::Io(_)) || node.syntax().rebinds();
            require!(node.effects().calls_only_intrinsics() && !is_special, "line {} calls a procedure", node.line());
            for access in node.effects().accesses.iter().filter(|access| access.mode != Mode::Inquire) {
                let (name, writes) = (access.name, access.mode.writes());
                uses.varying.extend(writes.then(|| name.lower().to_owned()));
                match node.copies(name).first().filter(|&&copy| region.is_private(copy)) {
                    _ if region.directive.lists(ClauseKind::Reduction, name.lower()) => {}
                    Some(copy) => {
                        uses.private_writes.extend((writes && copy.made_at.id < ids.start).then(|| name.clone()))
                    }
                    None => {
                        let place = Place::new(node, &node.designator(access.designator)?, Spelling::NamesOrValues);
                        uses.shared.push(SharedUse { at: node, writes, place });
                    }
                }
            }
        }
        uses.private_writes = uses.private_writes.into_iter().unique_by(Fragment::compact).collect();
        uses.varying = uses.varying.into_iter().unique().collect();
        Ok(uses)
    }

    /// Checks that what these statements write, `others` use only in the iteration that has the same lower-case indices.
    pub fn require_same_iteration(&self, others: &Self, indices: &[String]) -> Proof<()> {
        let varying = [&self.varying[..], &others.varying].concat();
        // Each index must have a subscript to itself.
        let tells = |bound: &Bound, index: &String| {
            bound.form.factor(index).is_some_and(|factor| factor != 0)
                && !varying.iter().chain(indices).any(|name| name != index && bound.form.mentions(name))
        };
        for write in self.shared.iter().filter(|one| one.writes) {
            let subscripts = || write.place.parts.iter().flat_map(|(_, subscripts)| subscripts).flatten();
            let is_own = indices.iter().all(|index| subscripts().any(|bound| tells(bound, index)));
            for other in &others.shared {
                let dependence = write.place.dependence(&other.place, indices, &varying);
                require!(
                    is_own || !dependence.exists(),
                    "several iterations may write what line {} does",
                    write.at.line()
                );
                require!(
                    !dependence.is_carried(),
                    "line {} may use what line {} writes in another iteration",
                    other.at.line(),
                    write.at.line()
                );
            }
        }
        Ok(())
    }
}

impl<'a> Loop<'a> {
    /// `region` is the loop construct around it. Its private variables would then be each iteration's own.
    pub fn require_independent(self, region: Region<'a>) -> Proof<()> {
        let uses = Uses::of(region, self.body())?;
        require!(observed_reductions(region).is_empty(), "it uses a partial result of a reduction");
        if let Some(read) =
            first_unwritten_reads(self.header, self.body(), &uses.private_writes).into_iter().flatten().next()
        {
            return Err(reason!("line {} may read what an earlier iteration left in a private variable", read.line()));
        }
        uses.require_same_iteration(&uses, &[self.index().to_owned()])
    }
}
