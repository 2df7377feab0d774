//! Each way to install offlift, used outside the checkout.

mod sandbox;

use sandbox::{KERNEL, Sandbox, assert_has, python_tool};

/// Copies the working tree into a repository of its own, `origin`.
const CLONE: &str = r#"
    mkdir origin
    git -C "$REPOSITORY" ls-files -z --cached --others --exclude-standard -- ':!corpus' |
        tar -C "$REPOSITORY" --null --ignore-failed-read -T - -c | tar -C origin -x
    (cd origin; git init -q; git add .; git commit -qm offlift)"#;

/// Runs a script whose release builds are unoptimised and share one folder, which keeps them short.
fn build(sandbox: &Sandbox, script: &str) -> String {
    let target = format!("{}/install", env!("CARGO_TARGET_TMPDIR"));
    sandbox.ok(&format!(
        "export CARGO_TARGET_DIR={} CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off
        mkdir -p \"$CARGO_TARGET_DIR\"; exec 9> \"$CARGO_TARGET_DIR/test.lock\"; flock 9
        {script}",
        shlex::try_quote(&target).unwrap()
    ))
}

fn installs(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_kernel();
    build(&sandbox, script);
    sandbox.ok("installed/bin/offlift wrap $FLANG -c k.f90");
    assert!(sandbox.has_grid_loops("k.o"));
    sandbox
}

#[test]
fn cargo_installs_from_git() {
    installs(&format!("{CLONE}; cargo install --locked --git \"file://$PWD/origin\" --root installed offlift"));
}

#[test]
fn cargo_installs_the_packaged_crate() {
    let sandbox = installs(
        "cargo package --package offlift --locked --allow-dirty --no-verify --manifest-path \"$REPOSITORY/Cargo.toml\"
        mkdir crate; tar -C crate --strip-components 1 -xmf \"$CARGO_TARGET_DIR/package/offlift-$CARGO_PKG_VERSION.crate\"
        cargo install --locked --path crate --root installed",
    );
    assert_eq!(sandbox.ok("cd crate; ls LICENSE*"), "LICENSE-APACHE\nLICENSE-MIT\n");
    assert!(!sandbox.path("crate/tests").exists(), "the emulator is not published");
}

#[test]
fn pip_installs_the_wheel() {
    let sandbox = installs(&format!(
        "{} build --release --manifest-path \"$REPOSITORY/Cargo.toml\" --out wheels
        python3 -m venv installed; installed/bin/pip install --no-index wheels/*.whl",
        python_tool("maturin")
    ));
    assert_has(&sandbox.ok("find installed -path '*/offlift-*.dist-info/*'"), "LICENSE-MIT");
}

#[test]
fn the_pre_commit_hooks_check_and_fix() {
    let sandbox = Sandbox::new([("project/k.F90", KERNEL), ("project/notes.txt", KERNEL)]);
    let fixed = sandbox.fixed("project/k.F90");
    let script = format!(
        "{CLONE}; export PRE_COMMIT_HOME=$PWD/home; cd project; git init -q
        echo \"repos: [{{repo: $OLDPWD/origin, rev: $(git -C ../origin rev-parse HEAD), hooks: [id: offlift-check, id: offlift-fix]}}]\" > .pre-commit-config.yaml
        for attempt in first second; do git add .; {} run --color never || true; done",
        python_tool("pre-commit")
    );
    let log = build(&sandbox, &script);
    let verdicts: Vec<_> =
        log.lines().filter(|line| line.starts_with("offlift ")).filter_map(|line| line.rsplit('.').next()).collect();
    assert_eq!(verdicts, ["Failed", "Failed", "Passed", "Passed"], "{log}");
    assert_eq!([sandbox.read("project/k.F90"), sandbox.read("project/notes.txt")], [&fixed, KERNEL]);
}
