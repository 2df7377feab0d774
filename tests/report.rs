//! `offlift report`, on programs that the real flang links.

mod sandbox;

use sandbox::{DIRECTIVE_LINE, KERNEL, MAIN, Sandbox, assert_has};
use serde_json::{Value, json};
use support::Program;

const LINK: &str = "$FLANG -O3 k.f90 main.f90";

fn project() -> Sandbox {
    Sandbox::new([("k.f90", KERNEL), ("main.f90", MAIN)])
}

fn kernels(json: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(json).unwrap();
    report["kernels"].as_array().unwrap().clone()
}

/// A program whose only kernel has these clauses and this loop body.
fn with_body(clauses: &str, body: &str) -> String {
    format!(
        "program main
  real(8) :: a(4000, 100), t(100)
  n = command_argument_count()
  !$omp target teams distribute parallel do private(t) {clauses}
  do i = 1, n
{body}
  end do
  print *, a(1, 1)
end program
"
    )
}

/// Keeps a hundred values alive in a team so large that each thread gets 128 registers.
fn spilling() -> String {
    let body = "!dir$ unroll\ndo k = 1, 100\nt(k) = a(i, k)\nend do\n!dir$ unroll\ndo k = 1, 100\na(n*i, k) = t(101 - k)\nend do";
    with_body("thread_limit(1024)", &format!("block\nreal(8) :: t(100)\n{body}\nend block"))
}

/// Shares so much memory within a team that it limits the occupancy, which flang has no way to ask for.
const SHARING: &str = "\
#include <omp.h>
double shared[3000] __attribute__((loader_uninitialized));
#pragma omp allocate(shared) allocator(omp_pteam_mem_alloc)
#pragma omp declare target enter(shared)
int main(int count, char **words) {
  double a[3000];
#pragma omp target teams thread_limit(256) map(a)
#pragma omp parallel
  {
    shared[omp_get_thread_num() * count] = a[omp_get_thread_num()];
#pragma omp barrier
    a[omp_get_thread_num()] = shared[count];
  }
}
";

/// Links the files for both GPUs, checks each kernel's figures against the compiler's remarks, and returns the rows.
fn checked_against_remarks(files: Vec<(String, String)>, compiler: &str) -> Vec<Value> {
    let sandbox = project();
    files.iter().for_each(|(name, text)| sandbox.write(&format!("src/{name}"), text));
    sandbox.ok(&format!("{compiler} -fopenmp --offload-arch=gfx90a,gfx942 -O3 -fopenmp-version=52 src/* -o app"));
    let rows = kernels(&sandbox.ok("offlift report app app --format json --deny-regressions"));
    let program = Program::from_files(files);
    for arch in ["gfx90a", "gfx942"] {
        let reported: Vec<_> = rows.iter().filter(|row| row["arch"] == arch).map(|row| &row["before"]).collect();
        let remarks = program.resources(arch).unwrap();
        assert_eq!(reported.len(), remarks.len());
        for said in remarks {
            let found =
                reported.iter().find(|found| found["symbol"].as_str().unwrap().ends_with(&said.kernel)).unwrap();
            assert_eq!(
                json!(["vgprs", "agprs", "scratch", "dynamic_stack", "spills", "occupancy"].map(|name| &found[name])),
                json!([said.vgprs, said.agprs, said.scratch, said.dynamic_stack, said.spills, said.occupancy]),
                "{arch} {}",
                said.kernel
            );
        }
    }
    rows
}

#[test]
fn the_figures_are_those_of_the_compilers_remarks() {
    let mut files = support::corpus_files("kernels");
    files.last_mut().unwrap().1 = spilling();
    let rows = checked_against_remarks(files, "flang-22");
    let flux = &rows.iter().find(|row| row["procedure"] == "k_flux16::kernel").unwrap()["before"];
    assert_has(flux["calls"][0]["name"].as_str().unwrap(), "omp_par");
    assert_eq!(flux["mode"], "spmd");
}

#[test]
fn shared_memory_limits_the_occupancy() {
    let files = vec![("main.c".to_owned(), SHARING.to_owned())];
    assert_eq!(checked_against_remarks(files, "clang-22 -nogpuinc")[0]["before"]["occupancy"], 2);
}

