//! What a launch copies to the device when the data is already there.

use offlift::{Choice, Profile, Settings, Variant};
use support::engine::{Sources, settings};

const TRIAD: &str = "
program triad
  real(8), allocatable :: a(:), b(:), c(:)
  integer :: i, step
  allocate (a(0:99), b(0:99), c(0:99), source=1d0)
  !$omp target enter data map(to: a, b, c)
  do step = 1, 2
    !$omp target teams distribute parallel do
    do i = 0, 99
      b(i) = a(i) + 2*c(i)
    end do
  end do
  !$omp target exit data map(from: b)
  print *, nint(sum(b))
end program
";

fn copies_in_launch(variant: Option<Variant>) -> u64 {
    let settings = Settings { default_choice: Choice { variant, ..Choice::default() }, ..settings(Profile::Build) };
    let program = Sources::one("main.f90", TRIAD).rewrite(&settings).program();
    program.emulate().assert_prints("300").launches[1].copies
}

/// At this level the parallel region stays out of line, and gets the bounds through pointers into the stack.
#[test]
fn an_outlined_region_gets_the_bounds_too() {
    let program = Sources::one("main.f90", TRIAD).rewrite(&settings(Profile::Build)).program();
    program.flag("-O1").emulate().assert_prints("300");
}

#[test]
fn a_small_kernel_copies_no_descriptor_unless_it_stays_as_written() {
    assert_eq!([Some(Variant::AsWritten), None].map(copies_in_launch), [3, 0]);
}

#[test]
fn a_launch_does_not_visit_each_of_an_array_of_plain_records() {
    let copies = |size: usize| {
        let text = format!(
            "type t\nreal :: x, v\nend type\ntype(t), allocatable :: q(:)\nallocate (q({size}))\nq = t(1, 2)\n\
            !$omp target\nq(1)%x = q(1)%x + q(1)%v\n!$omp end target\nprint *, nint(q(1)%x)\nend\n"
        );
        let program = Sources::one("main.f90", &text).rewrite(&settings(Profile::Build)).program();
        program.emulate().assert_prints("3").launches[0].copies
    };
    assert_eq!(copies(2), copies(500));
}
