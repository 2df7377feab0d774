//! Finds which kernels of two builds come from the same region.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::toolchain::code_object::Kernel;

/// Each kernel of either build is in exactly one pair.
pub fn of<'a>(before: &'a [Kernel], after: &'a [Kernel]) -> Vec<(Option<&'a Kernel>, Vec<&'a Kernel>)> {
    let mut procedures: BTreeMap<_, [Vec<&Kernel>; 2]> = BTreeMap::new();
    for (side, kernels) in [before, after].into_iter().enumerate() {
        for kernel in kernels.iter().sorted_by_key(|kernel| &kernel.name) {
            procedures.entry((kernel.arch, &kernel.name.scopes)).or_default()[side].push(kernel);
        }
    }
    let mut pairs = Vec::new();
    for [before, after] in procedures.into_values() {
        let positions = |kernels: &[&Kernel]| kernels.iter().map(|kernel| kernel.name.line).collect_vec();
        let mut paired = before.iter().map(|&kernel| (Some(kernel), Vec::new())).collect_vec();
        for (&kernel, origin) in after.iter().zip(origins(&positions(&before), &positions(&after))) {
            match origin {
                Some(index) => paired[index].1.push(kernel),
                None => paired.push((None, vec![kernel])),
            }
        }
        pairs.extend(paired);
    }
    pairs
}

/// For each of a procedure's new kernels, the index of the old one that it came from. Both are sorted lines.
fn origins(before: &[usize], after: &[usize]) -> Vec<Option<usize>> {
    // This holds even if no line markers kept the lines in place.
    if before.len() == after.len() {
        return (0..after.len()).map(Some).collect();
    }
    let mut origins = Vec::new();
    for (count, &line) in after.iter().dedup_with_count() {
        let (first, end) = (before.partition_point(|&old| old < line), before.partition_point(|&old| old <= line));
        // Copies of one line, as from a fypp loop, split alike. A new line belongs to the region above it.
        let origin =
            |nth: usize| if first < end { Some(first + nth * (end - first) / count) } else { end.checked_sub(1) };
        origins.extend((0..count).map(origin));
    }
    origins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifted_copied_and_new_kernels_find_their_origin() {
        assert_eq!(origins(&[10, 20], &[25, 60]), [Some(0), Some(1)]);
        assert_eq!(origins(&[10, 10], &[10, 10, 10, 10]), [Some(0), Some(0), Some(1), Some(1)]);
        assert_eq!(origins(&[10], &[5, 10]), [None, Some(0)]);
        assert_eq!(origins(&[10, 20], &[20]), [Some(1)]);
    }

    #[test]
    fn the_parts_of_a_split_region_stay_with_it() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..300 {
            let before = (1..=random.usize(1..6)).map(|nth| nth * 100).collect_vec();
            let (mut after, mut expected) = (Vec::new(), Vec::new());
            for (index, &line) in before.iter().enumerate() {
                let step = random.usize(0..20);
                after.extend((0..random.usize(1..4)).map(|part| line + part * step));
                expected.resize(after.len(), Some(index));
            }
            assert_eq!(origins(&before, &after), expected, "{before:?} {after:?}");
        }
    }
}
