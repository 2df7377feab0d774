//! Puts new code in the place of a nest's directive and DO statements, around its body.

use std::ops::Range;

use crate::codegen::code::Frame;
use crate::codegen::generator::Generator;
use crate::edit::Fix;
use crate::kernel::{Loop, Nest};
use crate::message::Proof;
use crate::source::Class;

impl Nest<'_> {
    /// Lets a run of the body's statements be followed by other code: its CYCLEs become exits from a BLOCK.
    /// Returns what to put around the run; `if_completed` runs unless a CYCLE did.
    pub fn enclose(&self, cx: &Generator, fix: &mut Fix, run: Range<usize>, if_completed: &str) -> Proof<Frame> {
        let cycles: Vec<_> = self.cycles().filter(|node| run.contains(&node.id)).collect();
        if cycles.is_empty() {
            return Ok(Frame::default().last(if_completed));
        }
        let at = self.innermost();
        at.require_unrepeated()?;
        let name = cx.unique_name("iteration", at.unit());
        for node in cycles {
            fix.splice(node, node.action_text().span(), format!("exit {name}"));
        }
        // flang loses a `!dir$` line that comes first in a BLOCK.
        let filler = if at.at(run.start).class == Class::Dir { "continue\n" } else { "" };
        Ok(Frame::named_block(&name).first(filler).last(if_completed))
    }

    /// Replaces all but the body of a prepared construct. The three frames go one inside the other.
    pub fn replace(&self, fix: &mut Fix, directives: &Frame, variables: &Frame, loops: &Frame) {
        let (for_directive, for_loops) = (directives.open(), [variables.open(), loops.open()].concat());
        let close = [loops.close(), variables.close(), directives.close()];
        fix.replace(self.region.node, for_directive).replace(self.outermost(), for_loops).claim(self.region.ids());
        for Loop { header, .. } in &self.loops[1..] {
            fix.delete(*header);
        }
        let last = self.outermost().last();
        let places = [self.innermost().last(), last, self.region.end_node().unwrap_or(last)];
        for end in self.loops.iter().map(|Loop { header, .. }| header.last()).chain(self.region.end_node()) {
            fix.replace(
                end,
                places
                    .iter()
                    .zip(&close)
                    .filter(|(place, _)| **place == end)
                    .map(|(_, code)| *code)
                    .collect::<String>(),
            );
        }
    }
}
