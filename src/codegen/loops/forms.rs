//! Loops that deal a nest's iterations to teams and threads.

use indoc::formatdoc;

use super::space::Space;
use crate::codegen::code::{Declarations, Frame, Module, only_with_openmp};
use crate::kernel::Workers;
use crate::omp::Share;
use crate::sema::{Lookup, Node};

/// As the runtime has it for a worksharing loop.
pub const NARROWEST_TEAM: u32 = 32;
const WAVEFRONT: u32 = 64;

/// The code around a loop body.
#[derive(Default)]
pub struct Form {
    pub declarations: Declarations,
    /// Runs before the private variables exist.
    pub set_up: String,
    pub loops: Frame,
    /// The worker's number among all, for use just after `set_up`.
    pub worker: String,
}

pub struct Mapping<'m, 'a> {
    pub at: Node<'a>,
    pub space: &'m Space,
    pub workers: Workers,
    /// A `use omp_lib` would change the checksum in the `.mod` file of the module around it.
    pub avoids_omp_lib: bool,
    /// Few iterations may go to part of each team, so that they reach more compute units.
    pub may_narrow_teams: bool,
}

impl Mapping<'_, '_> {
    /// Declares and sets `{name}id` and `{name}count`: this worker's number, and the number of workers.
    /// Without OpenMP there is one worker.
    fn identify(&self, form: &mut Form, workers: Workers, name: &str, type_text: &str) {
        let mut imports = Vec::new();
        let mut call = |function: &str| {
            let is_taken = matches!(self.at.lookup(function), Lookup::Found(_));
            let local = if is_taken { format!("{}{function}", self.space.prefix) } else { function.to_owned() };
            imports.push((local.clone(), function.to_owned()));
            format!("{local}()")
        };
        let (id, count) = (format!("{name}id"), format!("{name}count"));
        form.set_up += &format!("{id} = 0\n{count} = 1\n");
        if workers.teams {
            form.set_up +=
                &format!("!$ {id} = {}\n!$ {count} = {}\n", call("omp_get_team_num"), call("omp_get_num_teams"));
        }
        if workers.threads {
            let (thread, threads) = (call("omp_get_thread_num"), call("omp_get_num_threads"));
            form.set_up += &match workers.teams {
                true if self.may_narrow_teams => {
                    let (width, trips) = (format!("{name}width"), self.space.trips());
                    form.declarations.variable(type_text, &width);
                    only_with_openmp(formatdoc! {"
                        {width} = {threads}
                        do while ({width} > {WAVEFRONT} .and. ({width} - {WAVEFRONT})*{count} >= {trips})
                        {width} = {width} - {WAVEFRONT}
                        end do
                        if ({width} > {NARROWEST_TEAM} .and. {NARROWEST_TEAM}*{count} >= {trips}) {width} = {NARROWEST_TEAM}
                        {id} = {id}*{width} + {thread}
                        if ({thread} >= {width}) {id} = {trips}
                        {count} = {count}*{width}"
                    })
                }
                true => format!("!$ {id} = {id}*{threads} + {thread}\n!$ {count} = {count}*{threads}\n"),
                false => format!("!$ {id} = {thread}\n!$ {count} = {threads}\n"),
            };
        }
        form.worker = if form.worker.is_empty() { id.clone() } else { format!("{}*{count} + {id}", form.worker) };
        self.import(form, &imports);
        form.declarations.variables(type_text, [id, count]);
    }

    /// Declares OpenMP's functions, each given with its local name.
    fn import(&self, form: &mut Form, functions: &[(String, String)]) {
        if !self.avoids_omp_lib {
            form.declarations.import(Module::OmpLib, functions);
        } else if !functions.is_empty() {
            let bodies = functions.iter().map(|(local, function)| {
                format!("integer(4) function {local}() bind(c, name='{function}')\nend function\n")
            });
            form.declarations.specify(Frame::new("interface", "end interface").around(bodies.collect::<String>()));
        }
    }

    fn form(&self) -> Form {
        Form { declarations: self.space.declarations(), set_up: self.space.set_up(), ..Form::default() }
    }

    /// The variable that holds the iteration's number, in every form but the carried one.
    pub fn number(&self) -> String {
        format!("{}it", self.space.prefix)
    }

    fn numbered_form(&self) -> Form {
        let mut form = self.form();
        form.declarations.variable("integer(8)", self.number());
        form
    }

    /// Neighbouring workers take neighbouring iterations.
    pub fn cyclic(&self) -> Form {
        let (mut form, p, it) = (self.numbered_form(), &self.space.prefix, self.number());
        self.identify(&mut form, self.workers, p, "integer(8)");
        let repeat = Frame::repeat(format!("do {it} = {p}id, {} - 1, {p}count", self.space.trips()));
        Form { loops: repeat.first(self.space.decode(&it)), ..form }
    }

