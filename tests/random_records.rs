//! Seeded sequences of directives on whole records, against OpenMP's reference counts.

use fastrand::Rng;
use indoc::formatdoc;
use itertools::Itertools;
use offlift::Profile;
use rayon::prelude::*;
use support::engine::rewrite;

/// The components beside `k`, what prepares them, and the one that changes in step with `k`.
const TYPES: [(&str, &str, &str); 4] = [
    ("", "", "k"),
    ("integer :: u(4)", "", "u(2)"),
    ("integer, allocatable :: u(:)", "allocate (@%u(4))", "u(2)"),
    ("type(inner) :: b", "", "b%u"),
];
/// A declaration's end, what allocates the variable, and the element that is used.
const VARIABLES: [(&str, &str, &str); 6] = [
    (":: s", "", "s"),
    (":: s(2)", "", "s(2)"),
    (", allocatable :: s", "allocate (s)", "s"),
    (", allocatable :: s(:)", "allocate (s(3))", "s(2)"),
    (", allocatable :: s(:)", "allocate (s(1))", "s(1)"),
    (", pointer :: s(:)", "allocate (s(3))", "s(2)"),
];

/// What OpenMP says of one variable.
#[derive(Default)]
struct Model {
    references: u32,
    host: u32,
    device: u32,
}

impl Model {
    fn enter(&mut self) {
        if self.references == 0 {
            self.device = self.host;
        }
        self.references += 1;
    }

    fn exit(&mut self, fetches: bool) {
        if self.references == 1 && fetches {
            self.host = self.device;
        }
        self.references = self.references.saturating_sub(1);
    }

    /// Takes a random step, and gives its code. `add` is what adds 1 to the record.
    fn step(&mut self, rng: &mut Rng, add: &str, clauses: &[&str]) -> String {
        let directive = match rng.u8(..10) {
            0 => {
                self.host += 100;
                return add.replace("+ 1", "+ 100");
            }
            1 | 2 => {
                self.enter();
                "enter data map(to: s)"
            }
            3 | 4 => {
                let fetches = rng.bool();
                self.exit(fetches);
                if fetches { "exit data map(from: s)" } else { "exit data map(release: s)" }
            }
            5 if self.references > 0 && rng.bool() => {
                self.host = self.device;
                "update from(s)"
            }
            5 => {
                self.references = 0;
                "exit data map(delete: s)"
            }
            _ => return self.kernel(rng, add, clauses),
        };
        format!("!$omp target {directive}")
    }

    fn kernel(&mut self, rng: &mut Rng, add: &str, clauses: &[&str]) -> String {
        let (clause, is_in_region) = (clauses[rng.usize(..clauses.len())], rng.u8(..4) == 0);
        self.enter();
        self.device += 1;
        self.exit(true);
        let kernel = format!("!$omp target {clause}\n{add}\n!$omp end target");
        if is_in_region { format!("!$omp target data map(s)\n{kernel}\n!$omp end target data") } else { kernel }
    }
}

/// A module whose procedure prints its number and the first step that went wrong, if any did.
fn case(rng: &mut Rng, number: usize) -> String {
    let (components, prepare, other) = TYPES[number % TYPES.len()];
    let (declaration, allocate, record) = VARIABLES[number / TYPES.len()];
    let values = ["k", other].map(|component| format!("{record}%{component}")).into_iter().dedup().collect_vec();
    let add = values.iter().map(|value| format!("{value} = {value} + 1")).join("\n");
    // flang maps the components of an array of fixed size only if a clause lists it.
    let clauses = &["map(tofrom: s)", ""][..if declaration == ":: s(2)" && !prepare.is_empty() { 1 } else { 2 }];
    let mut model = Model::default();
    let steps = (1..=12).map(|step| {
        let code = model.step(rng, &add, clauses);
        let is_wrong = values.iter().map(|value| format!("{value} /= {}", model.host)).join(" .or. ");
        format!("{code}\nif (wrong == 0 .and. ({is_wrong})) wrong = {step}")
    });
    formatdoc! {"
        module case{number}
        type inner
        integer :: u
        end type
        type record
        integer :: k
        {components}
        end type
        type(record) {declaration}
        contains
        subroutine run{number}
        integer :: wrong
        wrong = 0
        {allocate}
        {prepare}
        {start}
        {steps}
        if (wrong /= 0) print *, {number}, wrong
        end subroutine
        end module
        ",
        prepare = prepare.replace('@', record),
        start = values.iter().map(|value| format!("{value} = 0")).join("\n"),
        steps = steps.collect_vec().join("\n"),
    }
}

#[test]
fn records_move_only_when_their_first_reference_comes_or_their_last_one_goes() {
    support::seeds(0..2).into_par_iter().for_each(|seed| {
        let (mut rng, numbers) = (Rng::with_seed(seed), 0..TYPES.len() * VARIABLES.len());
        let cases = numbers.clone().map(|number| case(&mut rng, number)).join("");
        let calls = numbers.map(|n| format!("block\nuse case{n}\ncall run{n}\nend block\n")).join("");
        let text = format!("{cases}program main\n{calls}print *, 'done'\nend program\n");
        let run = rewrite(&text, Profile::Build).program().flag("-O1").emulate();
        assert!(run.prints("done"), "seed {seed}: {run}\n{text}");
    });
}
