//! WHERE statements and constructs.

use super::assign::Assignment;
use super::operand::{Operand, common_shape};
use super::scalariser::{ElementLoop, Scalariser, positions};
use crate::analysis::{Bound, Place};
use crate::codegen::code::Frame;
use crate::message::{Proof, reason, require};
use crate::sema::{Node, Type};
use crate::syntax::{Category, Expr, Head, Stmt};

/// What a WHERE holds, with masks and assignments as written or as prepared.
enum Masked<Mask, Assign> {
    Assign(Assign),
    /// Its branches. The one without a mask takes all that the others leave.
    Where(Vec<(Option<Mask>, Vec<Self>)>),
}

type Written<'a> = Masked<&'a Expr, (&'a Expr, &'a Expr)>;
type Prepared<'a> = Masked<Operand<'a>, Assignment<'a>>;

fn read<'a>(node: Node<'a>, statement: &'a Stmt) -> Proof<Written<'a>> {
    match statement {
        Stmt::Assignment { target, value } => Ok(Masked::Assign((target, value))),
        Stmt::Where { mask, action: Some(action) } => {
            Ok(Masked::Where(vec![(Some(mask), vec![read(node, &action.syntax)?])]))
        }
        Stmt::Where { mask, action: None } => {
            let mut branches = vec![(Some(mask), Vec::new())];
            for child in node.children().filter(|child| !matches!(child.head(), Head::End(_))) {
                match (child.syntax(), branches.len() - 1) {
                    (Stmt::Branch(masks), _) => branches.push((masks.first(), Vec::new())),
                    (inner, last) => branches[last].1.push(read(child, inner)?),
                }
            }
            Ok(Masked::Where(branches))
        }
        _ => Err(reason!("line {} is not an assignment", node.line())),
    }
}

impl<'a> Scalariser<'a> {
    pub fn where_statement(&mut self, statement: &'a Stmt) -> Proof<()> {
        let whole = read(self.at, statement)?;
        if let Masked::Where(branches) = &whole
            && let [(Some(mask), steps)] = &branches[..]
            && let [Masked::Assign((target, value))] = steps[..]
        {
            self.add_target(target)?;
            let mask = Some(self.operand(mask)?);
            let sides = self.sides(target, value)?;
            return self.assign(&Assignment { mask, ..sides });
        }
        let mut fused = self.clone();
        match fused.fuse(&whole) {
            Ok(()) => *self = fused,
            Err(_) => self.one_by_one(&whole, None)?,
        }
        Ok(())
    }

    /// One loop nest does the whole construct, if each element depends only on those at its own position.
    fn fuse(&mut self, whole: &Written<'a>) -> Proof<()> {
        self.add_targets(whole)?;
        let mut shapes = Vec::new();
        let prepared = self.prepare(whole, &mut shapes)?;
        self.reads.clear();
        let loops = self.new_loops(&common_shape(&shapes)?);
        let mut writes = Vec::new();
        let body = self.capture(|code| code.element_steps(&prepared, &positions(&loops), &mut writes))?;
        let indices: Vec<_> = loops.iter().map(|each| each.index.clone()).collect();
        let is_carried = |write: &Place<'a>| {
            self.reads.iter().any(|read| self.dependence(write, read, &loops).is_carried())
                || writes.iter().any(|other| write.dependence(other, &indices, &[]).is_carried())
        };
        require!(!writes.iter().any(is_carried), "an element depends on another");
        self.nest(loops.iter().map(ElementLoop::header).collect(), body);
        Ok(())
    }

    fn add_targets(&mut self, step: &Written<'a>) -> Proof<()> {
        match step {
            Masked::Assign((target, _)) => self.add_target(target).map(drop),
            Masked::Where(branches) => {
                branches.iter().flat_map(|branch| &branch.1).try_for_each(|own| self.add_targets(own))
            }
        }
    }

    /// `shapes` gets one entry for each mask and target.
    fn prepare(&mut self, step: &Written<'a>, shapes: &mut Vec<Vec<Bound>>) -> Proof<Prepared<'a>> {
        let note = |code: &mut Self, shape: &Vec<Bound>, shapes: &mut Vec<_>| {
            let reads = std::mem::take(&mut code.reads);
            let is_early = |read| code.written.iter().any(|write| code.dependence(write, read, &[]).exists());
            // Nothing has been assigned before the first mask and the step after it.
            require!(shapes.len() < 2 || !reads.iter().any(is_early), "a value would be read too early");
            shapes.push(shape.clone());
            Ok(())
        };
        match step {
            Masked::Assign((target, value)) => {
                let assignment = self.sides(target, value)?;
                note(self, &assignment.target.shape, shapes)?;
                Ok(Masked::Assign(assignment))
            }
            Masked::Where(branches) => {
                let mut prepared = Vec::new();
                for (mask, steps) in branches {
                    let mask = mask.map(|mask| self.operand(mask)).transpose()?;
                    mask.iter().try_for_each(|mask| note(self, &mask.shape, shapes))?;
                    prepared.push((mask, steps.iter().map(|own| self.prepare(own, shapes)).collect::<Proof<_>>()?));
                }
                Ok(Masked::Where(prepared))
            }
        }
    }

    fn element_steps(&mut self, step: &Prepared<'a>, positions: &[Bound], writes: &mut Vec<Place<'a>>) -> Proof<()> {
        let branches = match step {
            Masked::Assign(assignment) => return assignment.store(self, positions).map(|place| writes.push(place)),
            Masked::Where(branches) => branches,
        };
        self.scope(|code| {
            for (number, (mask, steps)) in branches.iter().enumerate() {
                code.lines.extend((number > 0).then(|| "else".to_owned()));
                if let Some(mask) = mask {
                    let mask = mask.at(code, positions)?;
                    code.open(Frame::when(mask));
                }
                steps.iter().try_for_each(|own| code.element_steps(own, positions, writes))?;
            }
            Ok(())
        })
    }

    /// Keeps the masks in temporaries, and finishes each assignment before the next begins.
    fn one_by_one(&mut self, step: &Written<'a>, control: Option<Operand<'a>>) -> Proof<()> {
        self.written.clear();
        let branches = match step {
            Masked::Assign((target, value)) => {
                self.add_target(target)?;
                let sides = self.sides(target, value)?;
                return self.assign(&Assignment { mask: control, ..sides });
            }
            Masked::Where(branches) => branches,
        };
        let mut pending = control;
        for (mask, steps) in branches {
            let mut chosen = pending.clone();
            if let Some(mask) = mask {
                let mask = self.operand(mask)?;
                let (_, kept) = self.temporary(&Type::new(Category::Logical), &mask.shape)?;
                if pending.is_some() {
                    self.copy(&kept, &Operand::scalar(".false.".into()))?;
                }
                self.copy_where(&mask.shape, pending.as_ref(), &kept, &mask)?;
                chosen = Some(kept.clone());
                pending = Some(Operand::new(mask.shape, move |code, positions| {
                    let outer = pending.as_ref().map(|outer| outer.at(code, positions)).transpose()?;
                    Ok(format!(
                        "{}.not. {}",
                        outer.map(|own| own + " .and. ").unwrap_or_default(),
                        kept.at(code, positions)?
                    ))
                }));
            }
            steps.iter().try_for_each(|own| self.scope(|code| code.one_by_one(own, chosen.clone())))?;
        }
        Ok(())
    }
}
