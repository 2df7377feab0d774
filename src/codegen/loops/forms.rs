//! Loops that deal a nest's iterations to teams and threads.

use indoc::formatdoc;
use itertools::Itertools;

use super::space::Space;
use crate::kernel::Workers;
use crate::omp::Share;
use crate::sema::{Lookup, Node};

/// The code around a loop body.
#[derive(Default)]
pub struct Frame {
    pub declarations: String,
    /// Runs before the private variables exist.
    pub set_up: String,
    pub open: String,
    pub close: String,
}

pub struct Mapping<'m, 'a> {
    pub at: Node<'a>,
    pub space: &'m Space,
    pub workers: Workers,
    /// A `use omp_lib` would change the checksum in the `.mod` file of the module around it.
    pub avoids_omp_lib: bool,
}

impl Mapping<'_, '_> {
    /// Declares and sets `{name}id` and `{name}count`: this worker's number, and the number of workers.
    /// Without OpenMP there is one worker.
    fn identify(&self, frame: &mut Frame, workers: Workers, name: &str, type_text: &str) {
        let mut imports = Vec::new();
        let mut call = |function: &str| {
            let is_taken = matches!(self.at.lookup(function), Lookup::Found(_));
            let local = if is_taken { format!("{}{function}", self.space.prefix) } else { function.to_owned() };
            imports.push((local.clone(), function.to_owned()));
            format!("{local}()")
        };
        let (id, count) = (format!("{name}id"), format!("{name}count"));
        frame.set_up += &format!("{id} = 0\n{count} = 1\n");
        if workers.teams {
            frame.set_up +=
                &format!("!$ {id} = {}\n!$ {count} = {}\n", call("omp_get_team_num"), call("omp_get_num_teams"));
        }
        if workers.threads {
            let (thread, threads) = (call("omp_get_thread_num"), call("omp_get_num_threads"));
            frame.set_up += &match workers.teams {
                true => format!("!$ {id} = {id}*{threads} + {thread}\n!$ {count} = {count}*{threads}\n"),
                false => format!("!$ {id} = {thread}\n!$ {count} = {threads}\n"),
            };
        }
        self.import(frame, &imports);
        frame.declarations += &format!("{type_text} :: {id}, {count}\n");
    }

    /// Declares OpenMP's functions, each given with its local name.
    fn import(&self, frame: &mut Frame, functions: &[(String, String)]) {
        if self.avoids_omp_lib {
            let bodies = functions.iter().map(|(local, function)| {
                format!("integer(4) function {local}() bind(c, name='{function}')\nend function\n")
            });
            frame
                .declarations
                .extend((!functions.is_empty()).then(|| format!("interface\n{}end interface\n", bodies.format(""))));
        } else {
            let items =
                functions.iter().map(
                    |(local, function)| {
                        if local == function { local.clone() } else { format!("{local} => {function}") }
                    },
                );
            frame.declarations.insert_str(0, &format!("!$ use omp_lib, only: {}\n", items.format(", ")));
        }
    }

    fn frame(&self) -> Frame {
        Frame { declarations: self.space.declarations(), set_up: self.space.set_up(), ..Frame::default() }
    }

    /// The variable that holds the iteration's number, in every frame but the carried one.
    pub fn number(&self) -> String {
        format!("{}it", self.space.prefix)
    }

    fn numbered_frame(&self) -> Frame {
        let mut frame = self.frame();
        frame.declarations += &format!("integer(8) :: {}\n", self.number());
        frame
    }

    /// Neighbouring workers take neighbouring iterations.
    pub fn cyclic(&self) -> Frame {
        let (mut frame, p, it) = (self.numbered_frame(), &self.space.prefix, self.number());
        self.identify(&mut frame, self.workers, p, "integer(8)");
        frame.open = format!("do {it} = {p}id, {} - 1, {p}count\n{}", self.space.trips(), self.space.decode(&it));
        Frame { close: "end do\n".into(), ..frame }
    }

