//! Seeded loop nests with random clauses. The rewritten program on the emulator must print what the
//! original prints when it runs serially. `OFFLIFT_SEEDS=FIRST..END` tries other seeds.

use fastrand::Rng;
use indoc::formatdoc;
use itertools::Itertools;
use offlift::{Profile, Status};
use rayon::prelude::*;
use support::engine::rewrite;
use support::{Device, Host, Program};

const KERNELS_PER_PROGRAM: usize = 8;

/// Directives from the outside inwards. The last takes the loop.
const FORMS: [&[&str]; 9] = [
    &["target teams distribute parallel do"],
    &["target teams distribute parallel do"],
    &["target teams distribute parallel do simd"],
    &["target teams loop"],
    &["target parallel do"],
    &["target", "teams distribute parallel do"],
    &["target teams", "distribute parallel do"],
    &["target", "teams", "distribute parallel do"],
    &["target parallel", "do"],
];

struct Loop {
    kind: u8,
    header: String,
    /// The number of the current iteration, from 1.
    position: String,
    runs: bool,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_loop(rng: &mut Rng, index: &str, most: i64, unit_step: bool) -> Loop {
    let kind = if unit_step { pick(rng, &[4, 4, 8]) } else { pick(rng, &[1, 2, 4, 8]) };
    let step = if unit_step { 1 } else { pick(rng, &[1, 2, 3, -1, -2]) };
    let most = if kind == 1 { most.min(30) } else { most };
    let count = if rng.u8(..12) == 0 { rng.i64(-3..=0) } else { rng.i64(1..=most) };
    let first = match (kind, rng.u8(..4)) {
        (4, 0) => 2_147_483_646 - 3 * most - 12,
        (8, 0) => 5_000_000_000,
        _ => rng.i64(-9..9),
    };
    let last = first + (count - 1) * step + rng.i64(0..step.abs()) * step.signum();
    // `zero` is a variable, so that a bound need not be a constant.
    let mut spell = |value: i64| format!("{value}_{kind}{}", if rng.bool() { " + zero" } else { "" });
    let (from, to) = (spell(first), spell(last));
    let by = if step == 1 { String::new() } else { format!(", {}", spell(step)) };
    Loop {
        kind,
        runs: count > 0,
        header: format!("{index} = {from}, {to}{by}"),
        position: format!("1 + ({index} - ({first}_8))/({step})"),
    }
}

fn random_kernel(rng: &mut Rng, number: usize) -> String {
    let (form, depth, unit_steps) = (pick(rng, &FORMS), rng.usize(1..=4), rng.bool());
    let most = [900, 40, 12, 6][depth - 1];
    let loops: Vec<_> = (0..depth).map(|at| random_loop(rng, &format!("i{at}"), most, unit_steps)).collect();
    let words = form.join(" ");
    let mut clauses = vec![Vec::new(); form.len()];
    let mut add = |leaf: &str, clause: String| {
        if let Some(at) = form.iter().position(|directive| directive.split(' ').any(|word| word == leaf)) {
            clauses[at].push(clause);
        }
    };
    let inner = form[form.len() - 1].rsplit(' ').next().unwrap();
    add(inner, format!("collapse({depth}) private(t, u, k)"));
    add("target", "map(tofrom: r)".into());
    let reduction = pick(rng, &[None, Some("+"), Some("max"), Some("ieor")]);
    if let Some(operator) = reduction {
        add(inner, format!("reduction({operator}: s)"));
        if form.len() > 1 {
            add("target", "map(tofrom: s)".into());
        }
        if form[form.len() - 1].starts_with("distribute") {
            add("teams", format!("reduction({operator}: s)"));
        }
    }
    let (has_first, has_last) = (
        rng.u8(..4) == 0,
        form.len() == 1 && inner != "loop" && rng.u8(..4) == 0 && loops.iter().all(|each| each.runs),
    );
    if has_first && inner != "loop" {
        add(inner, "firstprivate(c)".into());
    } else {
        add(inner, "private(c)".into());
    }
    if has_last {
        add(inner, "lastprivate(last)".into());
    }
    let optional = [
        ("teams", format!("num_teams({})", rng.u8(1..6))),
        ("teams", format!("thread_limit({})", pick(rng, &[32, 64, 128]))),
        ("parallel", format!("num_threads({})", pick(rng, &[1, 32, 64]))),
        ("parallel", "default(shared)".into()),
        (pick(rng, &["target", "parallel"]), format!("if(zero {} 0)", pick(rng, &["==", "/="]))),
        ("target", "device(0)".into()),
        ("target", "depend(inout: r)".into()),
        ("do", format!("schedule({})", pick(rng, &["static", "static, 3", "dynamic", "guided"]))),
    ];
    optional.into_iter().filter(|_| rng.u8(..4) == 0).for_each(|(leaf, clause)| add(leaf, clause));
    let open = form
        .iter()
        .zip(&clauses)
        .map(|(directive, clauses)| format!("!$omp {directive} &\n!$omp& {}", clauses.join(" &\n!$omp& ")))
        .join("\n");
    let open = open.replace(" &\n!$omp& \n", "\n");
    let close =
        form.iter().rev().skip(usize::from(rng.bool())).map(|directive| format!("!$omp end {directive}")).join("\n");
    let (headers, ends, cycle): (String, String, _) = match rng.u8(..3) {
        0 => (
            loops.iter().map(|each| format!("do 10 {}\n", each.header)).collect(),
            "10 continue".into(),
            "goto 10".to_owned(),
        ),
        1 => (
            loops.iter().enumerate().map(|(at, each)| format!("l{at}: do {}\n", each.header)).collect(),
            (0..depth).rev().map(|at| format!("end do l{at}\n")).collect(),
            format!("cycle l{}", depth - 1),
        ),
        _ => (
            loops.iter().map(|each| format!("do {}\n", each.header)).collect(),
            "end do\n".repeat(depth),
            "cycle".into(),
        ),
    };
    let element = format!("r({})", loops.iter().map(|each| &each.position).join(", &\n"));
    let update = match reduction {
        Some("+") => "s = s + u".into(),
        Some(function) => format!("s = {function}(s, u)"),
        None => String::new(),
    };
    let skip =
        if rng.bool() && !words.ends_with("simd") { format!("if (mod(u, 3_8) == 0) {cycle}") } else { String::new() };
    formatdoc! {"
        subroutine kernel{number}(zero)
        implicit none
        integer(1) :: zero
        {indices}
        integer :: k
        integer(8) :: r({shape}), t(3), u, s, c(2), last
        c = 1
        last = 0
        r = 0
        s = 1
        {open}
        {headers}do k = 1, 3
        t(k) = k*({mix})
        end do
        u = t(1) + t(2 + mod(abs(t(1)), 2_8))
        c(1) = u
        u = c(1){times}
        {keep}
        {skip}
        {element} = u + &
        {element}
        {update}
        {ends}
        {close}
        print *, {number}, s, last, count(r /= 0), sum(reshape(mod(r, 1009_8), [size(r)])*[(mod(k, 13), k = 1, size(r))])
        end subroutine
        ",
        times = if has_first && inner != "loop" { "*c(2)" } else { "" },
        keep = if has_last { "last = u" } else { "" },
        indices = loops.iter().enumerate().map(|(at, each)| format!("integer({}) :: i{at}", each.kind)).join("\n"),
        shape = vec![most.to_string(); depth].join(", "),
        mix = (0..depth).map(|at| format!("{}_8*i{at}", 2 * at + 3)).join(" + "),
    }
}

fn random_program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let kernels = (0..KERNELS_PER_PROGRAM).map(|number| random_kernel(&mut rng, number)).join("\n");
    let calls = (0..KERNELS_PER_PROGRAM).map(|number| format!("call kernel{number}(0_1)")).join("\n");
    format!("{kernels}\nprogram main\n{calls}\nend program\n")
}

#[test]
fn rewritten_loops_do_what_serial_loops_do() {
    support::seeds(0..4).into_par_iter().for_each(|seed| {
        let text = random_program(seed);
        let expected = Program::new(&text).run_on_host(Host::FlangSerial).assert_succeeded().words();
        for (profile, rules) in
            [(Profile::Source, &["block-private"][..]), (Profile::Build, &["grid-loop", "block-private"])]
        {
            let rewritten = rewrite(&text, profile);
            let device = [Device::Small, Device::Gfx90a, Device::Small, Device::Gfx942][seed as usize % 4];
            let run = rewritten.program().link_option().on(device).emulate();
            assert!(
                run.prints(&expected),
                "seed {seed}, {profile:?}: wanted\n{expected}\ngot {run}\n{}",
                rewritten.text()
            );
            // `grid-loop` leaves the loops that reduce across teams to `block-private`.
            let applied = rules.iter().map(|rule| rewritten.count(rule, Status::Applied)).sum::<usize>();
            assert!(applied >= KERNELS_PER_PROGRAM / 2, "seed {seed}: {:#?}", rewritten.findings);
        }
    });
}
