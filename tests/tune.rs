//! `offlift tune`, with programs that run on the emulator under the offload runtime's real profiler.

mod sandbox;

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use sandbox::{KERNEL, MAIN, Sandbox, assert_has};
use serde_json::Value;

const BUILD: &str = "--build 'offlift wrap $FLANG -O3 *.f90 -o app' --program app";
const RUN: &str = "--run 'bash run.sh \"$OFFLIFT_PROGRAM\"'";

/// Runs the program, then gives each launch in its profile the duration that `durations` has for this
/// build, so that no verdict depends on the clock.
const RUN_SCRIPT: &str = r#"
"$REPOSITORY"/tests/emulator/run "$1" || exit
python3 - "$(basename "$(dirname "$1")")" <<'END'
import json, os, sys
durations = json.load(open("durations"))
trace = json.load(open(os.environ["LIBOMPTARGET_PROFILE"]))
regions = [event for event in trace["traceEvents"] if event["name"] == "Runtime: target exe"]
for event, duration in zip(regions, durations.get(sys.argv[1], [1000] * len(regions)), strict=True):
    event["dur"] = duration
json.dump(trace, open(os.environ["LIBOMPTARGET_PROFILE"], "w"))
END
"#;

/// Launches `mixing` twice and then `other`, whose kernel has the same procedure name and line.
fn two_kernels() -> Sandbox {
    let call = "  call mix(size(a), a, b)\n";
    let main = MAIN.replace("  use mixing\n", "  use mixing\n  use other, only: again => mix\n");
    Sandbox::new([
        ("k.f90", KERNEL.to_owned()),
        ("l.f90", KERNEL.replace("mixing", "other")),
        ("main.f90", main.replace(call, &format!("{call}{call}{}", call.replace("mix", "again")))),
        ("run.sh", RUN_SCRIPT.to_owned()),
        ("durations", "{}".to_owned()),
    ])
}

fn verdicts(sandbox: &Sandbox, trials: &str) -> Vec<Value> {
    serde_json::from_str(&sandbox.read(&format!("{trials}/times.json"))).unwrap()
}

fn choice(sandbox: &Sandbox, verdict: &Value) -> String {
    let file: toml::Table = sandbox.read("offlift-tune.toml").parse().unwrap();
    file["kernels"].get(verdict["key"].as_str().unwrap()).map(ToString::to_string).unwrap_or_default()
}

