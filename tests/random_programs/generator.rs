//! Writes a program around one kernel, whose answer does not depend on how its iterations are shared.

use fastrand::Rng;
use indoc::formatdoc;
use itertools::Itertools;

/// A variable of which each iteration has its own. A program declares only those that it uses.
struct Private {
    name: &'static str,
    declaration: &'static str,
    start: &'static str,
    /// Keeps it from overflowing, after any statement that uses it.
    limit: &'static str,
    /// An integer that depends on it.
    digest: &'static str,
}

const fn private(name: &'static str, [declaration, start, limit, digest]: [&'static str; 4]) -> Private {
    Private { name, declaration, start, limit, digest }
}

const PRIVATES: [Private; 14] = [
    private("t", ["integer :: t(4)", "t = a(:, i)", "t = mod(t, 97)", "t(1) + 2*t(2) + 3*t(3) + 5*t(4)"]),
    private("u", ["integer :: u", "u = i", "u = mod(u, 83)", "u"]),
    private("m", ["integer :: m", "m = 1 + mod(i, 4)", "", "m"]),
    private("w", ["integer :: w(2, 2)", "w = i", "w = mod(w, 89)", "w(1, 2) + 2*w(2, 1) + 3*w(2, 2)"]),
    private("p", ["type(pair) :: p", "p%u = 1; p%v = i", "p%u = mod(p%u, 61); p%v = mod(p%v, 59)", "p%u + 2*p%v"]),
    private("d", ["type(doubled) :: d", "d%u = 0", "", "d%u"]),
    private("e", ["type(pair) :: e(2)", "e(1) = pair(i, 3); e(2) = e(1)", "", "e(1)%u + 2*e(2)%v"]),
    // gfortran does not give private variables their default values.
    private("g", ["type(span) :: g", "!gfortran g = span()", "", "g%high"]),
    private("x", ["real(8) :: x(0:2)", "x = i", "x = aint(max(-50d0, min(x, 50d0)))", "int(x(0) + 2*x(2))"]),
    private("z", ["complex(8) :: z(2)", "z = cmplx(i, 1, 8)", "", "int(real(z(1)) + 2*aimag(z(2)))"]),
    private("big", ["integer(8) :: big", "big = 3000000000_8 + i", "", "int(mod(big, 101_8))"]),
    private("on", ["logical :: on(4)", "on = mod(i, 2) == 0", "", "merge(1, 0, on(1)) + merge(2, 0, on(4))"]),
    private("word", ["character(4) :: word", "word = 'abcd'", "", "ichar(word(1:1)) + 2*ichar(word(3:3))"]),
    private("calls", ["integer :: calls", "calls = 0", "", "calls"]),
];

/// Each may use the privates, the inputs `a` and `c`, and the iteration's column of `r`.
const STATEMENTS: &[&str] = &[
    "t = t(4:1:-1) + i",
    "t(2:) = t(:3)*2 - u",
    "t = cshift(t, 1) + a(:, i)",
    "t = eoshift(t, m - 2, u)",
    "t = [u, t(1), m, t(2)]",
    "t = [(t(5 - j) + j, j = 1, 4)]",
    "t = t .mix. t(2)",
    "t(1:3) = mix(t(2:4), t(1))",
    "t = t([2, 1, 4, 3]) + c",
    "t([4, 1]) = t(1:2) + 1",
    "t = ramp(u) + t(m)",
    "t = merge(t, -t, on)",
    "t = t + primes(m)",
    "t(m) = u",
    "t(:m) = t(:m) + a(5 - m:, i)",
    "t(1:2) = matmul(w, t(3:4))",
    "t(:3) = t(2:) + counted(calls)",
    "where (t > 5) t = t - t(1)",
    "where (on)\nt = t + u\nelsewhere (t > 3)\nt = t(4:1:-1)\nelsewhere\nt = 1\nend where",
    "forall (j = 1:4) t(j) = t(5 - j) + j",
    "forall (j = 2:4, t(j) > 1) t(j) = t(j - 1)",
    "do concurrent (j = 1:4)\nt(j) = t(j) + j*u\nend do",
    "w = spread(t(1:2), 1, 2) + transpose(w)",
    "w = reshape(t, [2, 2]) - w",
    "w(:, 1) = w(2, :) + t(3:4)",
    "u = u + sum(t, mask=t > 2) - maxval(w)",
    "u = dot_product(t, a(:, i)) .mix. u",
    "u = weigh(t(1:3:2)) + weigh(t + 1)",
    "u = u + count(t == t(m)) + c(m)",
    "u = u + findloc(t, t(3), 1, back=.true.)",
    "u = -u*2**m + (-m)**2 - t(2)**2",
    "u = p",
    "m = 1 + modulo(u, 4)",
    "m = maxloc(t, 1)",
    "p = p + pair(u, t(m))",
    "p%v = p%u - t(3)",
    "d = u",
    "d = t(m)",
    "e = e(2:1:-1)",
    "e%v = t(2:3)",
    "u = u + g%low",
    "x = x(2:0:-1) + t(2:4)",
    "x(1) = modulo(x(0) - u, 7d0)",
    "u = int(sum(x*x))",
    "z = conjg(z(2:1:-1)) + u",
    "big = big + sum(int(t, 8))",
    "on = t > u .neqv. on(4:1:-1)",
    "word(m:m) = achar(65 + modulo(u, 26))",
    "call shift(t)",
    "call shift(t(m))",
    "call shift(r(:, i))",
    "call raise(t, u)",
    "call raise(t(2:4:2), sum(w))",
    "call rotate(t(1:3:2), 2)",
    "call rotate(w(1, :), 2)",
    "call blend(t(1:2), t(3:4)); call blend(t(3:4), t(1:2))",
    "call halve(u)",
    "call halve(t(2), by=m)",
    "r(:, i) = r(4:1:-1, i) + t",
    "r(:m, i) = r(5 - m:, i) + 1",
    "if (u > 1000000) error stop 'too large'",
];

