//! Runs each file in `tests/cases/RULE/`: a snapshot of its findings and its diff, and what its first line asks.
//!
//! The first line is `! test:` with any of these words.
//!
//! | Word | Check |
//! |---|---|
//! | `source`, `build` | The profiles to use. The snapshot is of the first. |
//! | `run` | The output prints `PASS` on the emulator, and calls neither the heap nor the Fortran runtime. |
//! | `heap` | It may call `malloc` all the same. |
//! | `needed` | Without the folder's rule, `run` would fail. |
//! | `gfortran` | The input and the output print `PASS` with gfortran, and source-profile output compiles without OpenMP. |
//! | `spmd` | No kernel runs in generic mode. |
//! | `static-stack` | No kernel has a dynamic stack or spills on gfx90a. |
//! | `-DNAME` | Is given to the compilers, but not to offlift. |
//! | `-fdo-concurrent-to-openmp=device` | Is given to flang and to offlift. |
//!
//! The cases of the loop rules also run on a small chip, and a sample of all there, on gfx942 and at `-O0`.
//! A line `! file: NAME` ends a file of that name, which the rest can use or include.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use itertools::Itertools;
use libtest_mimic::{Arguments, Trial};
use offlift::{DoConcurrent, Profile, Settings};
use similar::TextDiff;
use support::engine::{FOR_FLANG_ONLY, Rewritten, Sources, settings};
use support::{Device, Host, Mode, Program};

const LOOP_RULES: [&str; 9] = [
    "array-reduction",
    "collapse",
    "distribute-parallel",
    "grid-loop",
    "last-value",
    "loop-barrier",
    "loop-construct",
    "ordered",
    "schedule",
];

fn main() {
    let root = support::repository("tests/cases");
    let files = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let cases = files.filter(|path| path.is_file() && !path.to_string_lossy().contains(".snap"));
    let trials = cases.map(|path| {
        Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || {
            Case::read(&path).check();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

struct Case<'a> {
    path: &'a Path,
    words: Vec<String>,
    sources: Sources,
}

impl<'a> Case<'a> {
    fn read(path: &'a Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let request = text.lines().next().and_then(|line| line.strip_prefix("! test:")).expect("a `! test:` line");
        let (mut files, mut current) = (Vec::new(), String::new());
        for line in text.split_inclusive('\n') {
            match line.strip_prefix("! file:") {
                Some(name) => files.push((name.trim().to_owned(), std::mem::take(&mut current))),
                None => current.push_str(line),
            }
        }
        files.push((path.file_name().unwrap().to_string_lossy().into_owned(), current));
        Self { path, words: request.split_whitespace().map(str::to_owned).collect(), sources: Sources(files) }
    }

    fn asks(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    fn settings(&self, profile: Profile) -> Settings {
        let is_offloaded = self.asks("-fdo-concurrent-to-openmp=device");
        Settings {
            do_concurrent: if is_offloaded { DoConcurrent::Device } else { DoConcurrent::Host },
            ..settings(profile)
        }
    }

    fn program(&self, sources: &Sources) -> Program {
        self.words
            .iter()
            .filter(|word| word.starts_with('-'))
            .fold(sources.program(), |program, flag| program.flag(flag))
    }

    fn check(&self) {
        let profiles: Vec<_> =
            self.words.iter().filter_map(|word| clap::ValueEnum::from_str(word, false).ok()).collect();
        let results: Vec<_> = profiles.iter().map(|&profile| self.sources.rewrite(&self.settings(profile))).collect();
        if self.asks("gfortran") {
            self.program(&self.sources).run_on_host(Host::GfortranOpenMp).assert_prints("PASS");
        }
        for (position, (&profile, rewritten)) in profiles.iter().zip(&results).enumerate() {
            if position == 0 || rewritten.sources.0 != results[0].sources.0 {
                self.run(profile, &self.program(&rewritten.sources));
            }
        }
        if self.asks("needed") {
            let without =
                self.sources.rewrite(&Settings { ignore: [self.rule()].into(), ..self.settings(profiles[0]) });
            let program = self.program(&without.sources).link_option();
            let is_cured = program.emulate().prints("PASS") && program.device_runtime_calls() == Ok(Vec::new());
            assert!(!is_cured, "the case passes without its rule");
        }
        self.snapshot(&results[0]);
    }

    fn run(&self, profile: Profile, program: &Program) {
        if self.asks("run") {
            let run = program.clone().link_option().emulate();
            run.assert_prints("PASS");
            assert!(
                !self.asks("spmd") || !run.modes().contains(&Mode::Generic),
                "a kernel is generic: {:?}",
                run.launches
            );
            let allowed: &[&str] = if self.asks("heap") { &["malloc"] } else { &[] };
            assert_eq!(program.device_runtime_calls().unwrap(), allowed);
            for device in self.other_devices(profile) {
                let run = program.clone().link_option().on(device).emulate();
                assert!(run.prints("PASS"), "{device:?}, {profile:?}: {run}");
            }
        }
        if self.asks("static-stack") {
            for kernel in program.clone().link_option().resources("gfx90a").unwrap() {
                assert!(!kernel.dynamic_stack && kernel.spills == Some(0), "{kernel:?}");
            }
        }
        if self.asks("gfortran") {
            let portable =
                self.sources.rewrite(&Settings { ignore: [FOR_FLANG_ONLY.into()].into(), ..self.settings(profile) });
            self.program(&portable.sources)
                .flag("-fcray-pointer")
                .run_on_host(Host::GfortranOpenMp)
                .assert_prints("PASS");
            if profile == Profile::Source
                && !self.sources.0.iter().any(|(_, text)| text.to_lowercase().contains("omp_lib"))
            {
                program.compile_on_host(Host::FlangSerial).unwrap();
            }
        }
    }

    /// The source profile leaves array statements that link only with optimisation.
    fn other_devices(&self, profile: Profile) -> impl Iterator<Item = Device> {
        let is_loop = LOOP_RULES.contains(&self.rule().as_str());
        let sampled = Device::sample(&format!("{}/{}", self.rule(), self.path.file_name().unwrap().display()));
        let devices = sampled.into_iter().chain(is_loop.then_some(Device::Small)).dedup();
        devices.filter(move |&device| device != Device::Unoptimised || profile == Profile::Build)
    }

    fn rule(&self) -> String {
        self.path.parent().unwrap().file_name().unwrap().to_string_lossy().into_owned()
    }

    fn snapshot(&self, rewritten: &Rewritten) {
        let mut shown = String::new();
        for finding in &rewritten.findings {
            writeln!(shown, "{}: {:?} {}: {}", finding.lines.start(), finding.status, finding.rule, finding.message)
                .unwrap();
        }
        for ((name, before), (_, after)) in self.sources.0.iter().zip(&rewritten.sources.0) {
            write!(
                shown,
                "{}",
                TextDiff::from_lines(before, after).unified_diff().context_radius(1).header(name, name)
            )
            .unwrap();
        }
        insta::with_settings!({ snapshot_path => self.path.parent().unwrap(), prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(self.path.file_stem().unwrap().to_string_lossy().into_owned(), shown);
        });
    }
}