    /// The cyclic order without a division in the loop: the indices advance like the digits of a counter.
    /// It needs steps of 1, indices of at least 32 bits, and fewer than 2**31 workers.
    pub fn carried(&self, index_types: &[&str]) -> Frame {
        let (mut frame, p) = (self.frame(), &self.space.prefix);
        self.identify(&mut frame, self.workers, p, "integer");
        frame.open = format!("if ({p}id < {}) then\n", self.space.trips());
        let mut carry = String::new();
        for (depth, axis) in self.space.axes.iter().enumerate().skip(1).rev() {
            let (index, by, turn) = (&axis.index, format!("{p}by{}", depth + 1), format!("{p}turn{}", depth + 1));
            frame.declarations += &format!("{} :: {by}, {turn}\n", index_types[depth]);
            frame.open += &formatdoc! {"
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
            frame.close += &formatdoc! {"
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
            frame.declarations += &format!("integer :: {p}radix, {carry}\n");
            carry.insert_str(0, " + ");
        }
        let outer = &self.space.axes[0];
        let (index, first) = (&outer.index, &outer.first);
        frame.open += &format!("{index} = {first} + {p}id\ndo\n");
        frame.close += &formatdoc! {"
            if ({first} + {n} - {index} <= {p}count{carry}) exit
            {index} = {index} + {p}count{carry}
            end do
            end if
            ", n = outer.count
        };
        frame
    }

    /// The threads go through the iterations a round at a time, each with one of them or with none.
    /// Returns the frame, and the code around a part that they run one after another.
    pub fn rounds(&self) -> (Frame, [String; 2]) {
        let (mut frame, p, it) = (self.numbered_frame(), &self.space.prefix, self.number());
        let trips = self.space.trips();
        self.identify(&mut frame, self.workers, p, "integer(8)");
        frame.declarations += &format!("integer(8) :: {p}round, {p}turn\nlogical :: {p}goes_on\n");
        frame.open = formatdoc! {"
            do {p}round = 0, {trips} - 1, {p}count
            {it} = {p}round + {p}id
            {p}goes_on = .false.
            if ({it} < {trips}) then
            {}", self.space.decode(&it)
        };
        frame.close = "end if\nend do\n".into();
        let before = formatdoc! {"
            end if
            do {p}turn = {p}round, {p}round + {p}count - 1
            if ({p}turn >= {trips}) exit
            if ({p}turn == {it} .and. {p}goes_on) then
        "};
        (frame, [before, format!("end if\n!$omp barrier\nend do\nif ({p}goes_on) then\n")])
    }

    /// One iteration at a time, each on the thread that a static schedule gives it to.
    pub fn one_by_one(&self, share: &Share) -> Frame {
        let (mut frame, p, it) = (self.numbered_frame(), &self.space.prefix, self.number());
        let trips = self.space.trips();
        self.identify(&mut frame, self.workers, p, "integer(8)");
        frame.declarations += &format!("integer(8) :: {p}size, {p}from, {p}to\n");
        let (set_up, is_own) = match share {
            Share::Even => (even_share(p, "0", &trips), format!("{it} >= {p}from .and. {it} < {p}to")),
            Share::Chunks(size) => {
                (format!("{p}size = {size}\n"), format!("{it}/{p}size - {it}/{p}size/{p}count*{p}count == {p}id"))
            }
        };
        frame.set_up += &set_up;
        frame.open = format!("do {it} = 0, {trips} - 1\nif ({is_own}) then\n{}", self.space.decode(&it));
        Frame { close: "end if\n!$omp barrier\nend do\n".into(), ..frame }
    }

    /// The exact order that `dist_schedule` and `schedule` clauses demand.
    pub fn scheduled(&self, among_teams: &Share, among_threads: &Share) -> Frame {
        let (mut frame, p, it) = (self.numbered_frame(), &self.space.prefix, self.number());
        let levels = [
            (self.workers.teams, "team_", Workers { teams: true, threads: false }, among_teams),
            (self.workers.threads, "thread_", Workers { teams: false, threads: true }, among_threads),
        ];
        let (mut from, mut to) = ("0".to_owned(), self.space.trips());
        for (_, level, workers, share) in levels.into_iter().filter(|level| level.0) {
            let w = format!("{p}{level}");
            self.identify(&mut frame, workers, &w, "integer(8)");
            frame.declarations += &format!("integer(8) :: {w}size, {w}from, {w}to\n");
            match share {
                Share::Chunks(size) => {
                    frame.set_up += &format!("{w}size = {size}\n");
                    frame.open += &formatdoc! {"
                        do {w}from = {from} + {w}id*{w}size, {to} - 1, {w}count*{w}size
                        {w}to = {w}from + {w}size
                        if ({w}to > {to}) {w}to = {to}
                    "};
                    frame.close += "end do\n";
                }
                Share::Even => frame.open += &even_share(&w, &from, &to),
            }
            (from, to) = (format!("{w}from"), format!("{w}to"));
        }
        frame.open += &format!("do {it} = {from}, {to} - 1\n{}", self.space.decode(&it));
        frame.close += "end do\n";
        frame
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
