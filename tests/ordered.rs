//! Ordered loops enter their ordered region in order, whatever the trip count, team size and schedule.

use indoc::formatdoc;
use itertools::{Itertools, iproduct};
use offlift::Profile;
use rayon::prelude::*;
use support::engine::rewrite;
use support::{Device, Program};

/// Prints `T` for each of 48 loops that keeps its order, and `F` for each other.
fn program(directives: impl Fn(usize, &str) -> (String, &'static str), free_part: &str) -> String {
    let schedules = ["", "schedule(dynamic)", "schedule(static, 4)", "schedule(guided)"];
    let loops = iproduct!([31, 256, 1000], [2, 8, 64, 128], schedules).map(|(trips, threads, schedule)| {
        let (open, close) = directives(threads, schedule);
        formatdoc! {"
            place = 0
            order = 0
            {open}
            do i = 1, {trips}
              {free_part}
              !$omp ordered
              place = place + 1
              order(place) = i
              !$omp end ordered
            end do
            {close}
            print *, all(order(:{trips}) == [(i, i = 1, {trips})])
        "}
    });
    format!("program main\ninteger :: i, place, order(1000), work(1000)\n{}end program\n", loops.format(""))
}

fn combined(threads: usize, schedule: &str) -> (String, &'static str) {
    (format!("!$omp target parallel do ordered num_threads({threads}) {schedule} map(tofrom: place)"), "")
}

fn nested(threads: usize, schedule: &str) -> (String, &'static str) {
    (
        format!("!$omp target parallel num_threads({threads}) map(tofrom: place)\n!$omp do ordered {schedule}"),
        "!$omp end target parallel",
    )
}

#[test]
fn stock_flang_loses_the_order_every_time() {
    Program::new(program(combined, "")).emulate().assert_prints(&"F ".repeat(48));
}

#[test]
fn each_form_keeps_the_order() {
    let forms = [
        (program(combined, "work(i) = i"), "split"),
        (program(nested, "work(i) = i"), "take turns"),
        (program(combined, ""), "one thread"),
    ];
    forms.par_iter().for_each(|(text, form)| {
        let rewritten = rewrite(text, Profile::Build);
        assert_eq!(rewritten.findings.iter().filter(|finding| finding.message.contains(form)).count(), 48, "{form}");
        for device in [Device::Gfx90a, Device::Small] {
            rewritten.program().on(device).emulate().assert_prints(&"T ".repeat(48));
        }
    });
}

#[test]
fn a_long_split_loop_runs_in_batches() {
    let text = formatdoc! {"
        program main
        integer :: i, k, wide(4000), previous, gaps
        previous = 0
        gaps = 0
        !$omp target parallel do ordered private(wide) map(tofrom: previous, gaps)
        do i = 1, 1300
          do k = 1, 4000
            wide(k) = i
          end do
          !$omp ordered
          if (wide(1 + mod(i, 4000)) /= previous + 1) gaps = gaps + 1
          previous = i
          !$omp end ordered
        end do
        print *, previous, gaps
        end program
    "};
    let run = rewrite(&text, Profile::Source).program().emulate();
    assert_eq!(run.assert_prints("1300 0").launches.len(), 6, "three batches of two kernels");
}
