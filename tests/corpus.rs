//! Runs the programs in `corpus/` after a rewrite.

use offlift::{Profile, Settings, Status};
use rayon::prelude::*;
use support::engine::{FOR_FLANG_ONLY, PROFILES, Sources, rewrite, settings};
use support::{Device, Host, Mode, Run, corpus_files};

/// Each kernel's name and checksum, without its time.
fn checksums(run: &Run) -> Vec<(String, f64)> {
    let rows = run.assert_succeeded().stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.map(|row| (row[0].to_owned(), row[2].parse().unwrap())).collect()
}

#[test]
fn the_kernels_give_the_hosts_checksums() {
    let original = Sources(corpus_files("kernels"));
    let expected = checksums(&original.program().run_on_host(Host::GfortranOpenMp));
    let run = original.rewrite(&settings(Profile::Build)).program().link_option().emulate();
    assert_eq!(checksums(&run).len(), 10);
    for ((name, sum), (_, wanted)) in checksums(&run).iter().zip(&expected) {
        assert!((sum - wanted).abs() <= 1e-9 * wanted.abs(), "{name}: {sum} is not {wanted}");
    }
    assert!(!run.modes().contains(&Mode::Generic), "{:?}", run.launches);
}

#[test]
fn the_kernels_fit_in_registers() {
    let program = Sources(corpus_files("kernels")).rewrite(&settings(Profile::Build)).program().link_option();
    for arch in ["gfx90a", "gfx942"] {
        for kernel in program
            .resources(arch)
            .unwrap()
            .iter()
            .filter(|kernel| ["flux", "calls"].iter().any(|name| kernel.kernel.contains(name)))
        {
            assert!(kernel.fits_in_registers(), "{arch}: {kernel:?}");
        }
    }
}

#[test]
fn the_traps_print_their_first_lines() {
    corpus_files("traps").par_iter().for_each(|(name, text)| {
        let expected = text.lines().next().unwrap().strip_prefix("! prints: ").unwrap();
        for profile in PROFILES {
            let program = rewrite(text, profile).program();
            let run = program.emulate();
            assert!(run.prints(expected), "{name}, {profile:?}: {run}");
            let portable = Settings { ignore: [FOR_FLANG_ONLY.into()].into(), ..settings(profile) };
            let program = Sources::one("main.f90", text).rewrite(&portable).program();
            program.compile_on_host(Host::GfortranOpenMp).unwrap_or_else(|log| panic!("{name}, {profile:?}: {log}"));
        }
    });
}

#[test]
fn the_defects_are_cured() {
    corpus_files("defects").par_iter().for_each(|(name, text)| {
        for profile in PROFILES {
            let rewritten = rewrite(text, profile);
            assert!(
                rewritten.findings.iter().all(|finding| finding.status != Status::Error),
                "{name}: {:?}",
                rewritten.findings
            );
            let run = rewritten.program().link_option().emulate();
            assert!(run.prints("PASS"), "{name}, {profile:?}: {run}");
            assert_eq!(rewritten.program().device_runtime_calls(), Ok(Vec::new()), "{name}, {profile:?}");
            for device in Device::sample(name).into_iter().filter(|_| profile == Profile::Build) {
                let run = rewritten.program().link_option().on(device).emulate();
                assert!(run.prints("PASS"), "{name}, {device:?}: {run}");
            }
        }
    });
}
