//! Files as people save them, damaged files, and files past the limits.

use fastrand::Rng;
use offlift::{Index, Input, Outcome, Profile, Refusal, Settings, Status};
use support::engine::{FOR_FLANG_ONLY, PROFILES, Sources, rewrite, settings};
use support::{Host, corpus, corpus_files};

fn run(name: &str, bytes: &[u8], settings: &Settings) -> Result<Outcome, Refusal> {
    offlift::rewrite(&Input { name: name.into(), bytes: bytes.to_vec() }, &Index::default(), settings)
}

fn rewritten(bytes: &[u8], profile: Profile) -> Vec<u8> {
    run("main.f90", bytes, &settings(profile)).unwrap().text
}

fn samples() -> impl Iterator<Item = (String, String)> {
    ["defects", "traps"].into_iter().flat_map(corpus_files)
}

#[test]
fn saving_a_file_another_way_commutes_with_rewriting_it() {
    type Save = fn(&[u8]) -> Vec<u8>;
    let ways: [(&str, Save); 5] = [
        ("CRLF", |text| {
            text.iter().flat_map(|&byte| if byte == b'\n' { vec![b'\r', byte] } else { vec![byte] }).collect()
        }),
        ("BOM", |text| [b"\xef\xbb\xbf", text].concat()),
        ("Latin-1", |text| [b"! caf\xe9 \xff\n", text].concat()),
        ("UTF-8", |text| ["! δt → 0\n".as_bytes(), text].concat()),
        ("no final newline", |text| text[..text.len() - 1].to_vec()),
    ];
    for ((name, text), profile) in itertools::iproduct!(samples().collect::<Vec<_>>(), PROFILES) {
        let clean = rewritten(text.as_bytes(), profile);
        for (way, save) in ways {
            assert!(rewritten(&save(text.as_bytes()), profile) == save(&clean), "{name}, {profile:?}, {way}");
        }
    }
}

#[test]
fn new_code_takes_the_files_case_and_indentation() {
    let text = corpus("traps/collapse_outer.f90");
    for profile in PROFILES {
        let upper = rewrite(&text.to_uppercase(), profile);
        assert_eq!(upper.text(), rewrite(&text, profile).text().to_uppercase());
    }
    let tabbed = rewrite(&text.replace("  ", "\t"), Profile::Source);
    assert!(tabbed.text().contains("\n\tblock\n\t\tinteger :: t\n"), "{}", tabbed.text());
}

#[test]
fn new_lines_fold_at_the_limit() {
    let original = corpus("defects/lastprivate_distribute.f90");
    for (host, ignored) in [(Host::FlangOpenMp, None), (Host::GfortranOpenMp, Some(FOR_FLANG_ONLY.to_owned()))] {
        let ignore = ignored.into_iter().collect();
        let narrow = Settings { line_length: Some(48), ignore, ..settings(Profile::Build) };
        let rewritten = Sources::one("main.f90", &original).rewrite(&narrow);
        let text = rewritten.text();
        assert!(text.lines().all(|line| line.len() <= 48 || original.contains(line)), "{text}");
        rewritten.program().run_on_host(host).assert_prints("PASS");
    }
}

#[test]
fn line_markers_point_the_compiler_at_the_users_line() {
    let text =
        corpus("kernels/k_mixing.f90").replace("  use harness\n", "").replace("b(i) = r", "b(i) = r + undeclared");
    let line = 1 + text.lines().position(|line| line.contains("undeclared")).unwrap();
    let marked = Sources::one("user.f90", &text).rewrite(&Settings { line_markers: true, ..settings(Profile::Build) });
    assert_eq!(marked.count("grid-loop", Status::Applied), 1);
    let log = marked.program().compile_on_host(Host::FlangOpenMp).unwrap_err();
    assert!(log.contains(&format!("user.f90:{line}:")), "{log}");
}

