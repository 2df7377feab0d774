//! Seeded array statements. The rewritten program on the emulator must print what the original prints on the
//! host, and use neither the runtime nor the heap. `OFFLIFT_SEEDS=FIRST..END` tries other seeds.

use fastrand::Rng;
use indoc::formatdoc;
use itertools::Itertools;
use rayon::prelude::*;
use support::engine::{PROFILES, rewrite};
use support::{Device, Host, Program};

const STATEMENTS_PER_PROGRAM: usize = 24;
/// Of every dimension of every array.
const EXTENT: i64 = 6;

/// Each array's name and lower bounds. `p` and `q` point into `t`, and `e` overlaps `f` by EQUIVALENCE.
const ARRAYS: [(&str, &[i64]); 11] = [
    ("a", &[1]),
    ("b", &[-2, 0]),
    ("c", &[1, 3, -1]),
    ("h", &[4, 1]),
    ("t", &[1, 1]),
    ("p", &[1]),
    ("q", &[0, 2]),
    ("r(2)%v", &[0]),
    ("r(one)%v", &[0]),
    ("e", &[1]),
    ("f", &[1]),
];

struct Generator {
    rng: Rng,
    /// The arrays of the current statement: few, so that they often overlap.
    arrays: Vec<(&'static str, &'static [i64])>,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// `one` is a variable, so that a subscript need not be a constant.
    fn integer(&mut self, value: i64) -> String {
        match self.rng.u8(..6) {
            0 => format!("one + ({})", value - 1),
            1 => format!("({value})*one"),
            _ => value.to_string(),
        }
    }

    fn range(&mut self, lower: i64, extent: i64) -> String {
        let steps = [1, 1, 1, -1, 2, -2].into_iter().filter(|step: &i64| (extent - 1) * step.abs() < EXTENT);
        let step = self.pick(&steps.collect_vec());
        let span = (extent - 1).max(0) * step.abs();
        let low = lower + self.rng.i64(0..EXTENT - span);
        let first = if step > 0 { low } else { low + span };
        let last = first + (if extent == 0 { -self.rng.i64(1..3) } else { extent - 1 }) * step;
        let from = if first == lower && self.rng.bool() { String::new() } else { self.integer(first) };
        let to = if last == lower + EXTENT - 1 && self.rng.bool() { String::new() } else { self.integer(last) };
        if step == 1 { format!("{from}:{to}") } else { format!("{from}:{to}:{}", self.integer(step)) }
    }

    fn section(&mut self, shape: &[i64], may_use_vector: bool) -> String {
        let fitting = self.arrays.iter().copied().filter(|array| array.1.len() >= shape.len()).collect_vec();
        let (name, lowers) = if fitting.is_empty() { ARRAYS[2] } else { self.pick(&fitting) };
        if lowers.len() == shape.len() && shape.iter().all(|&extent| extent == EXTENT) && name != "h" && self.rng.bool()
        {
            return name.to_owned();
        }
        let mut extents = shape.iter().map(Some).collect_vec();
        while extents.len() < lowers.len() {
            extents.insert(self.rng.usize(..=extents.len()), None);
        }
        let subscripts = extents.into_iter().zip(lowers).map(|(extent, &lower)| match extent {
            Some(&extent) if may_use_vector && self.rng.u8(..12) == 0 => {
                format!("order({}) + ({})", self.range(1, extent), lower - 1)
            }
            Some(&extent) => self.range(lower, extent),
            None => {
                let offset = self.rng.i64(0..3);
                self.integer(lower + offset)
            }
        });
        format!("{name}({})", subscripts.collect_vec().join(", "))
    }

    fn shape(&mut self, rank: usize) -> Vec<i64> {
        (0..rank).map(|_| self.pick(&[0, 1, 2, 3, 3, 4, 5, 5, 6, 6])).collect()
    }

    fn mask(&mut self, shape: &[i64]) -> String {
        format!("mod({}, 3_8) {} 0", self.value(shape, 0), self.pick(&["==", "/="]))
    }