#[test]
fn each_kernel_gets_its_own_winner_and_builds_obey_it_after_edits() {
    let sandbox = two_kernels();
    sandbox.write("durations", r#"{"block": [100, 200, 5000], "grid+64": [900, 900, 50]}"#);
    let ran = sandbox.exits(0, &format!("offlift tune {BUILD} {RUN} --candidates block,grid+64,inline-never"));
    assert_has(&ran.stderr, "inline-never is the same program as current");
    assert_has(&ran.stderr, "running winners");
    assert_has(&ran.stdout, "k.f90:11");

    let found = verdicts(&sandbox, "offlift-trials");
    assert_eq!(found[0]["microseconds"]["block"], 300);
    assert_eq!(choice(&sandbox, &found[0]), r#"{ variant = "block" }"#);
    assert_eq!(choice(&sandbox, &found[1]), r#"{ team-size = 64, variant = "grid" }"#);
    // The build that checked the winners is the one left in place.
    assert_has(&sandbox.exits(0, "LIBOMPTARGET_INFO=16 emulate ./app").stderr, " [64,1,1] threads");

    let unrelated = "contains\n  subroutine first\n    print *, 1\n  end subroutine\n\n";
    sandbox.write("k.f90", KERNEL.replace("contains\n", unrelated));
    sandbox.ok("offlift wrap $FLANG -c k.f90 l.f90; offlift rewrite l.f90 -o out/l.f90 --depfile l.d");
    assert!(!sandbox.has_grid_loops("k.o") && sandbox.has_grid_loops("l.o"));
    assert_has(&sandbox.read("out/l.f90"), "thread_limit(64)");
    assert_has(&sandbox.read("l.d"), "offlift-tune.toml");
    sandbox.ok("mv offlift-tune.toml aside.toml; offlift wrap $FLANG -c k.f90 -o free.o");
    sandbox.ok("offlift wrap --tuning aside.toml $FLANG -c k.f90 -o named.o");
    assert!(sandbox.has_grid_loops("free.o") && !sandbox.has_grid_loops("named.o"));
}

#[test]
fn the_builds_run_on_another_machine_and_wrong_ones_never_win() {
    let builder = two_kernels();
    builder.ok(&format!("offlift tune {BUILD} --candidates block,grid+64"));
    let cluster =
        Sandbox::new([("run.sh", RUN_SCRIPT), ("durations", r#"{"block": [1, 1, 1], "grid+64": [9, 9, 2000]}"#)]);
    let trials = "it's-$moved";
    std::fs::rename(builder.path("offlift-trials"), cluster.path(trials)).unwrap();
    drop(builder);
    let tune = |command: &str, options: &str| {
        cluster.write("job.sh", format!("bash run.sh \"$1\" >result || exit\n{command}"));
        cluster
            .run(&format!("offlift tune --trials it*d --run 'bash job.sh \"$OFFLIFT_PROGRAM\"' --repeat 2 {options}"))
    };

    // With the real durations, every kernel has a time in every build.
    cluster.ok("emulate offlift tune --trials it*d --run '\"$OFFLIFT_PROGRAM\"' -o real.toml");
    let real = verdicts(&cluster, trials);
    assert_eq!(
        real.iter().map(|verdict| verdict["microseconds"].as_object().unwrap().len()).collect::<Vec<_>>(),
        [4, 4]
    );

    let kept = "version = 1\n\n# Found by hand.\n[kernels.elsewhere]\nvariant = \"block\"\n";
    let in_block = |fault: &str| format!("if [[ $1 == */block/* ]]; then {fault}; fi; cat result");
    for (command, options, reason) in [
        (in_block("sed -i s/952000/952001/ result"), "", "`checksum 952001` in place of `checksum 952000`"),
        (in_block("echo 1 >>result") + " >/dev/null", "--result-file result", "in result, `1` is extra"),
        (in_block("exit 3"), "", "exit status: 3"),
        (in_block("sleep 600"), "--timeout 10", "ran for over 10s"),
    ] {
        cluster.write("offlift-tune.toml", kept);
        let ran = tune(&command, options);
        assert_has(&ran.stderr, "rejected block: ");
        assert_has(&ran.stderr, reason);
        let found = verdicts(&cluster, trials);
        assert_eq!((found[0]["winner"].as_str(), found[1]["winner"].as_str()), (Some("grid+64"), Some("current")));
        assert_has(&choice(&cluster, &found[0]), "team-size = 64");
        assert_eq!(choice(&cluster, &found[1]), "");
        assert!(cluster.read("offlift-tune.toml").starts_with(kept));
    }

    let other_rank = "env -u LIBOMPTARGET_PROFILE -u LIBOMPTARGET_INFO \"$REPOSITORY\"/tests/emulator/run \"$1\"";
    assert_eq!(tune(other_rank, "").code, Some(0));
    let changing = "cat result; echo \"process $$\"";
    assert_eq!(tune(changing, "--ignore-output 'process \\d+'").code, Some(0));
    cluster.write("offlift-tune.toml", kept);
    for (command, reason) in [
        (changing, "--ignore-output"),
        ("true", "printed nothing to check"),
        ("\"$REPOSITORY\"/tests/emulator/run \"$1\"", "6 launches and the profile 3"),
        ("rm \"$LIBOMPTARGET_PROFILE\"", "no usable profile"),
    ] {
        let ran = tune(command, "");
        assert_eq!(ran.code, Some(2));
        assert_has(&ran.stderr, reason);
        assert_eq!(cluster.read("offlift-tune.toml"), kept);
    }
}

#[test]
fn winners_that_fail_together_are_not_written() {
    let sandbox = two_kernels();
    sandbox.write("durations", r#"{"block": [1, 1, 1]}"#);
    sandbox.write("run.sh", format!("[[ $1 == */winners/* ]] && echo 42\n{RUN_SCRIPT}"));
    sandbox.refuses(&format!("offlift tune {BUILD} {RUN} --candidates block --repeat 1"), "the winners fail together");
    assert!(!sandbox.path("offlift-tune.toml").exists());
}

#[test]
fn copies_of_one_line_and_split_regions_are_timed_by_region() {
    let copy = |factor| format!("# 20 \"p.fypp\"\n!$omp target parallel do\ndo i = 1, 9\na(i) = {factor}*i\nend do\n");
    let ordered = "!$omp target parallel do ordered private(x) map(total)\ndo i = 1, 9\nx = sqrt(a(i))\n\
                   !$omp ordered\ntotal = total/2 + x\n!$omp end ordered\nend do\n";
    let source = format!("real :: a(9)\ntotal = 0\n{}{}{ordered}print *, total\nend\n", copy(2), copy(3));
    let sandbox = Sandbox::new([("p.f90", source.as_str()), ("run.sh", RUN_SCRIPT), ("durations", "{}")]);
    sandbox.ok(&format!("offlift tune {BUILD} {RUN} --candidates current --repeat 1"));
    let launches = sandbox.read("offlift-trials/current/run.err").matches("Launching").count();
    let found = verdicts(&sandbox, "offlift-trials");
    let times: Vec<_> = found
        .iter()
        .map(|verdict| (verdict["place"].as_str().unwrap(), verdict["microseconds"]["current"].as_u64().unwrap()))
        .collect();

    assert!(launches > 3);
    assert_eq!(times, [("p.fypp:20", 1000), ("p.fypp:20", 1000), ("p.fypp:24", 1000 * (launches as u64 - 2))]);
}

#[test]
fn mistakes_are_refused_before_they_cost_anything() {
    let sandbox = two_kernels();
    sandbox.write("notes/keep", "mine");
    let lazy = "--build 'offlift rewrite k.f90 -o app; touch app; [ -e l.out ] || offlift rewrite l.f90 -o l.out' --program app";
    for (arguments, reason) in [
        (format!("{BUILD} --run ./app"), "must start \"$OFFLIFT_PROGRAM\""),
        (format!("{BUILD} --trials notes"), "holds other files"),
        (format!("{BUILD} --candidates grid+2000"), "`2000` is not"),
        (format!("{BUILD} --candidates grid+block"), "contradicts"),
        (format!("{BUILD} {RUN} -o k.f90"), "invalid tuning file k.f90"),
        (format!("{BUILD} {RUN} --trials 'my trials'"), "has a blank in it"),
        (format!("{RUN} --tolerance NaN"), "from 0 up to 1"),
        (RUN.to_owned(), "no finished builds"),
        (lazy.to_owned(), "l.f90 was not compiled again"),
        (RUN.to_owned(), "no finished builds"),
    ] {
        sandbox.refuses(&format!("offlift tune {arguments}"), reason);
    }
    assert_eq!((sandbox.read("notes/keep").as_str(), sandbox.read("k.f90").as_str()), ("mine", KERNEL));
}

#[test]
fn a_tuning_file_that_cannot_be_obeyed_stops_the_build_only() {
    let sandbox = Sandbox::with_kernel();
    for (text, reason) in [
        ("version = 2\nnew = true", "it has version 2"),
        ("[kernels.k]", "no `version`"),
        ("version = 1\n[kernels.k]\nvariant = \"fast\"", "unknown variant"),
        ("version = 1\n[kernels.k]\nteam-size = 0", "between 1 and 1024"),
    ] {
        sandbox.write("offlift-tune.toml", text);
        sandbox.refuses("offlift rewrite k.f90", reason);
        sandbox.refuses("offlift wrap $FLANG -c k.f90", reason);
        sandbox.ok("offlift diff k.f90");
    }
}

#[test]
fn an_interrupt_stops_the_users_command_too() {
    let sandbox = Sandbox::with_kernel();
    sandbox.ok("mkfifo alive");
    let script = "exec offlift tune --program app --build '(echo started; sleep 60; echo survived) >alive & wait'";
    let mut tune = sandbox.shell(script).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(std::fs::File::open(sandbox.path("alive")).unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    sandbox.ok(&format!("kill -TERM {}", tune.id()));
    assert_eq!(tune.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!(lines.map(Result::unwrap).collect::<Vec<_>>(), [""; 0]);
}
