//! `rewrite`, `diff`, `check` and `fix`, and the settings that they share.

mod sandbox;

use sandbox::{DIRECTIVE_LINE, KERNEL, Sandbox, assert_has, python_tool};
use serde_json::Value;

const PLAIN: &str = "program plain\nend program plain\n";

#[test]
fn check_exits_by_what_would_change() {
    let sandbox = Sandbox::new([("src/k.f90", KERNEL), ("src/plain.f90", PLAIN)]);
    let ran = sandbox.exits(1, "offlift check");
    assert_has(&ran.stdout, &format!("src/k.f90:{DIRECTIVE_LINE}: block-private: "));
    assert_has(&ran.stderr, "block-private");
    assert_has(&ran.stderr, "1 of 2 files would change");
    assert_eq!(sandbox.read("src/k.f90"), KERNEL);

    assert_has(&sandbox.exits(0, "offlift fix src").stderr, "1 of 2 files changed");
    assert_eq!(sandbox.ok("offlift check src"), "");
    assert_eq!(sandbox.read("src/plain.f90"), PLAIN);
}

#[test]
fn a_bad_file_is_named_and_the_others_are_still_fixed() {
    let sandbox = Sandbox::new([("k.f90", KERNEL), ("binary.f90", "\0\u{1}\0")]);
    let fixed = sandbox.fixed("k.f90");
    let ran = sandbox.refuses("offlift fix binary.f90 missing.f90 k.f90", "cannot read missing.f90");
    assert_has(&ran.stderr, "error: binary.f90: ");
    assert_eq!(sandbox.read("k.f90"), fixed);
}

#[test]
fn patches_apply_and_equal_the_fix_for_any_bytes_and_names() {
    let crlf = KERNEL.replace('\n', "\r\n");
    let latin1 = KERNEL
        .replace("    do i", "    ! caf~ \u{1b}[1m \r x\n    do i")
        .bytes()
        .map(|b| if b == b'~' { 0xE9 } else { b })
        .collect();
    let unended = KERNEL.replace("\nend module mixing\n", "; end module mixing");
    let sandbox = Sandbox::new([
        ("old/crlf.f90", crlf.into_bytes()),
        ("old/bom.f90", format!("\u{feff}{KERNEL}").into_bytes()),
        ("old/sub folder/latin \"1\" é.f90", latin1),
        ("old/unended.F90", unended.into_bytes()),
    ]);
    let ran = sandbox.exits(0, "cp -r old fixed; cp -r old patched; cp -r old repository; offlift fix fixed");
    assert_has(&ran.stderr, "4 of 4 files changed");
    sandbox.ok("cd patched; offlift diff \"$PWD\" | git apply; diff -r . ../fixed");
    sandbox.ok("cd repository; git init -q; (cd sub*; offlift diff ..) | git apply; diff -r -x .git . ../fixed");
}

#[test]
fn colour_is_for_terminals() {
    let sandbox = Sandbox::with_kernel();
    assert!(!sandbox.ok("offlift diff 2>&1").contains('\u{1b}'));
    assert_has(&sandbox.ok("offlift diff --color always"), "\u{1b}[32m+");
    assert_has(&sandbox.ok("env -u NO_COLOR TERM=xterm script -qec 'offlift diff' /dev/null"), "\u{1b}[32m+");
}

#[test]
fn walks_leave_out_ignored_excluded_and_linked_files() {
    let names =
        ["tree/a.f90", "tree/build/b.f90", "tree/vendor/c.f90", "tree/.hidden/d.f90", "tree/e.txt", "outside.f90"];
    let sandbox = Sandbox::new(names.map(|name| (name, KERNEL)));
    sandbox.write("tree/.gitignore", "build/\n");
    sandbox.write("tree/offlift.toml", "exclude = ['vendor']\n");
    sandbox.ok("ln -s ../outside.f90 tree/link.f90; offlift fix tree tree/vendor/c.f90");
    assert_eq!(names.map(|name| sandbox.read(name) != KERNEL), [true, false, false, false, false, false]);
}

