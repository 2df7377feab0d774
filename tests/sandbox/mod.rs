//! A temporary folder in which a test uses offlift as a user does, from a shell.

// Each test crate uses its own part of this module.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

const EMULATE: &str = r#"emulate() { "$REPOSITORY"/tests/emulator/run "$@"; }"#;

/// A module that both profiles rewrite.
pub const KERNEL: &str = "\
module mixing
  implicit none
contains
  subroutine mix(n, a, b)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n)
    real(8), intent(out) :: b(n)
    real(8) :: t(16), u(16)
    integer :: i, k

    !$omp target teams distribute parallel do private(t, u, k) map(to: a) map(from: b)
    do i = 1, n
      do k = 1, 16
        t(k) = a(i) + k
        u(k) = a(i)*k
      end do
      b(i) = 0
      do k = 1, 16
        b(i) = b(i) + t(k)*u(17 - k)
      end do
    end do
  end subroutine mix
end module mixing
";
/// The line of [`KERNEL`]'s directive.
pub const DIRECTIVE_LINE: usize = 11;

/// Prints [`CHECKSUM`] if [`KERNEL`] is right.
pub const MAIN: &str = "\
program main
  use mixing
  real(8) :: a(1000), b(1000)
  a = 1
  call mix(size(a), a, b)
  print '(a, i0)', 'checksum ', nint(sum(b))
end program main
";
pub const CHECKSUM: &str = "checksum 952000\n";

pub struct Sandbox(TempDir);

#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new<T: AsRef<[u8]>>(files: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        let sandbox = Self(TempDir::new().expect("a temporary folder"));
        files.into_iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// Holds [`KERNEL`] as `k.f90`.
    pub fn with_kernel() -> Self {
        Self::new([("k.f90", KERNEL)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().expect("it is in the sandbox")).expect("a new folder");
        fs::write(self.path(name), text).expect("the sandbox is writable");
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.bytes(name)).into_owned()
    }

    /// A bash that has `offlift` on its path, `$REPOSITORY`, and in `$FLANG` a compiler command for a GPU.
    /// Its function `emulate` runs a program on the emulator.
    pub fn shell(&self, script: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_offlift")).parent().expect("it is in a folder");
        let mut bash = Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", &format!("{EMULATE}\n{script}")])
            .current_dir(&self.0)
            .stdin(Stdio::null());
        bash.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").expect("PATH is set")));
        bash.env("REPOSITORY", REPOSITORY).env("FLANG", "flang-22 -fopenmp --offload-arch=gfx90a");
        for role in ["AUTHOR", "COMMITTER"] {
            bash.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@localhost");
        }
        bash.env_remove("CLICOLOR_FORCE");
        bash
    }

    pub fn run(&self, script: &str) -> Ran {
        let output = self.shell(script).output().expect("bash starts");
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(&self, code: i32, script: &str) -> Ran {
        let ran = self.run(script);
        assert_eq!(ran.code, Some(code), "{script}\n{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// The standard output of a script that must succeed.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        self.exits(0, script).stdout
    }

    /// Asserts that a script exits with 2 and says why.
    #[track_caller]
    pub fn refuses(&self, script: &str, reason: &str) -> Ran {
        let ran = self.exits(2, script);
        assert_has(&ran.stderr, reason);
        ran
    }

    /// What `offlift fix` makes of a file.
    pub fn fixed(&self, name: &str) -> String {
        let fixed = self.ok(&format!("offlift rewrite --profile source '{name}'"));
        assert_ne!(fixed, self.read(name));
        fixed
    }

    /// Whether an object's kernels are grid loops, not the worksharing loops that they were written as.
    pub fn has_grid_loops(&self, object: &str) -> bool {
        let symbols = self.read(object);
        assert_has(&symbols, "__omp_offloading_");
        !symbols.contains("__kmpc_distribute_for_static_loop")
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// The path of a program from `requirements.txt`, which the first caller installs.
pub fn python_tool(name: &str) -> String {
    let tools = format!("{}/python-tools", env!("CARGO_TARGET_TMPDIR"));
    let script = r#"
        exec 9>"$TOOLS.lock" && flock 9
        wanted=$REPOSITORY/tests/sandbox/requirements.txt
        cmp -s "$wanted" "$TOOLS/requirements.txt" && exit
        python3 -m venv --clear "$TOOLS"
        "$TOOLS/bin/pip" install --quiet --disable-pip-version-check -r "$wanted"
        cp "$wanted" "$TOOLS""#;
    assert!(Sandbox::with_kernel().shell(script).env("TOOLS", &tools).status().expect("bash starts").success());
    shlex::try_quote(&format!("{tools}/bin/{name}")).expect("a path has no NUL").into_owned()
}