#[test]
fn calls_are_followed_through_other_functions() {
    let procedure = |name: &str, body: &str| {
        format!("subroutine {name}(x)\n!$omp declare target\nreal(8) :: x\n!dir$ noinline\n{body}\nend subroutine\n")
    };
    let main = with_body("", "!dir$ noinline\ncall outer(a(i, 1))");
    let sandbox = Sandbox::new([(
        "p.f90",
        procedure("inner", "x = x*x") + &procedure("outer", "call inner(x)\nx = x + 1") + &main,
    )]);
    let rows = kernels(&sandbox.ok("$FLANG -O3 p.f90 -o app; offlift report app app --format json"));
    assert_eq!(rows[0]["after"][0]["calls"].as_array().unwrap().len(), 2);
}

#[test]
fn each_kind_of_regression_is_denied_and_its_cure_is_not() {
    let generic = "real(8) :: a(9)\n!$omp target teams\n!$omp parallel\na(1) = 1\n!$omp end parallel\n\
                   !$omp end target teams\nend\n";
    let dynamic = with_body("", "block\nreal(8) :: v(n)\nv(i) = 1\na(i, 1) = v(n)\nend block");
    let sandbox = Sandbox::new([
        ("plain.f90", with_body("", "a(i, 1) = 1")),
        ("spills.f90", spilling()),
        ("dynamic-stack.f90", dynamic),
        ("generic-mode.f90", generic.to_owned()),
    ]);
    sandbox.ok("$FLANG -O3 plain.f90 -o plain; $FLANG -O3 spills.f90 -o spills
                $FLANG -O3 dynamic-stack.f90 -o dynamic-stack
                $FLANG -O0 generic-mode.f90 -o generic-mode");
    for kind in ["spills", "dynamic-stack", "generic-mode"] {
        let denied = sandbox.exits(1, &format!("offlift report plain {kind} --format json --deny-regressions"));
        assert!(kernels(&denied.stdout)[0]["regressions"].as_array().unwrap().contains(&json!(kind)), "{denied:?}");
        assert_has(&denied.stderr, "main program:4");
        sandbox.ok(&format!("offlift report plain {kind}; offlift report {kind} plain --deny-regressions"));
    }
}

#[test]
fn a_build_command_runs_without_and_with_offlift() {
    let sandbox = project();
    let build = format!("--build 'offlift wrap {LINK} -o app' --program app");
    let built = kernels(&sandbox.ok(&format!("offlift report {build} --format json --deny-regressions")));
    assert_eq!((&built[0]["file"], &built[0]["line"]), (&json!("k.f90"), &json!(DIRECTIVE_LINE)));
    assert_ne!(built[0]["before"], built[0]["after"][0]);

    // The first run was stock flang's, and the second left its program in place.
    let by_hand = sandbox.ok(&format!("{LINK} -o stock; offlift report stock app --source k.f90 --format json"));
    assert_eq!(kernels(&by_hand), built);
    let table = sandbox.ok("offlift report stock app");
    assert_has(&table, &format!("mixing::mix:{DIRECTIVE_LINE}"));
    assert_has(&table, "spmd → generic-spmd");
}

#[test]
fn the_as_written_baseline_keeps_the_link_option_and_the_loops() {
    let sandbox =
        Sandbox::new([("harness.f90", support::corpus("kernels/harness.f90")), ("main.f90", "end".to_owned())]);
    ["k_flux8.f90", "k_flux16.f90"]
        .iter()
        .for_each(|name| sandbox.write(name, support::corpus(&format!("kernels/{name}"))));
    let baseline = |name: &str| {
        let build = "--build 'offlift wrap $FLANG -O3 *.f90 -o app' --program app";
        let before =
            &kernels(&sandbox.ok(&format!("offlift report {build} --baseline {name} --format json")))[0]["before"];
        (before["calls"].as_array().unwrap().len(), before["mode"].clone())
    };
    assert_eq!([baseline("stock"), baseline("as-written")], [(1, json!("spmd")), (0, json!("spmd"))]);
}

#[test]
fn a_baseline_with_cures_serves_code_that_stock_flang_rejects() {
    let sandbox = Sandbox::new([("p.f90", support::corpus("defects/firstprivate_scalar.f90"))]);
    let report = "offlift report --build 'offlift wrap $FLANG -O3 p.f90 -o app' --program app";
    sandbox.refuses(report, "--baseline as-written");
    assert_has(&sandbox.ok(&format!("{report} --baseline as-written")), "p.f90:");
}

#[test]
fn the_parts_of_a_split_region_share_its_row() {
    let files = [("harness.f90", "kernels/harness.f90"), ("k_scan.f90", "kernels/k_scan.f90")];
    let sandbox = Sandbox::new(files.map(|(name, path)| (name, support::corpus(path))));
    let build = "--build 'offlift wrap $FLANG -O3 -fopenmp-version=52 *.f90 -o app' --program app";
    let rows =
        kernels(&sandbox.ok(&format!("echo end >main.f90; offlift report {build} --format json --deny-regressions")));
    assert_eq!((rows.len(), &rows[0]["file"]), (1, &json!("k_scan.f90")));
    assert!(rows[0]["after"].as_array().unwrap().len() > 1);
}

#[test]
fn kernels_are_traced_through_macros_fixed_form_and_continuations() {
    let directive = "!$omp target teams distribute parallel do";
    let in_macro = KERNEL.replace(directive, "LOOP").replace("  implicit none", &format!("#define LOOP {directive}"));
    let fixed = "      subroutine old(a)\n      real a(9), t(4)\nc$omp target parallel do private(t)\n      do i = 1, 9\n      \
                 t(i/3 + 1) = i\n      a(i) = t(i/3 + 1)\n      end do\n      end\n";
    let continued = "subroutine folded(a)\n!$omp &\n!$omp target map(a)\na = 1\n!$omp end target\nend\n";
    let sandbox = Sandbox::new([("a.f", fixed), ("b.f90", continued), ("k.F90", &in_macro), ("main.f90", MAIN)]);
    let report = "offlift report --build 'offlift wrap $FLANG -O3 *.[fF]* -o app' --program app --format json";
    let rows = kernels(&sandbox.ok(report));
    let places: Vec<_> = rows.iter().map(|row| json!([row["file"], row["line"]])).collect();
    assert_eq!(places, [json!(["b.f90", 2]), json!(["k.F90", DIRECTIVE_LINE]), json!(["a.f", 3])]);
}

#[test]
fn the_page_stands_alone_and_keeps_the_users_text_as_text() {
    let source = KERNEL.replace("    do i = 1, n\n", "    do i = 1, n\n      ! <script>a && b</script>\n");
    let sandbox = Sandbox::new([("<b>.f90", source.as_str()), ("main.f90", MAIN)]);
    sandbox.ok("offlift report --format html -o report.html --program app \
                --build 'offlift wrap $FLANG -O3 \"<b>.f90\" main.f90 -o app'");
    let page = sandbox.read("report.html");
    for part in
        ["&lt;b&gt;.f90:11", "&lt;script&gt;a &amp;&amp; b", "<del>-    !$omp target teams distribute", "<ins>+"]
    {
        assert_has(&page, part);
    }
    for part in ["<script", "src=", "<link", "url(", "http"] {
        assert!(!page.contains(part), "{part}");
    }
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let sandbox = project();
    sandbox.ok(&format!("{LINK} -o app; $FLANG -c k.f90; flang-22 k.f90 main.f90 -o host"));
    sandbox.ok("flang-22 -fopenmp --offload-arch=gfx942 -O3 k.f90 main.f90 -o other");
    for (arguments, reason) in [
        ("app missing", "cannot read missing"),
        ("app k.f90", "not a 64-bit ELF file"),
        ("app host", "no device code"),
        ("app k.o", "not linked yet"),
        ("app other", "for gfx90a and the second for gfx942"),
        ("app app -o ./app", "would overwrite app"),
        ("--build true --program app", "did not write app"),
        ("--build 'touch app' --program app", "no kernel went through"),
        ("--build 'echo broken; false' --program app", "broken"),
    ] {
        sandbox.refuses(&format!("offlift report {arguments}"), reason);
    }
}

#[test]
fn a_damaged_program_never_crashes_the_report() {
    let sandbox = project();
    sandbox.ok(&format!("{LINK} -o app"));
    let whole = sandbox.bytes("app");
    let start = memchr::memmem::find(&whole, b"\x10\xff\x10\xad").unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let mut refused = 0;
    for _ in 0..100 {
        let mut damaged = whole.clone();
        let span = 1 << random.u32(6..15);
        (0..4).for_each(|_| damaged[start + random.usize(..span)] = random.choice([0, 1, 0x7f, 0xff]).unwrap());
        sandbox.write("damaged", damaged);
        let ran = sandbox.run("offlift report app damaged --format html");
        assert!(matches!(ran.code, Some(0 | 2)), "{}", ran.stderr);
        refused += usize::from(ran.code == Some(2));
    }
    assert!(refused > 0);
}
