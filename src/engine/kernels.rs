//! Lists a file's kernels under keys that outlive edits elsewhere.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Kernel;
use crate::omp::Leaf;
use crate::sema::Node;
use crate::source::Class;

pub fn list(root: Node) -> Vec<Kernel> {
    let mut seen: FxHashMap<String, usize> = FxHashMap::default();
    let targets =
        root.regions_in(0..root.last().id + 1).filter(|region| region.has(Leaf::Target) && !region.node.read_only);
    let kernels = targets.map(|region| {
        let units: Vec<_> = region.node.ancestors().filter_map(Node::unit_name).collect();
        let code = root.span_of(region.ids()).filter(|node| matches!(node.class, Class::Code | Class::Omp));
        let hash = fnv1a(code.flat_map(|node| node.text().lower().bytes()).filter(|byte| !byte.is_ascii_whitespace()));
        let key = format!("{}#{hash:08x}", units.iter().rev().map(|name| name.lower()).join("::"));
        let twins = seen.entry(key.clone()).or_default();
        *twins += 1;
        Kernel {
            key: if *twins == 1 { key } else { format!("{key}-{twins}") },
            lines: region.node.input_line()..=root.at(region.last).lines.end,
            origin: root.source().origin(region.node.lines.start),
        }
    });
    kernels.collect()
}

/// Users store the keys, so this hash must never change.
fn fnv1a(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
