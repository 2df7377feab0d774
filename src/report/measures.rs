//! The figures that the table and the page show for a kernel.

use itertools::Itertools;

use super::Row;
use crate::toolchain::code_object::Kernel;

pub struct Measure {
    pub title: &'static str,
    show: fn(&Kernel) -> String,
}

pub const ALL: [Measure; 8] = [
    Measure { title: "VGPRs", show: |kernel| kernel.vgprs.to_string() },
    Measure { title: "AGPRs", show: |kernel| kernel.agprs.to_string() },
    Measure { title: "Scratch", show: |kernel| kernel.scratch.to_string() },
    Measure { title: "Dynamic stack", show: |kernel| if kernel.dynamic_stack { "yes" } else { "no" }.to_owned() },
    Measure { title: "Spills", show: |kernel| kernel.spills.to_string() },
    Measure { title: "Occupancy", show: |kernel| kernel.occupancy.to_string() },
    Measure { title: "Mode", show: |kernel| kernel.mode.to_string() },
    Measure { title: "Calls", show: |kernel| kernel.calls.len().to_string() },
];

impl Measure {
    /// Such as `148 → 106`, `4` if nothing changed, or `22 → 18, 12` for a region that was split.
    pub fn change(&self, row: &Row) -> String {
        let side = |kernels: &[&Kernel]| {
            let values = kernels.iter().map(|kernel| (self.show)(kernel)).collect_vec();
            if values.iter().all_equal() {
                values.first().map_or("-".to_owned(), String::clone)
            } else {
                values.join(", ")
            }
        };
        let (before, after) = (side(row.before.as_slice()), side(&row.after));
        if before == after { after } else { format!("{before} → {after}") }
    }
}