/// Directives for the loop over `i`. `@` stands for the data-sharing clauses, and `#` for those of the result.
struct Form {
    open: &'static str,
    close: &'static str,
}

const fn form(open: &'static str, close: &'static str) -> Form {
    Form { open, close }
}

const FORMS: [Form; 15] = [
    form("target teams distribute parallel do @ #", ""),
    form("target teams distribute parallel do simd @ #", ""),
    form("target teams distribute parallel do @ # collapse(2)", ""),
    form("target teams distribute parallel do @ # if(n > 3)", ""),
    form("target teams distribute parallel do @ # schedule(static, 2) num_teams(3_4)", ""),
    form("target teams distribute parallel do @ # dist_schedule(static, 7) thread_limit(64_4)", ""),
    form("target teams distribute @ #", ""),
    form("target teams loop @ #", ""),
    form("target parallel do @ #", ""),
    form("target parallel do @ # ordered", ""),
    form("target teams # map(tofrom: s, h)\ndistribute parallel do @ #", "end target teams"),
    form("target map(tofrom: s, h)\nparallel do @ # collapse(2)", "end target"),
    form("target parallel map(tofrom: s, h)\ndo @ #", "end target parallel"),
    form("target map(tofrom: s, h)\ntaskloop shared(a, r) @ #", "end target"),
    form("parallel num_threads(2_4)\nsingle\ntarget teams distribute parallel do @ #", "end single\nend parallel"),
];

/// A clause for a result of the loop, and the statement that updates it from the iteration's `v`.
const RESULTS: [[&str; 2]; 8] = [
    ["", ""],
    ["reduction(+: s)", "s = s + v - i"],
    ["reduction(max: s)", "if (v > s) s = v"],
    ["reduction(ieor: s)", "s = ieor(s, v)"],
    ["reduction(+: h)", "h(1 + modulo(v, 3)) = h(1 + modulo(v, 3)) + v"],
    ["reduction(min: h)", "h(2) = min(h(2), v)"],
    ["lastprivate(s)", "s = v"],
    ["map(tofrom: s)", "!$omp atomic update\ns = s + v"],
];

/// The declarations of `a` and `r`, and the statement that gives them room.
const STORAGE: [[&str; 2]; 4] = [
    ["integer :: a(4, n), r(4, n)", ""],
    ["integer, allocatable :: a(:, :), r(:, :)", "allocate (a(4, n), r(4, n))"],
    ["integer, pointer, contiguous :: a(:, :), r(:, :)", "allocate (a(4, n), r(4, n))"],
    ["", "if (.not. allocated(a)) allocate (a(4, n), r(4, n))"],
];

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

fn privates_in(code: &str) -> impl Iterator<Item = &'static Private> + Clone {
    let words: Vec<_> = code.split(|c: char| !c.is_alphanumeric() && c != '%').map(str::to_owned).collect();
    PRIVATES.iter().filter(move |private| words.iter().any(|word| word.split('%').next() == Some(private.name)))
}

