//! Seeded kernels written for a CPU: one team, outer loops shared, and inner loops that may depend on themselves.
//! Their arrays come as every kind that has a descriptor, and their reductions have every operator.

use fastrand::Rng;
use indoc::formatdoc;
use itertools::Itertools;
use offlift::{Profile, Status};
use rayon::prelude::*;
use support::engine::rewrite;
use support::{Device, Host, Program};

const KERNELS_PER_PROGRAM: usize = 8;

/// How a procedure declares `a` and `b`, and what its caller passes for one. `g` is the array, or its parent.
const ARRAYS: [(&str, &str); 5] = [
    ("integer :: @(0:, -1:)", "g@"),
    ("integer :: @(0:, -1:)", "g@(70:0:-1, :)"),
    ("integer, allocatable :: @(:, :)", "g@"),
    ("integer, pointer :: @(:, :)", "p@"),
    ("integer :: @(0:70, -1:40)", "g@"),
];

/// Bodies for the loop over `i`. Only some of them have independent iterations.
const BODIES: [&str; 10] = [
    "a(i, j) = b(i - 1, j) + b(i + 1, j - 1) + size(b, 1)",
    "a(i, j) = a(i, j) + b(i, j)",
    "a(i, j) = a(i - 1, j) + b(i, j)",
    "a(i, j) = a(i + 1, j) + b(i, j)",
    "a(0, j) = a(0, j) + b(i, j)",
    "t = b(i, j)\na(i, j) = a(i, j) + t*t",
    "if (i == 1) t = 0\nt = t + b(i, j)\na(i, j) = t",
    "t = i/2\na(t, j) = a(t, j) + b(i, j)",
    "a(i, j) = 0\ndo k = 0, 1\na(i + k, j) = a(i + k, j) + b(i, j)\nend do",
    "if (b(i, j) > 50) a(n + 1 - i, j) = lbound(a, 2)",
];

const OPERATORS: [&str; 6] = ["+", "max", "min", "ior", "ieor", "iand"];

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

/// With the clauses of its directive.
fn nest(rng: &mut Rng) -> (String, String) {
    let mut body = pick(rng, &BODIES).to_string();
    if rng.bool() {
        body = body.replace("a(", "@(").replace("b(", "a(").replace("@(", "b(");
    }
    match rng.u8(..5) {
        0 => ("collapse(2)".into(), "do i = 1, n\ndo j = 1, m\na(i, j) = a(i, j) + i*b(i, j)\nend do\nend do".into()),
        _ => ("private(t)".into(), format!("do j = 1, m\ndo i = 1, n\n{body}\nend do\nend do")),
    }
}

fn reduction(rng: &mut Rng) -> String {
    let operator = *pick(rng, &OPERATORS);
    let (item, element) = *pick(
        rng,
        &[
            ("few", "few(iand(i, 3))"),
            ("many", "many(iand(i*j, 63))"),
            ("run", "run(i, 2)"),
            ("run(:n, 1:2)", "run(i, 1)"),
            ("s", "s"),
        ],
    );
    let update =
        if operator == "+" { format!("{element} + b(i, j)") } else { format!("{operator}({element}, b(i, j))") };
    let (directive, more) =
        (pick(rng, &["teams distribute ", ""]), pick(rng, &["", "", "if(target: n > 0)", "firstprivate(own)"]));
    formatdoc! {"
        !$omp target {directive}parallel do reduction({operator}: {item}) {more}
        do j = 1, m
        do i = 1, n
        {change}{element} = {update}
        end do
        end do",
        change = if more.starts_with("first") { "own(1) = j\n" } else { "" },
    }
}

fn kernel(rng: &mut Rng) -> String {
    let mut shared = |directive: &str| {
        let (clauses, loops) = nest(rng);
        format!("!$omp {directive} {clauses}\n{loops}")
    };
    let forms = [
        shared("target parallel do"),
        shared("target teams distribute parallel do"),
        [(); 3].map(|()| shared("target teams distribute parallel do")).join("\n"),
        format!("!$omp target\n{}\n{}\n!$omp end target", shared("parallel do"), shared("parallel do")),
        format!(
            "!$omp target parallel map(s)\n{}\nif (m + s > 67) then\n{}\nelse\n{}\nend if\n!$omp end target parallel",
            shared("do"),
            shared("do"),
            shared("do")
        ),
        "!$omp target\na(1:n, 1:m) = a(1:n, 1:m) + b(0:n - 1, 1:m)\nb(1:n, 1:m) = a(1:n, 1:m)\n!$omp end target"
            .to_owned(),
    ];
    if rng.u8(..3) == 0 { reduction(rng) } else { pick(rng, &forms).clone() }
}

fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (mut procedures, mut calls) = (String::new(), String::new());
    for number in 0..KERNELS_PER_PROGRAM {
        let [(a, for_a), (b, for_b)] = ["a", "b"].map(|name| {
            let (declaration, actual) = pick(&mut rng, &ARRAYS);
            (declaration.replace('@', name), actual.replace('@', name))
        });
        procedures += &formatdoc! {"
            subroutine kernel{number}(a, b, n, m)
            {a}
            {b}
            integer :: n, m, i, j, k, t, s, few(0:3), many(0:63), run(n, 2), own(2)
            s = 37; few = 37; many = 37; run = 37; own = 0
            {}
            print *, s, few, sum(many*[(k, k = 1, 64)]), sum(run(:, 1)), sum(run(:, 2))
            end subroutine
            ",
            kernel(&mut rng),
        };
        let call = format!("call kernel{number}({for_a}, {for_b}, {}, {})", rng.u8(..70), rng.u8(20..40));
        // OpenMP cannot map an array with gaps, but can find one inside another.
        let call = match call.contains(':') || rng.bool() {
            true => format!("!$omp target data map(ga, gb)\n{call}\n!$omp end target data"),
            false => call,
        };
        calls += &format!("call fill()\n{call}\ncall show()\n");
    }
    formatdoc! {"
        module kernels
        contains
        {procedures}end module
        program main
        use kernels
        integer, allocatable, target :: ga(:, :), gb(:, :)
        integer, pointer :: pa(:, :), pb(:, :)
        allocate (ga(0:70, -1:40), gb(0:70, -1:40))
        pa => ga
        pb => gb
        {calls}contains
        subroutine fill()
        ga = reshape([(mod(i*7, 101), i = 1, size(ga))], shape(ga))
        gb = 100 - ga(70:0:-1, :)
        end subroutine
        subroutine show()
        print *, sum(reshape(iand(ga + 3*gb, 1023), [size(ga)])*[(mod(i, 13), i = 1, size(ga))])
        end subroutine
        end program
    "}
}

#[test]
fn spread_and_reordered_loops_do_what_serial_loops_do() {
    support::seeds(0..4).into_par_iter().for_each(|seed| {
        let text = program(seed);
        let expected = Program::new(&text).run_on_host(Host::GfortranSerial).assert_succeeded().words();
        let rewritten = rewrite(&text, Profile::Build);
        let run = rewritten.program().link_option().on([Device::Small, Device::Gfx90a][seed as usize % 2]).emulate();
        assert!(run.prints(&expected), "seed {seed}: wanted\n{expected}\ngot {run}\n{text}");
        let counts =
            ["all-teams", "loop-order", "fuse", "descriptors"].map(|rule| rewritten.count(rule, Status::Applied));
        assert!(counts.iter().sum::<usize>() >= KERNELS_PER_PROGRAM, "seed {seed}: {}", counts.iter().join(", "));
    });
}