    /// An array of the given shape, or a scalar for an empty one.
    fn value(&mut self, shape: &[i64], depth: u8) -> String {
        let Some(deeper) = depth.checked_sub(1) else { return self.section(shape, true) };
        let extent = self.shape(1)[0];
        let dim = self.rng.usize(..=shape.len());
        let wider = [&shape[..dim], &[extent], &shape[dim..]].concat();
        let text = match (self.rng.u8(..16), shape) {
            (0..3, _) => {
                format!("{} {} &\n{}", self.value(shape, deeper), self.pick(&["+", "-"]), self.value(shape, deeper))
            }
            (3, _) => format!("({})*&\n({})", self.value(shape, deeper), self.value(&[], deeper)),
            (4, _) => format!("twice(&\n{})", self.value(shape, deeper)),
            (5 | 6, [] | [_] | [_, _]) => {
                let mask = if self.rng.bool() { format!(", &\nmask={}", self.mask(&wider)) } else { String::new() };
                let function = self.pick(&["sum", "maxval", "minval", "maxloc", "minloc", "iparity"]);
                format!("mod(int({function}(&\n{}, {}{mask}), 8), 1000_8)", self.value(&wider, deeper), dim + 1)
            }
            (7, []) => format!("dot_product({}, &\n{})", self.value(&wider, deeper), self.value(&wider, deeper)),
            (8, []) => {
                let shape = self.shape(2);
                format!("count({}, kind=8)", self.mask(&shape))
            }
            (9, []) => format!("weigh({}, &\n{extent})", self.value(&wider, deeper)),
            (7, &[rows, ref columns @ ..]) if columns.len() < 2 => {
                format!(
                    "matmul({}, &\n{})",
                    self.value(&[rows, extent], 0),
                    self.value(&[&[extent], columns].concat(), deeper)
                )
            }
            (8, &[rows, columns]) => format!("transpose({})", self.value(&[columns, rows], deeper)),
            (9, &[rows, columns]) => format!("reshape({}, [{rows}, {columns}])", self.value(&[columns, rows], deeper)),
            (8 | 9, &[length @ (1..)]) => {
                let split = self.rng.i64(0..length);
                let (head, middle) = (self.value(&[split], deeper), self.value(&[], deeper));
                format!(
                    "[{head}, &\n{middle}, &\n(k*({}), k = 1, {})]",
                    self.value(&[], 0),
                    self.integer(length - split - 1)
                )
            }
            (10, [_, ..]) if !shape.contains(&0) => {
                let (function, shift) = (self.pick(&["cshift", "eoshift"]), self.rng.i64(-7..8));
                format!("{function}({}, {}, dim={})", self.value(shape, deeper), self.integer(shift), dim.max(1))
            }
            (11, [rest @ .., copies]) => {
                format!("spread({}, {}, {})", self.value(rest, deeper), shape.len(), self.integer(*copies))
            }
            _ => self.section(shape, true),
        };
        format!("&\n{text}")
    }

    fn assignment(&mut self, shape: &[i64]) -> String {
        let depth = self.rng.u8(..3);
        format!("{} = {}", self.section(shape, true), self.value(shape, depth))
    }

    fn statement(&mut self) -> String {
        self.arrays = (0..self.rng.usize(1..=3)).map(|_| self.pick(&ARRAYS)).collect();
        if self.rng.u8(..4) == 0 {
            self.arrays = self.pick(&[&ARRAYS[4..7], &ARRAYS[7..9], &ARRAYS[9..]]).to_vec();
        }
        let rank = self.pick(&[1, 1, 1, 2, 2, 3]);
        let shape = self.shape(rank);
        let statement = match self.rng.u8(..12) {
            0 => format!("where ({}) {}", self.mask(&shape), self.assignment(&shape)),
            1 => {
                let [first, second, third] = [(); 3].map(|()| self.mask(&shape));
                let [one, two, three] = [(); 3].map(|()| self.assignment(&shape));
                format!(
                    "where ({first})\n{one}\nelsewhere ({second})\nwhere ({third}) {two}\nelsewhere\n{three}\nend where"
                )
            }
            2 => {
                let elements =
                    ["a(k)", "a(k + 1)", "a(k - 1)", "a(7 - k)", "p(k)", "t(k, 2)", "t(2, k + one)", "a(order(k))"];
                let [target, left, right, tested] = [(); 4].map(|()| self.pick(&elements));
                let (range, mask) = (self.pick(&["2:5", "5:2:-one", "2:4*one:2"]), self.pick(&["0", "1", "2"]));
                format!("forall (k = {range}, mod({tested}, 2_8) /= {mask}) {target} = {left} + 3*{right}")
            }
            3 => format!("call bump({}, {})", self.section(&shape[..1], false), shape[0]),
            4 => format!("{} = {}", self.section(&[], false), self.value(&[], 2)),
            _ => self.assignment(&shape),
        };
        statement.replace("&\n&\n", "&\n").replace("&\n&\n", "&\n")
    }
}

