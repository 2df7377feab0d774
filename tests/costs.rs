//! What the benchmark's kernels cost on the emulator, on a chip of four compute units that they fill.

use std::fs;

use offlift::Profile;
use rayon::prelude::*;
use support::engine::{Sources, settings};
use support::{Launch, repository};

/// The launches of a second run of a kernel, whose sizes are replaced.
fn launches(path: &str, sizes: &[(&str, &str)]) -> Vec<Launch> {
    let read = |path: &str| fs::read_to_string(repository(path)).unwrap();
    let name = path.rsplit_once("k_").unwrap().1.trim_end_matches(".f90");
    let kernel = sizes
        .iter()
        .fold(read(path), |text, (old, new)| text.replace(&format!("sized({old},"), &format!("sized({new},")));
    let main = format!("program main\nuse harness\nuse k_{name}\nrepeats = 2\ncall run_{name}()\nend program\n");
    let sources = Sources::one("main.f90", &[read("corpus/kernels/harness.f90"), kernel, main].concat());
    let run = sources.rewrite(&settings(Profile::Build)).program().link_option().env("EMU_UNITS", "4").emulate();
    let all = &run.assert_succeeded().launches;
    all[all.len() / 2..].to_vec()
}

#[test]
fn a_reduction_makes_few_memory_accesses_for_each_element() {
    // Threads that retry against one another make hundreds.
    let limits = [("moments", 6), ("bins", 20), ("fastest", 80)];
    limits.into_par_iter().for_each(|(name, most)| {
        let all = launches(&format!("benches/kernels/k_{name}.f90"), &[("5003", "64000")]);
        let accesses: u64 = all.iter().map(|launch| launch.global).sum();
        assert!(accesses < most * 1000 && all.iter().all(|launch| launch.scratch_bytes == 0), "{name}: {all:#?}");
    });
}

#[test]
fn loops_written_for_a_cpu_fill_the_chip_and_follow_memory() {
    // With the bytes that each cell needs.
    [("rows", 16), ("oneteam", 40)].into_par_iter().for_each(|(name, bytes)| {
        let all = launches(&format!("benches/kernels/k_{name}.f90"), &[("53", "500"), ("37", "300")]);
        let traffic: u64 = all.iter().map(|launch| launch.hbm_bytes).sum();
        assert!(traffic < 2 * bytes * 500 * 300 && all.iter().all(|launch| launch.teams == 16), "{name}: {all:#?}");
    });
}

#[test]
fn a_large_kernel_takes_the_grid_of_the_device_and_copies_no_descriptor() {
    ["corpus/kernels/k_flux8.f90", "corpus/kernels/k_calls.f90", "benches/kernels/k_shapes.f90"]
        .into_par_iter()
        .for_each(|path| {
            let launch = &launches(path, &[])[0];
            assert_eq!([launch.teams, launch.threads, launch.copies, launch.scratch_bytes], [16, 256, 0, 0], "{path}");
        });
}