fn statements(rng: &mut Rng, depth: usize) -> String {
    let statements = (0..rng.usize(1..3)).map(|_| {
        if depth == 2 || rng.u8(..3) > 0 {
            let statement = *pick(rng, STATEMENTS);
            return format!("{statement}\n{}\n", privates_in(statement).map(|private| private.limit).join("\n"));
        }
        let (inner, k) = (statements(rng, depth + 1), format!("k{depth}"));
        match rng.u8(..9) {
            0 => format!("if (mod(u, 2) == 0) then\n{inner}else if (any(t > 9)) then\nu = u + 1\nend if\n"),
            1 => format!("do {k} = 1, m\nt({k}) = t({k}) + {k}\n{inner}end do\n"),
            2 => format!("do {k} = 1, 3\nif (t({k}) == 1) exit\n{inner}end do\n"),
            3 => format!("associate (y => m)\ndo {k} = 1, y\nt({k}) = t({k}) + 2\n{inner}end do\nend associate\n"),
            4 => format!("associate (y => t(2:3))\n{inner}t(1:2) = y + t(1)\nend associate\n"),
            5 => format!("block\ninteger :: old(4)\nold = t\n{inner}t = t - old(4:1:-1)\nend block\n"),
            6 => format!("{k} = 0\ndo while ({k} < 2 .and. any(t /= 0))\n{k} = {k} + 1\n{inner}end do\n"),
            7 => format!("if (mod(i, 3) > 0) then\n{inner}end if\n"),
            _ => format!("select case (modulo(sum(t), 3))\ncase (0)\nu = 0\ncase default\n{inner}end select\n"),
        }
    });
    statements.collect()
}

fn directives(lines: &str) -> String {
    lines.lines().map(|line| format!("!$omp {}\n", line.replace('&', "&\n!$omp&"))).collect()
}

/// A subroutine `program_SEED(n)` that prints one line. `n` must be a multiple of 10.
pub fn program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let Form { open, close } = pick(rng, &FORMS);
    let has = |word: &str| open.split_whitespace().any(|own| own.starts_with(word));
    let is_combined = !open.contains('\n');
    let [result, update] = *pick(rng, &RESULTS);
    let is_allowed = match result.split('(').next() {
        Some("lastprivate") => !has("loop") && !open.starts_with("target teams #"),
        Some("map") => is_combined && !has("loop") && !has("simd"),
        _ => true,
    };
    let [result, update] = if is_allowed { [result, update] } else { RESULTS[0] };
    let body = statements(rng, 0);
    let privates = privates_in(&body);
    let names = privates.clone().map(|private| private.name).chain(["v", "k0", "k1"]);
    let names = names.chain(has("collapse").then_some("i")).join(", ");
    let sharing = match rng.u8(..4) {
        0 if is_combined && !has("loop") => {
            let unlisted = ["s", "h"]
                .into_iter()
                .filter(|name| result.starts_with("map") || !result.ends_with(&format!("{name})")));
            format!("default(private) shared(a, r, c, n, {})", unlisted.format(", "))
        }
        1 if !has("loop") => format!("private({names}) firstprivate(c)"),
        _ => format!("private({names})"),
    };
    let (loops, ends) = match has("collapse") {
        true => ("do i1 = 10, n, 10\ndo i2 = 9, 0, -1\ni = i1 - i2", "end do\nend do"),
        false => ("do i = 1, n", "end do"),
    };
    let skip = if rng.u8(..4) == 0 && !has("simd") { "if (mod(v, 5) == 0 .and. i < n) cycle" } else { "" };
    let in_order = if has("ordered") { "!$omp ordered\nr(2, i) = r(1, max(1, i - 1))\n!$omp end ordered" } else { "" };
    let store = if has("ordered") { format!("{skip}\n{in_order}") } else { skip.to_owned() };
    let [arrays, allocation] = *pick(rng, &STORAGE);
    let each = |part: fn(&Private) -> &'static str, separator| privates.clone().map(part).join(separator);
    let text = formatdoc! {"
        subroutine program_{seed}(n)
        use physics{renames}
        implicit none
        integer :: n, i, i1, i2, j, k0, k1, v, s, c(4), h(3)
        {arrays}
        {declarations}
        {allocation}
        call fill(a, r, c, h, s, n)
        {open}{loops}
        {starts}
        {body}v = {digest} + i
        r(1, i) = mod(r(1, i) + v, 1009)
        {store}
        {update}
        {ends}
        {close}call show({seed}, r, h, s, n)
        end subroutine
        ",
        renames = if arrays.is_empty() { ", a => shared_a, r => shared_r" } else { "" },
        declarations = each(|private| private.declaration, "\n"),
        open = directives(&open.replace('@', &format!("& {sharing} &")).replace('#', result)),
        starts = each(|private| private.start, "\n"),
        digest = privates.clone().map(|private| private.digest).chain(["0"]).join(" &\n+ "),
        close = directives(close),
    };
    text.replace("&\n!$omp& \n", "\n").lines().filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}