/// Each statement is in a device procedure of its own, which sees `c` with an assumed shape.
fn random_program(seed: u64) -> (String, Vec<String>) {
    let mut generator = Generator { rng: Rng::with_seed(seed), arrays: Vec::new() };
    let statements = (0..STATEMENTS_PER_PROGRAM).map(|_| generator.statement()).collect_vec();
    let procedures = statements.iter().enumerate().map(|(number, statement)| {
        formatdoc! {"
            subroutine case{number}(a, b, c, h, t, r, one)
            !$omp declare target
            integer :: one, k, order(6)
            integer(8) :: a(6*one), b(-2:3, 0:5), e(6), f(6), both(8)
            integer(8), target :: c(:, 3:, -1:), t(6, 6)
            integer(8), allocatable, target :: h(:, :)
            integer(8), pointer :: p(:), q(:, :)
            type(row) :: r(2)
            equivalence (both(1), e), (both(3), f)
            do k = 1, 8
            both(k) = k*k
            if (k <= 6) order(k) = mod(3*k, 7)
            end do
            p => t(2, 6:1:-1)
            q(0:, 2:) => t
            {statement}
            do k = 1, 8
            r(1)%mark = r(1)%mark + k*both(k)
            end do
            end subroutine
        "}
    });
    let calls = (0..STATEMENTS_PER_PROGRAM)
        .map(|number| format!("case ({number})\ncall case{number}(a, b, c, h, t, r, one)\n"));
    let program = formatdoc! {"
        module cases
        implicit none
        type row
        integer(8) :: mark, v(0:5)
        end type
        contains
        elemental integer(8) function twice(x)
        !$omp declare target
        integer(8), intent(in) :: x
        twice = 2*x
        end function
        pure integer(8) function weigh(x, n)
        !$omp declare target
        integer, intent(in) :: n
        integer(8), intent(in) :: x(n)
        integer :: k
        weigh = 0
        do k = 1, n
        weigh = weigh + k*x(k)
        end do
        end function
        subroutine bump(x, n)
        !$omp declare target
        integer :: n, k
        integer(8) :: x(n)
        do k = 1, n
        x(k) = x(k) + k
        end do
        end subroutine
        {procedures}end module
        program main
        use cases
        integer(8) :: a(6), b(6, 6), c(6, 6, 6), t(6, 6), all(343)
        integer(8), allocatable, target :: h(:, :)
        type(row) :: r(2)
        integer :: one, k, number
        allocate (h(4:9, 6))
        one = 1
        do number = 0, {STATEMENTS_PER_PROGRAM} - 1
        all = [(mod(k*k*7 + k, 101) - 40, k = 1, 343)]
        a = all(:6)
        b = reshape(all(7:), [6, 6])
        c = reshape(all(50:), [6, 6, 6])
        h(:, :) = reshape(all(270:), [6, 6])
        t = reshape(all(300:), [6, 6])
        r = [row(0, all(20:25)), row(0, all(30:35))]
        !$omp target map(tofrom: a, b, c, h, t, r)
        select case (number)
        {calls}end select
        !$omp end target
        all(:) = [a, b, c, h, t, r(1)%v, r(2)%v, r(1)%mark]
        print *, sum(all*[(k*k + 1_8, k = 1, 343)])
        end do
        end program
        ",
        procedures = procedures.collect::<String>(),
        calls = calls.collect::<String>(),
    };
    (program, statements)
}

#[test]
fn lowered_statements_do_what_array_statements_do() {
    support::seeds(0..4).into_par_iter().for_each(|seed| {
        let (text, statements) = random_program(seed);
        let expected = Program::new(&text).run_on_host(Host::FlangSerial).assert_succeeded().words();
        for profile in PROFILES {
            let rewritten = rewrite(&text, profile);
            let left =
                rewritten.findings.iter().filter(|finding| finding.message.contains("not rewritten")).collect_vec();
            let run = rewritten.program().on([Device::Gfx90a, Device::Gfx942][seed as usize % 2]).emulate();
            let sums = run.stdout.split_whitespace().zip(expected.split_whitespace());
            let wrong =
                sums.zip(&statements).filter(|((got, wanted), _)| got != wanted).map(|(_, statement)| statement);
            assert!(run.prints(&expected), "seed {seed}, {profile:?}: {}\n{left:#?}\n{run}", wrong.format("\n\n"));
            let may_use_heap = rewritten.findings.iter().any(|finding| finding.message.contains("run-time size"));
            let calls = rewritten.program().device_runtime_calls().unwrap();
            assert!(calls.iter().all(|name| may_use_heap && name == "malloc"), "seed {seed}, {profile:?}: {calls:?}");
        }
    });
}
