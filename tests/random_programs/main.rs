//! Seeded programs that mix constructs, data sharing, types, calls into a module, defined operations and array syntax.
//! After a rewrite, each must print what gfortran's serial build of it does.
//!
//! A device link takes seconds, so the programs of a batch share one, with its options.

mod generator;

use fastrand::Rng;
use itertools::Itertools;
use offlift::{Compiler, Profile, Settings, Status, rules};
use rayon::prelude::*;
use support::engine::{FOR_FLANG_ONLY, PROFILES, Sources, settings};
use support::{Device, Host, Program, Run};

const PROGRAMS_PER_BATCH: u64 = 25;
const SPEED_RULES: [&str; 8] =
    ["all-teams", "loop-order", "fuse", "block-private", "descriptors", "grid-loop", "inline", "unroll"];

/// How a batch is rewritten and built.
#[derive(Debug)]
struct Build {
    profile: Profile,
    ignored: Vec<&'static str>,
    /// `None` for gfortran's OpenMP on the host.
    device: Option<Device>,
    has_wide_integers: bool,
}

impl Build {
    /// flang needs the cures, so only rules for speed are left out.
    fn for_device(rng: &mut Rng) -> Self {
        let profile = PROFILES[rng.usize(..2)];
        // The source profile leaves array statements that link only with optimisation.
        let devices = [Device::Small, Device::Gfx90a, Device::Gfx942, Device::Unoptimised];
        let device = Some(devices[rng.usize(..if profile == Profile::Build { 4 } else { 3 })]);
        let ignored = SPEED_RULES.into_iter().filter(|_| rng.u8(..4) == 0).collect();
        Self { profile, ignored, device, has_wide_integers: rng.u8(..4) == 0 }
    }

    /// Any subset of the rules must keep a program's meaning.
    fn for_host(rng: &mut Rng) -> Self {
        let names = rules::ALL.iter().map(|rule| rule.name);
        let ignored = names.filter(|&name| rng.u8(..3) == 0 || name == FOR_FLANG_ONLY).collect();
        Self { profile: PROFILES[rng.usize(..2)], ignored, device: None, has_wide_integers: false }
    }

    fn run(&self, sources: &Sources) -> (Run, String) {
        let gpu = if self.device == Some(Device::Gfx942) { "gfx942" } else { "gfx90a" };
        let rewritten = sources.rewrite(&Settings {
            ignore: self.ignored.iter().map(|rule| rule.to_string()).collect(),
            compiler: Compiler::new(&[gpu], self.device == Some(Device::Unoptimised)),
            ..settings(self.profile)
        });
        let flags = self.has_wide_integers.then_some("-fdefault-integer-8");
        let program = flags.into_iter().fold(rewritten.program(), Program::flag);
        let run = match self.device {
            Some(device) => program.link_option().on(device).emulate(),
            None => program.flag("-fcray-pointer").run_on_host(Host::GfortranOpenMp),
        };
        let errors = rewritten.findings.iter().filter(|found| found.status == Status::Error && self.device.is_some());
        (run, errors.map(|error| format!("line {}: {}\n", error.lines.start(), error.message)).collect())
    }

    /// Halves a batch that goes wrong until the programs to blame are left.
    fn faults(&self, seeds: &[u64], expected: &[&str]) -> Vec<String> {
        let sources = batch(seeds, self.device.is_none());
        let (run, errors) = self.run(&sources);
        if run.prints(&expected.join("\n")) && errors.is_empty() {
            return Vec::new();
        }
        let printed: Vec<_> = run.stdout.lines().collect();
        let is_complete = run.succeeded() && errors.is_empty() && printed.len() == seeds.len();
        let size = if is_complete { 1 } else { seeds.len().div_ceil(2) };
        let parts = seeds.chunks(size).zip(expected.chunks(size)).enumerate();
        let suspects =
            parts.filter(|(at, (_, expected))| seeds.len() > 1 && !(is_complete && printed[*at] == expected[0]));
        let faults: Vec<_> = suspects.flat_map(|(_, (seeds, expected))| self.faults(seeds, expected)).collect();
        let own = || format!("{seeds:?} with {self:?}: wanted {expected:?}, got {errors}{run}\n{}", sources.0[1].1);
        if faults.is_empty() { vec![own()] } else { faults }
    }
}

fn batch(seeds: &[u64], is_for_gfortran: bool) -> Sources {
    let programs = seeds.iter().map(|&seed| generator::program(seed)).join("");
    let programs = if is_for_gfortran { programs.replace("!gfortran ", "") } else { programs };
    let calls = seeds.iter().map(|seed| format!("call program_{seed}(150)\n")).join("");
    let main = format!("{programs}program main\n{calls}end program\n");
    Sources(vec![("physics.f90".into(), include_str!("physics.f90").into()), ("main.f90".into(), main)])
}

/// Each seed of this test is a batch.
#[test]
fn rewritten_programs_do_what_serial_programs_do() {
    let faults = support::seeds(0..2).into_par_iter().flat_map_iter(|number| {
        let seeds: Vec<_> = (number * PROGRAMS_PER_BATCH..(number + 1) * PROGRAMS_PER_BATCH).collect();
        let serial = batch(&seeds, true).program().run_on_host(Host::GfortranSerial);
        let expected: Vec<_> = serial.assert_succeeded().stdout.lines().collect();
        let rng = &mut Rng::with_seed(number);
        let faults =
            [Build::for_device(rng), Build::for_host(rng)].map(|build| build.faults(&seeds, &expected)).concat();
        // A long run shows its faults as it goes.
        println!("batch {number}: {} faults\n{}", faults.len(), faults.join("\n"));
        faults
    });
    assert_eq!(faults.count(), 0);
}
