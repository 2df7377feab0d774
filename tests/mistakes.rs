//! A program that flang rightly rejects is still rejected through `wrap`.

mod sandbox;

use rayon::prelude::*;
use sandbox::{Sandbox, assert_has};

/// Clauses for the kernel, a statement for its body, and what the message then says.
const MISTAKES: [(&str, &str, &str); 15] = [
    ("schedule(static, -1)", "", "chunk size is not positive"),
    ("shared(t)", "", "`t` is in both `private` and `shared`"),
    ("private(x) reduction(+: x)", "x = x + 1", "`x` is in both `private` and `reduction`"),
    ("private(c)", "t(1) = c", "lists the constant `c`"),
    ("default(none) shared(a, n)", "t(1) = x", "needs a clause for `x`"),
    ("default(none) shared(a, n)", "t(1) = global", "needs a clause for `global`"),
    ("", "!$omp barrier", "`barrier` may not stand"),
    ("", "if (x > 0) exit", "jumps out of the construct"),
    ("", "if (x > 0) return", "jumps out of the construct"),
    ("", "a(1:3, i) = a(1:4, 1)", "Dimension 1 of left-hand side has extent 3"),
    ("", "t = t + a(1:3, i)", "Dimension 1 of left operand has extent 2"),
    ("", "t = [x, x, x]", "Dimension 1 of left-hand side has extent 2"),
    ("", "t = [x, i]", "must have the same declared type"),
    ("", "s = pair(x)", "lacks a value for component 'v'"),
    ("", "call four(2*a(:, i))", "is not definable"),
];

fn module(clauses: &str, statement: &str) -> String {
    indoc::formatdoc! {"
        module m
        type pair
        real :: u, v
        end type
        real :: global
        contains
        subroutine four(y)
        !$omp declare target
        real, intent(inout) :: y(4)
        y(4) = 1
        end subroutine
        subroutine k(a, n, x)
        integer :: n, i
        real :: a(4, n), t(2), x
        real, parameter :: c = 1
        type(pair) :: s
        !$omp target teams distribute parallel do private(t) {clauses}
        do i = 1, n
        t(1) = 1; t(2) = 2
        {statement}
        a(1, i) = t(1)
        end do
        end subroutine
        end module
    "}
}

#[test]
fn no_rewrite_hides_a_mistake() {
    Sandbox::new([("k.f90", module("", ""))]).ok("offlift wrap $FLANG -O3 -fsyntax-only k.f90");
    MISTAKES.into_par_iter().for_each(|(clauses, statement, message)| {
        let sandbox = Sandbox::new([("k.f90", module(clauses, statement))]);
        sandbox.exits(1, "$FLANG -fsyntax-only k.f90");
        assert_has(&sandbox.exits(0, "! offlift wrap $FLANG -O3 -fsyntax-only k.f90").stderr, message);
    });
}
