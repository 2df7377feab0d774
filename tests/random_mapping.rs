//! Seeded deep copies. A component is mapped, used, unmapped and allocated anew, while its parent stays on the
//! device with a value that the host does not have.

use fastrand::Rng;
use indoc::formatdoc;
use itertools::Itertools;
use offlift::Profile;
use rayon::prelude::*;
use support::Device;
use support::engine::{PROFILES, rewrite};

const CASES_PER_PROGRAM: usize = 6;

const TYPES: &str = "
type level0
  integer :: tag = 1
  integer, allocatable :: v(:)
  integer, pointer :: p(:, :) => null()
end type
type level1
  type(level0) :: one, row(2)
  type(level0), allocatable :: many(:)
  type(level0), pointer :: far(:) => null()
end type
type level2
  type(level1) :: one, row(2)
  type(level1), allocatable :: many(:)
  type(level1), pointer :: far(:) => null()
end type";

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// A record that is on the device, at some depth below a variable.
struct Resident {
    declaration: String,
    setup: String,
    record: String,
    /// The start of a kernel that finds it there.
    kernel: String,
}

fn resident(rng: &mut Rng, root: &str, profile: Profile) -> Resident {
    let depth = rng.usize(..=2);
    let (attribute, shape, element) = [
        ("", "", ""),
        ("", "(2)", "(2)"),
        (", allocatable", "", ""),
        (", allocatable", "(:)", "(2)"),
        (", pointer", "(:)", "(1)"),
    ][rng.usize(..5)];
    let mut declaration = format!("type(level{depth}){attribute} :: {root}{shape}\n");
    let mut setup = String::new();
    if !attribute.is_empty() {
        setup += &format!("allocate ({root}{})\n", shape.replace(':', "2"));
    }
    setup += &format!("!$omp target enter data map(to: {root})\n");
    if rng.bool() {
        declaration += &format!("!$omp declare target({root})\n");
    }
    let mut record = format!("{root}{element}");
    for _ in 0..depth {
        let link = pick(rng, &["one", "row", "many", "far"]);
        record += &format!("%{link}");
        if matches!(link, "many" | "far") {
            setup += &format!("allocate ({record}(0:2))\n!$omp target enter data map(to: {record})\n");
        }
        record += if link == "one" { "" } else { "(2)" };
    }
    // Only the build profile keeps a kernel's own map of the variable from copying it.
    let copies = if profile == Profile::Build && rng.bool() { "" } else { "defaultmap(alloc)" };
    Resident { declaration, setup, record, kernel: format!("!$omp target {copies} map(tofrom: wrong)") }
}

/// Allocates a component, adds to it on the device, and frees it.
fn round(rng: &mut Rng, Resident { record, kernel, .. }: &Resident, is_pointer: bool) -> String {
    let (first, last) = (rng.i32(-3..3), rng.i32(4..9));
    let (item, bounds, element) = match is_pointer {
        true => (format!("{record}%p"), format!("{first}:{last}, 2:4"), format!("{record}%p({last}, 3)")),
        false => (format!("{record}%v"), format!("{first}:{last}"), format!("{record}%v({last})")),
    };
    let body = formatdoc! {"
        if (lbound({item}, 1) /= {first} .or. ubound({item}, 1) /= {last}) wrong = ior(wrong, 1)
        if ({record}%tag /= 7) wrong = ior(wrong, 2)
        {element} = {element} + 1
        !$omp end target"};
    let directive =
        |text: &str| text.lines().map(|line| format!("!$omp target {}", line.replace('@', &item))).join("\n");
    let mapped = match rng.usize(..4) {
        0 => format!("{kernel} map({}: {item})\n{body}", pick(rng, &["tofrom", "always, tofrom"])),
        1 => format!("!$omp target data map({item})\n{kernel}\n{body}\n!$omp end target data"),
        _ => {
            let enter =
                ["enter data map(to: @)", "enter data map(always, to: @)", "enter data map(alloc: @)\nupdate to(@)"];
            let exit = [
                "exit data map(from: @)",
                "exit data map(always, from: @)",
                "update from(@)\nexit data map(release: @)",
                "update from(@)\nexit data map(delete: @)",
            ];
            format!("{}\n{kernel}\n{body}\n{}", directive(pick(rng, &enter)), directive(pick(rng, &exit)))
        }
    };
    formatdoc! {"
        allocate ({item}({bounds}), source=40)
        {mapped}
        if ({element} /= 41) wrong = ior(wrong, 4)
        if ({record}%tag /= 1) wrong = ior(wrong, 8)
        deallocate ({item})"}
}

/// A module whose procedure prints its number, and a bit for each thing that went wrong.
fn case(rng: &mut Rng, number: usize, profile: Profile) -> String {
    let resident = resident(rng, "root", profile);
    let is_pointer = rng.bool();
    let rounds = (0..3).map(|_| round(rng, &resident, is_pointer)).join("\n");
    let Resident { declaration, setup, record, kernel } = resident;
    formatdoc! {"
        module case{number}
        use records
        {declaration}contains
        subroutine run{number}
        integer :: wrong
        wrong = 0
        {setup}{kernel}
        {record}%tag = 7
        !$omp end target
        {rounds}
        print *, {number}, wrong
        flush (6)
        end subroutine
        end module
    "}
}

#[test]
fn components_get_their_bounds_and_parents_keep_their_values() {
    support::seeds(0..4).into_par_iter().for_each(|seed| {
        let (mut rng, profile) = (Rng::with_seed(seed), PROFILES[seed as usize % 2]);
        let cases = (0..CASES_PER_PROGRAM).map(|number| case(&mut rng, number, profile)).join("");
        let calls = (0..CASES_PER_PROGRAM).map(|n| format!("block\nuse case{n}\ncall run{n}\nend block\n")).join("");
        let text = format!("module records{TYPES}\nend module\n{cases}program main\n{calls}end program\n");
        let expected = (0..CASES_PER_PROGRAM).map(|number| format!("{number} 0")).join(" ");
        let rewritten = rewrite(&text, profile);
        let run = rewritten.program().on([Device::Gfx90a, Device::Gfx942][seed as usize / 2 % 2]).emulate();
        assert!(run.prints(&expected), "seed {seed}: {run}\n{}", rewritten.text());
    });
}