    /// The cyclic order without a division in the loop: the indices advance like the digits of a counter.
    /// It needs steps of 1, indices of at least 32 bits, and fewer than 2**31 workers.
    pub fn carried(&self, index_types: &[&str]) -> Form {
        let (mut form, p) = (self.form(), &self.space.prefix);
        self.identify(&mut form, self.workers, p, "integer");
        let [mut start, mut advance, mut carry]: [String; 3] = Default::default();
        for (depth, axis) in self.space.axes.iter().enumerate().skip(1).rev() {
            let (index, by, turn) = (&axis.index, format!("{p}by{}", depth + 1), format!("{p}turn{}", depth + 1));
            form.declarations.variables(index_types[depth], [&by, &turn]);
            start += &formatdoc! {"
                {p}radix = 2147483647
                if ({n} < {p}radix) {p}radix = {n}
                {index} = {first} + ({p}id - {p}id/{p}radix*{p}radix)
                {by} = {p}count - {p}count/{p}radix*{p}radix
                {turn} = {first} + ({n} - 1 - {by})
                {p}id = {p}id/{p}radix
                {p}count = {p}count/{p}radix
                ", n = axis.count, first = axis.first
            };
            let (limit, plus) = if carry.is_empty() {
                (turn, String::new())
            } else {
                (format!("({turn} - {carry})"), format!(" + {carry}"))
            };
            carry = format!("{p}carry");
            advance += &formatdoc! {"
                if ({index} > {limit}) then
                {index} = {first} + ({index} - {limit} - 1)
                {carry} = 1
                else
                {index} = {index} + {by}{plus}
                {carry} = 0
                end if
                ", first = axis.first
            };
        }
        if !carry.is_empty() {
            form.declarations.variables("integer", [&format!("{p}radix"), &carry]);
            carry.insert_str(0, " + ");
        }
        let outer = &self.space.axes[0];
        let (index, first) = (&outer.index, &outer.first);
        start += &format!("{index} = {first} + {p}id");
        advance += &formatdoc! {"
            if ({first} + {n} - {index} <= {p}count{carry}) exit
            {index} = {index} + {p}count{carry}
            ", n = outer.count
        };
        let has_work = Frame::when(format!("{p}id < {}", self.space.trips()));
        Form { loops: has_work.first(start).holding(Frame::repeat("do")).last(advance), ..form }
    }

    /// The threads go through the iterations a round at a time, each with one of them or with none.
    /// Returns the form, and the code around a part that they run one after another.
    pub fn rounds(&self) -> (Form, [String; 2]) {
        let (mut form, p, it) = (self.numbered_form(), &self.space.prefix, self.number());
        let trips = self.space.trips();
        self.identify(&mut form, self.workers, p, "integer(8)");
        form.declarations.variables("integer(8)", [format!("{p}round"), format!("{p}turn")]);
        form.declarations.variable("logical", format!("{p}goes_on"));
        form.loops = Frame::repeat(format!("do {p}round = 0, {trips} - 1, {p}count"))
            .first(format!("{it} = {p}round + {p}id\n{p}goes_on = .false."))
            .holding(Frame::when(format!("{it} < {trips}")))
            .first(self.space.decode(&it));
        let before = formatdoc! {"
            end if
            do {p}turn = {p}round, {p}round + {p}count - 1
            if ({p}turn >= {trips}) exit
            if ({p}turn == {it} .and. {p}goes_on) then
        "};
        (form, [before, format!("end if\n!$omp barrier\nend do\nif ({p}goes_on) then\n")])
    }

    /// One iteration at a time, each on the thread that a static schedule gives it to.
    pub fn one_by_one(&self, share: &Share) -> Form {
        let (mut form, p, it) = (self.numbered_form(), &self.space.prefix, self.number());
        let trips = self.space.trips();
        self.identify(&mut form, self.workers, p, "integer(8)");
        form.declarations.variables("integer(8)", ["size", "from", "to"].map(|stem| format!("{p}{stem}")));
        let (set_up, is_own) = match share {
            Share::Even => (even_share(p, "0", &trips), format!("{it} >= {p}from .and. {it} < {p}to")),
            Share::Chunks(size) => {
                (format!("{p}size = {size}\n"), format!("{it}/{p}size - {it}/{p}size/{p}count*{p}count == {p}id"))
            }
        };
        form.set_up += &set_up;
        let repeat = Frame::repeat(format!("do {it} = 0, {trips} - 1")).last("!$omp barrier");
        Form { loops: repeat.holding(Frame::when(is_own)).first(self.space.decode(&it)), ..form }
    }

    /// The exact order that `dist_schedule` and `schedule` clauses demand.
    pub fn scheduled(&self, among_teams: &Share, among_threads: &Share) -> Form {
        let (mut form, p, it) = (self.numbered_form(), &self.space.prefix, self.number());
        let levels = [
            (self.workers.teams, "team_", Workers { teams: true, threads: false }, among_teams),
            (self.workers.threads, "thread_", Workers { teams: false, threads: true }, among_threads),
        ];
        let (mut from, mut to) = ("0".to_owned(), self.space.trips());
        for (_, level, workers, share) in levels.into_iter().filter(|level| level.0) {
            let w = format!("{p}{level}");
            self.identify(&mut form, workers, &w, "integer(8)");
            form.declarations.variables("integer(8)", ["size", "from", "to"].map(|stem| format!("{w}{stem}")));
            match share {
                Share::Chunks(size) => {
                    form.set_up += &format!("{w}size = {size}\n");
                    let chunks = format!("do {w}from = {from} + {w}id*{w}size, {to} - 1, {w}count*{w}size");
                    let end = format!("{w}to = {w}from + {w}size\nif ({w}to > {to}) {w}to = {to}");
                    form.loops = form.loops.holding(Frame::repeat(chunks)).first(end);
                }
                Share::Even => form.loops = form.loops.first(even_share(&w, &from, &to)),
            }
            (from, to) = (format!("{w}from"), format!("{w}to"));
        }
        let repeat = Frame::repeat(format!("do {it} = {from}, {to} - 1")).first(self.space.decode(&it));
        Form { loops: form.loops.holding(repeat), ..form }
    }
}

/// Sets `{w}from` and `{w}to` to one worker's run. The first workers each take one of the iterations left over.
fn even_share(w: &str, from: &str, to: &str) -> String {
    formatdoc! {"
        {w}size = ({to} - {from})/{w}count
        {w}from = {to} - ({w}count - {w}id)*{w}size
        if ({w}from > {from} + {w}id*({w}size + 1)) then
        {w}size = {w}size + 1
        {w}from = {from} + {w}id*{w}size
        end if
        {w}to = {w}from + {w}size
    "}
}