#[test]
fn macros_select_arms() {
    let text = "#ifdef GPU\n!$omp target parallel do private(t)\n#endif\ndo i = 1, 9\nt = i\nend do\nprint *, t\nend\n";
    let moved = |value: Option<Option<&str>>| {
        let macros = value.map(|value| ("GPU".to_owned(), value.map(str::to_owned))).into_iter().collect();
        Sources::one("main.F90", text)
            .rewrite(&Settings { macros, ..settings(Profile::Source) })
            .findings
            .pop()
            .map(|found| found.status)
    };
    assert_eq!(
        [moved(None), moved(Some(Some("1"))), moved(Some(None))],
        [Some(Status::Declined), Some(Status::Applied), None]
    );
}

#[test]
fn awkward_syntax_elsewhere_in_a_file_does_not_block_a_kernel() {
    let free = "subroutine kernel\n!$omp target parallel do private(t)\ndo i = 1, 9\nt = i\nend do\nend\n";
    let fixed: String = free
        .lines()
        .map(|line| if line.starts_with('!') { format!("{line}\n") } else { format!("      {line}\n") })
        .collect();
    for (name, text) in corpus_files("syntax") {
        let file = text.clone() + if name.ends_with(".f") { &fixed } else { free };
        let rewritten = Sources::one(&name, &file).rewrite(&settings(Profile::Source));
        let is_in_kernel = |line: usize| line > text.lines().count();
        let (own, others): (Vec<_>, Vec<_>) =
            rewritten.findings.iter().partition(|finding| is_in_kernel(*finding.lines.start()));
        assert!(own.iter().any(|finding| finding.status == Status::Applied), "{name}: {own:?}");
        assert!(others.is_empty() || text.to_lowercase().contains("$omp"), "{name}: {others:?}");
    }
}

#[test]
fn damaged_files_never_panic_and_always_settle() {
    let samples: Vec<_> = samples().chain(corpus_files("syntax")).collect();
    for seed in support::seeds(0..1500) {
        let mut rng = Rng::with_seed(seed);
        let (name, text) = &samples[rng.usize(..samples.len())];
        let mut lines: Vec<Vec<u8>> = text.lines().map(|line| line.as_bytes().to_vec()).collect();
        for _ in 0..rng.usize(1..4) {
            let (at, other) = (rng.usize(..lines.len()), &samples[rng.usize(..samples.len())].1);
            let column = rng.usize(..=lines[at].len());
            match rng.u8(..4) {
                0 => lines[at].truncate(column),
                1 => lines[at].insert(column, rng.choice(*b"&;!'\"(),:#%=\xe9 1").unwrap()),
                2 => lines.insert(at, rng.choice(other.lines().collect::<Vec<_>>()).unwrap().as_bytes().to_vec()),
                _ => lines[at].clear(),
            }
        }
        let settings = settings(PROFILES[rng.usize(..2)]);
        let once =
            run(name, &lines.join(&b'\n'), &settings).unwrap_or_else(|refusal| panic!("seed {seed}: {refusal}")).text;
        let twice = run(name, &once, &settings).unwrap().text;
        assert!(once == twice, "seed {seed}: a second run changed\n{}", String::from_utf8_lossy(&once));
    }
}

#[test]
fn input_past_a_limit_is_refused_with_the_cause() {
    let cases = [
        ("!$omp target\n\0".to_owned(), "binary"),
        ("!$omp target\r!$omp end target\rend\r".to_owned(), "carriage returns"),
        (format!("!$omp target\n{}", "do\n".repeat(100_000)), "constructs nest deeper"),
        (format!("!$omp target\n{}", "#ifdef X\n".repeat(100_000)), "conditionals nest deeper"),
    ];
    for (text, cause) in cases {
        let refusal = run("main.f90", text.as_bytes(), &Settings::default()).unwrap_err();
        assert!(refusal.0.contains(cause), "{refusal}");
    }
}

#[test]
fn a_statement_past_a_limit_blocks_only_its_region() {
    for value in [format!("{}1{}", "(".repeat(5000), ")".repeat(5000)), format!("1{}", " + 1".repeat(100_000))] {
        let text = format!("!$omp target parallel do private(t)\ndo i = 1, 9\nt = {value}\nend do\nend\n");
        let outcome = run("main.f90", text.as_bytes(), &Settings::default()).unwrap();
        assert!(outcome.findings.iter().any(|finding| finding.message == "line 3 does not parse"));
    }
}
