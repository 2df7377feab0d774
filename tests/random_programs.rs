//! Seeded programs that mix constructs, data sharing, calls into a module, defined operations and array syntax.
//! Under any choice of the rules for speed, the emulator must print what gfortran's serial build does.

use fastrand::Rng;
use indoc::formatdoc;
use itertools::Itertools;
use offlift::Settings;
use rayon::prelude::*;
use support::engine::{PROFILES, Sources, settings};
use support::{Device, Host};

const KERNELS_PER_PROGRAM: usize = 6;
const SPEED_RULES: [&str; 5] = ["block-private", "descriptors", "grid-loop", "inline", "unroll"];

const MODULE: &str = "module physics
  implicit none
  type pair
    integer :: u, v
  end type
  type doubled
    integer :: u
  end type
  interface operator(+)
    module procedure add
  end interface
  interface operator(.mix.)
    module procedure mix
  end interface
  interface assignment(=)
    module procedure double_it, take_first
  end interface
  interface shift
    module procedure shift_one, shift_all
  end interface
contains
  pure type(pair) function add(a, b)
    !$omp declare target
    type(pair), intent(in) :: a, b
    add%u = a%u + b%v
    add%v = a%v - b%u
  end function
  elemental integer function mix(a, b)
    !$omp declare target
    integer, intent(in) :: a, b
    mix = mod(3*a + b, 11)
  end function
  pure subroutine double_it(left, right)
    !$omp declare target
    type(doubled), intent(inout) :: left
    integer, intent(in) :: right
    left%u = mod(left%u + 2*right, 13)
  end subroutine
  pure subroutine take_first(left, right)
    !$omp declare target
    integer, intent(out) :: left
    type(pair), intent(in) :: right
    left = right%u
  end subroutine
  pure subroutine shift_one(x)
    !$omp declare target
    integer, intent(inout) :: x
    x = x + 1
  end subroutine
  pure subroutine shift_all(x)
    !$omp declare target
    integer, intent(inout) :: x(4)
    integer :: k
    do k = 1, 4
      call shift_one(x(k))
    end do
  end subroutine
  elemental subroutine raise(x, by)
    !$omp declare target
    integer, intent(inout) :: x
    integer, intent(in) :: by
    x = x + by
  end subroutine
  pure integer function weigh(x)
    !$omp declare target
    integer, intent(in) :: x(:)
    weigh = mod(x(1) + 2*x(size(x)) + sum(x), 17)
  end function
end module
";

/// Each may read and write the iteration's `t`, `w`, `u`, `m`, `p`, `d` and its column of `r`.
const STATEMENTS: [&str; 30] = [
    "t = t(4:1:-1) + i",
    "t(2:) = t(:3)*2 - u",
    "t = cshift(t, 1) + a(:, i)",
    "t = [u, t(1), m, t(2)]",
    "t = t .mix. t(2)",
    "t(1:3) = mix(t(2:4), t(1))",
    "where (t > 5) t = t - t(1)",
    "forall (j = 1:4) t(j) = t(5 - j) + j",
    "w = spread(t(1:2), 1, 2) + transpose(w)",
    "w(:, 1) = w(2, :) + t(3:4)",
    "u = u + sum(t, mask=t > 2) - maxval(w)",
    "u = dot_product(t, a(:, i)) .mix. u",
    "u = weigh(t(1:3:2)) + weigh(t + 1)",
    "u = u + count(t == t(m)) + c(m)",
    "u = p",
    "m = 1 + modulo(u, 4)",
    "m = maxloc(t, 1)",
    "t(m) = u",
    "p = p + pair(u, t(m))",
    "p%v = p%u - t(3)",
    "d = u",
    "d = t(m)",
    "call shift(t)",
    "call shift(t(m))",
    "call shift(r(:, i))",
    "call raise(t, u)",
    "call raise(t(2:4:2), sum(w))",
    "r(:, i) = r(4:1:-1, i) + t",
    "r(:m, i) = r(5 - m:, i) + 1",
    "t(:m) = t(:m) + a(5 - m:, i)",
];

/// Around the body of the loop over `i`. `@` stands for the data-sharing clauses, and `#` for the reduction.
const FORMS: [[&str; 2]; 8] = [
    ["target teams distribute parallel do @ #", ""],
    ["target teams distribute parallel do @ # if(n > 3)", ""],
    ["target teams distribute parallel do @ # schedule(static, 2) num_teams(3_4)", ""],
    ["target teams distribute @ #", ""],
    ["target teams loop @ #", ""],
    ["target parallel do @ #", ""],
    ["target teams # map(tofrom: s)\n!$omp distribute parallel do @ #", "!$omp end target teams"],
    ["target map(tofrom: s)\n!$omp parallel do @ #", "!$omp end target"],
];