#[test]
fn fix_keeps_permissions_and_links() {
    let sandbox = Sandbox::with_kernel();
    let fixed = sandbox.fixed("k.f90");
    let after =
        sandbox.ok("chmod 751 k.f90; ln -s k.f90 l.f90; offlift fix l.f90 k.f90; stat -c %a k.f90; readlink l.f90");
    assert_eq!(after, "751\nk.f90\n");
    assert_eq!(sandbox.read("k.f90"), fixed);
}

#[test]
fn a_failed_write_loses_nothing() {
    let sandbox = Sandbox::with_kernel();
    // With the signal ignored, the limit on file size acts as a full disk.
    sandbox.refuses("trap '' XFSZ; ulimit -f 0; offlift fix", "cannot write k.f90");
    sandbox.refuses("chmod a-w k.f90; offlift fix", "read-only");
    assert_eq!(sandbox.read("k.f90"), KERNEL);
    assert_eq!(sandbox.ok("ls -A"), "k.f90\n");
}

#[test]
fn an_interrupted_fix_leaves_each_file_old_or_new() {
    let sandbox = Sandbox::with_kernel();
    let fixed = sandbox.fixed("k.f90");
    sandbox.ok("mkdir src; for i in {100..299}; do cp k.f90 src/$i.f90; done
        offlift fix src & while kill -0 $! && cmp -s k.f90 src/100.f90; do :; done; kill $! || true; wait");
    assert_eq!(sandbox.read("src/100.f90"), fixed);
    assert_eq!(sandbox.ok("ls -A src").lines().count(), 200);
    assert!((100..300).all(|i| [KERNEL, &fixed].contains(&&*sandbox.read(&format!("src/{i}.f90")))));
}

#[test]
fn standard_input_always_comes_back() {
    let sandbox = Sandbox::with_kernel();
    let filter = "offlift fix --stdin-filename new/k.f90 - < k.f90";
    let ran = sandbox.exits(0, filter);
    assert_eq!((ran.stdout, &*ran.stderr), (sandbox.fixed("k.f90"), ""));

    let half_typed = KERNEL.replace("u(k) = a(i)*k", "u(k) = a(i");
    sandbox.write("k.f90", &half_typed);
    assert_eq!(sandbox.ok(filter), half_typed);

    sandbox.write("offlift.toml", "profile =");
    assert_eq!(sandbox.refuses(filter, "offlift.toml").stdout, half_typed);
}

#[test]
fn a_formatter_does_not_restart_the_rewrite() {
    let sandbox = Sandbox::with_kernel();
    let script = format!(
        "cp \"$REPOSITORY\"/corpus/kernels/* .; offlift fix; cat ./*.f90 > before.txt
        {} --indent 3 --whitespace 4 --case 2 2 2 2 ./*.f90; cat ./*.f90 > after.txt",
        python_tool("fprettify")
    );
    sandbox.ok(&script);
    assert_ne!(sandbox.read("before.txt"), sandbox.read("after.txt"));
    assert_eq!(sandbox.ok("offlift diff"), "");
}

#[test]
fn a_finding_lists_the_other_lines_that_it_names() {
    let kernel = "subroutine s(a, n)\ninteger :: a(n)\n!$omp target teams distribute parallel do\n\
        do i = 1, n\nk = a(i)\na(i) = k*k\nend do\nend\n";
    let sandbox = Sandbox::new([("k.f90", kernel)]);
    let json: Value =
        serde_json::from_str(&sandbox.ok("offlift check --select missing-private --output-format json")).unwrap();
    assert_eq!(json[0]["line"], 5);
    assert_eq!(json[0]["related"], serde_json::json!([{ "file": "k.f90", "line": 3 }]));
}

#[test]
fn findings_come_in_formats_for_ci() {
    let name = "a,b: \"100%\".f90";
    let sandbox = Sandbox::new([(name, KERNEL)]);
    let output = |format| sandbox.exits(1, &format!("offlift check --output-format {format}")).stdout;

    let json: Value = serde_json::from_str(&output("json")).unwrap();
    assert_eq!(json[0]["file"], name);
    assert_eq!(json[0]["line"], DIRECTIVE_LINE);
    assert_eq!([&json[0]["rule"], &json[0]["status"]], ["block-private", "applied"]);

    let sarif: Value = serde_json::from_str(&output("sarif")).unwrap();
    let (run, place) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]);
    assert_eq!(place["artifactLocation"]["uri"], "a%2Cb%3A%20%22100%25%22.f90");
    assert_eq!(place["region"]["startLine"], DIRECTIVE_LINE);
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == run["results"][0]["ruleId"]));

    let annotation =
        format!("::warning title=offlift (block-private),file=a%2Cb%3A \"100%25\".f90,line={DIRECTIVE_LINE},");
    assert_has(&output("github"), &annotation);
}

#[test]
fn declined_rewrites_are_shown_on_request() {
    let sandbox = Sandbox::new([("k.f90", KERNEL.replace("u(16)\n", "u(16), v\n    equivalence (t, v)\n"))]);
    let declined = format!("k.f90:{}: block-private: declined: `t`", DIRECTIVE_LINE + 1);
    for command in ["check", "diff", "rewrite --profile source k.f90"] {
        assert!(!sandbox.run(&format!("offlift {command}")).stderr.contains(&declined));
        assert_has(&sandbox.run(&format!("offlift {command} --show-declined")).stderr, &declined);
    }
}

#[test]
fn modules_come_from_the_tree_or_the_include_path() {
    let kernel = KERNEL.replace("  implicit none", "  use work").replace("real(8) :: t(16), u(16)", "");
    let work = "module work\n  real(8) :: t(16), u(16)\nend module\n";
    let sandbox = Sandbox::new([("app/k.f90", &*kernel), ("lib/work.f90", work), (".gitignore", "build")]);
    sandbox.write("build/work.f90", work.replace("16", "32"));
    let moves_t = |arguments| sandbox.ok(&format!("offlift diff {arguments}")).contains(":: t(16)");
    assert_eq!(["app", ".", "app -I lib"].map(moves_t), [false, true, true]);

    sandbox.ok("mkdir mod; flang-22 -fsyntax-only -J mod lib/work.f90; offlift rewrite app -I mod -o out --depfile d");
    assert_has(&sandbox.read("d"), "/mod/work.mod");
}

#[test]
fn findings_follow_line_markers() {
    let sandbox = Sandbox::new([("k.f90", format!("# 101 \"k.fypp\"\n{KERNEL}"))]);
    assert_has(&sandbox.exits(1, "offlift check").stdout, &format!("k.fypp:{}: ", 100 + DIRECTIVE_LINE));
}

#[test]
fn rules_can_be_chosen() {
    let sandbox = Sandbox::with_kernel();
    sandbox.exits(1, "offlift check --select block-private");
    sandbox.exits(0, "offlift check --ignore block-private");
    sandbox.exits(0, "offlift check --select unroll");
    sandbox.refuses("offlift check --select blok", "no rule is named `blok`");
}

#[test]
fn the_nearest_settings_file_applies_and_options_override_it() {
    let sandbox = Sandbox::new([("a/deep/k.f90", KERNEL), ("b/k.f90", KERNEL)]);
    sandbox.write("offlift.toml", "\u{feff}ignore = ['block-private']\r\n");
    sandbox.write("b/offlift.toml", "");
    sandbox.exits(0, "cd a/deep; offlift check k.f90");
    sandbox.exits(1, "offlift check b");
    sandbox.exits(1, "offlift check a --select block-private");
    sandbox.exits(1, "offlift check a --config b/offlift.toml");
}

#[test]
fn bad_settings_are_named() {
    let sandbox = Sandbox::with_kernel();
    for (settings, reason) in [
        ("line_length = 80", "unknown field `line_length`"),
        ("select = ['blok']", "no rule is named `blok`"),
        ("define = ['1X']", "`1X` is not the name of a macro"),
        ("profile = 'fast'", "unknown variant `fast`"),
    ] {
        sandbox.write("offlift.toml", settings);
        assert_has(&sandbox.refuses("offlift fix", reason).stderr, "offlift.toml");
    }
}

#[test]
fn the_documented_settings_file_is_valid() {
    let page = std::fs::read_to_string(format!("{}/docs/settings.md", sandbox::REPOSITORY)).unwrap();
    let sandbox = Sandbox::with_kernel();
    sandbox.write("offlift.toml", page.split("```toml").nth(1).unwrap().split("```").next().unwrap());
    sandbox.exits(1, "offlift check");
}

#[test]
fn macros_select_arms() {
    let sandbox = Sandbox::new([("k.F90", format!("#ifdef GPU\n{KERNEL}#endif\n"))]);
    sandbox.exits(1, "offlift check -DGPU");
    sandbox.exits(0, "offlift check -U GPU");
    sandbox.write("offlift.toml", "undefine = ['GPU']");
    sandbox.exits(0, "offlift check");
    sandbox.exits(1, "offlift check -D GPU=1");
}

#[test]
fn only_generated_files_get_line_markers() {
    let sandbox = Sandbox::with_kernel();
    assert_has(&sandbox.ok("offlift rewrite k.f90"), " \"k.f90\"\n");
    for command in
        ["rewrite --no-line-markers k.f90", "rewrite --profile source k.f90", "fix --profile build - < k.f90"]
    {
        let output = sandbox.ok(&format!("offlift {command}"));
        assert!(output != KERNEL && !output.contains('#'), "{command}: {output}");
    }
}

#[test]
fn rewrite_mirrors_a_folder_and_touches_only_what_changed() {
    let sandbox = Sandbox::new([("a b/k.f90", KERNEL), ("plain.f90", PLAIN), ("offlift.toml", "")]);
    let rewrite = "offlift rewrite . -o out --depfile out/all.d";
    sandbox.ok(rewrite);
    assert_eq!(sandbox.read("out/plain.f90"), PLAIN);
    assert_eq!(sandbox.read("out/a b/k.f90"), sandbox.ok("offlift rewrite 'a b/k.f90'"));

    sandbox.ok("find . -type f -exec touch -d 2001-01-01 {} +");
    sandbox.write("Makefile", "include out/all.d\nout/%.f90:\n\t@echo stale\n");
    let stale = |edit| sandbox.ok(&format!("{edit}; make -s 'out/a b/k.f90' out/plain.f90")).lines().count();
    assert_eq!([stale(":"), stale("echo '!' >> 'a b/k.f90'"), stale("touch offlift.toml")], [0, 1, 2]);
    assert_eq!(sandbox.ok(&format!("{rewrite}; find out -name '*.f90' -newermt 2002-01-01")), "out/a b/k.f90\n");
}

#[test]
fn rewrite_overwrites_no_source() {
    let sandbox = Sandbox::new([("a/k.f90", KERNEL), ("b/k.f90", KERNEL)]);
    sandbox.refuses("offlift rewrite a -o a", "would overwrite the source");
    sandbox.refuses("ln -s a/k.f90 link; offlift rewrite a/k.f90 -o link", "would overwrite the source");
    sandbox.refuses("offlift rewrite a b -o out", "would both be written");
    sandbox.refuses("offlift rewrite a", "need -o DIR");
    assert_eq!(sandbox.read("a/k.f90"), KERNEL);
    assert_eq!(sandbox.ok("offlift rewrite a/k.f90 -o /dev/stdout"), sandbox.ok("offlift rewrite a/k.f90"));
}

#[test]
fn explain_lists_every_rule_and_prints_its_page() {
    let sandbox = Sandbox::with_kernel();
    let list = sandbox.ok("offlift explain");
    assert_has(&list, "block-private");
    for rule in offlift::rules::ALL {
        assert_has(&list, rule.summary);
        assert_eq!(sandbox.ok(&format!("offlift explain {}", rule.name)).trim_end(), rule.page().trim_end());
    }
}

#[test]
fn completions_load_and_help_has_examples() {
    let sandbox = Sandbox::with_kernel();
    let script = "set +eu; . <(offlift completions bash); COMP_WORDS=(offlift ''); COMP_CWORD=1
        _offlift offlift '' offlift; printf '%s\n' \"${COMPREPLY[@]}\"";
    let words = sandbox.ok(script);
    assert_has(&words, "wrap\n");
    for command in words.lines().filter(|word| !word.starts_with('-') && *word != "help") {
        assert_has(&sandbox.ok(&format!("offlift {command} --help")), "Examples:");
    }
}