fn random_statements(rng: &mut Rng, depth: usize) -> String {
    let statements = (0..rng.usize(1..4)).map(|_| {
        let statement = STATEMENTS[rng.usize(..STATEMENTS.len())];
        if depth == 2 || rng.bool() {
            return format!("{statement}\nt = mod(t, 97); w = mod(w, 89); u = mod(u, 83)\n");
        }
        let (inner, k) = (random_statements(rng, depth + 1), format!("k{depth}"));
        match rng.u8(..7) {
            0 => format!("if (mod(u, 2) == 0) then\n{inner}else if (any(t > 9)) then\nu = u + 1\nend if\n"),
            1 => format!("do {k} = 1, m\nt({k}) = t({k}) + {k}\n{inner}end do\n"),
            2 => format!("do {k} = 1, 3\nif (t({k}) == 1) exit\n{inner}end do\n"),
            3 => format!("associate (x => m)\ndo {k} = 1, x\nt({k}) = t({k}) + 2\n{inner}end do\nend associate\n"),
            4 => format!("associate (x => t(2:3))\n{inner}t(1:2) = x + t(1)\nend associate\n"),
            5 => format!("block\ninteger :: old(4)\nold = t\n{inner}t = t - old(4:1:-1)\nend block\n"),
            _ => format!("select case (modulo(sum(t), 3))\ncase (0)\nu = 0\ncase default\n{inner}end select\n"),
        }
    });
    statements.collect()
}

fn random_kernel(rng: &mut Rng, number: usize) -> String {
    let [form, end] = FORMS[rng.usize(..FORMS.len())];
    let sharing = match rng.u8(..4) {
        0 if !form.contains("loop") => "default(private) shared(a, r, c, n)",
        1 if !form.contains("loop") => "private(t, w, u, m, p, d) firstprivate(c)",
        _ => "private(t, w, u, m, p, d)",
    };
    let (reduction, update) = match rng.u8(..3) {
        0 => ("reduction(+: s)", "s = s + u - t(1)"),
        1 => ("reduction(max: s)", "if (u > s) s = u"),
        _ => ("", ""),
    };
    formatdoc! {"
        subroutine kernel{number}(n)
        use physics
        implicit none
        integer :: n, i, j, k0, k1, a(4, n), r(4, n), c(4), t(4), w(2, 2), u, m, s
        type(pair) :: p
        type(doubled) :: d
        a = reshape([(mod(i*i, 7), i = 1, 4*n)], [4, n])
        r = 1; c = [3, 1, 4, 1]; s = 0
        !$omp {directives}
        do i = 1, n
        t = a(:, i); w = i; u = i; m = 1 + mod(i, 4); p%u = 1; p%v = 2; d%u = 0
        {body}r(:, i) = mod(r(:, i) + t + u + m + p%u + 2*p%v + d%u + w(1, 2), 1009)
        {update}
        end do
        {end}
        print *, {number}, s, sum(r*reshape([(mod(i, 13), i = 1, 4*n)], [4, n]))
        end subroutine
        ",
        directives = form.replace('@', &format!("&\n!$omp& {sharing}")).replace('#', reduction),
        body = random_statements(rng, 0) + &random_statements(rng, 0),
    }
}

#[test]
fn rewritten_programs_do_what_serial_programs_do() {
    support::seeds(0..4).into_par_iter().for_each(|seed| {
        let mut rng = Rng::with_seed(seed);
        let kernels = (0..KERNELS_PER_PROGRAM).map(|number| random_kernel(&mut rng, number)).join("\n");
        let calls = (0..KERNELS_PER_PROGRAM).map(|number| format!("call kernel{number}(150)")).join("\n");
        let main = format!("{kernels}\nprogram main\n{calls}\nend program\n");
        let sources = Sources(vec![("physics.f90".into(), MODULE.into()), ("main.f90".into(), main)]);
        let expected = sources.program().run_on_host(Host::GfortranSerial).assert_succeeded().words();

        let profile = PROFILES[seed as usize % 2];
        let ignore = SPEED_RULES.iter().filter(|_| rng.u8(..4) == 0).map(|rule| rule.to_string()).collect();
        let settings = Settings { ignore, ..settings(profile) };
        let rewritten = sources.rewrite(&settings);
        let device = [Device::Small, Device::Gfx90a, Device::Gfx942][rng.usize(..3)];
        let mut program = rewritten.program().link_option().on(device);
        if rng.u8(..4) == 0 {
            program = program.flag("-fdefault-integer-8");
        }
        let run = program.emulate();
        assert!(
            run.prints(&expected),
            "seed {seed}, {profile:?} without {:?}: wanted\n{expected}\ngot {run}\n{}",
            settings.ignore,
            rewritten.text()
        );
    });
}
