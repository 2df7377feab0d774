//! Keeps what lies in the gaps of arrays such as `x(2, :)`, when they travel to the device as whole runs of memory.
//!
//! The runtime cannot map runs that overlap in part, so each grows to cover the others. A run that comes back must
//! first be sent, with its gaps.

use indoc::formatdoc;
use itertools::Itertools;

use super::code::{Declarations, Frame};

/// What a launch copies back of an array that is not on the device.
#[derive(Clone, Copy, PartialEq)]
pub enum Returned {
    Nothing,
    WhatWasSent,
    Unsent,
}

/// An array that may have gaps, with the names of the host's variables for it.
pub struct Gapped {
    pub run: String,
    pub array: String,
    pub type_text: String,
    pub bytes: String,
    pub address: String,
    pub span: String,
    pub origin: String,
    pub returned: Returned,
}

#[derive(Default)]
pub struct Gaps(pub Vec<Gapped>);

impl Gapped {
    fn has_gaps(&self) -> String {
        format!("{} > size({}, kind=8)", self.span, self.array)
    }

    /// How many of its elements a data region around the kernel must carry both ways.
    fn kept(&self) -> String {
        format!("{}_kept", self.run)
    }
}

impl Gaps {
    /// Statements for after the runs are measured; and the `map` clause of that data region, with its condition.
    pub fn code(&self, declarations: &mut Declarations, prefix: &str) -> (String, Option<(String, String)>) {
        let alike = |one: &Gapped| self.0.iter().filter(|other| other.type_text == one.type_text).collect_vec();
        let is_kept = |one: &&Gapped| match one.returned {
            Returned::Nothing => false,
            Returned::WhatWasSent => alike(one).len() > 1,
            Returned::Unsent => true,
        };
        let kept = self.0.iter().filter(is_kept).collect_vec();
        declarations.variables("integer(8)", kept.iter().map(|one| one.kept()));
        let mut code = String::new();
        code.extend(kept.iter().map(|one| format!("{} = 0\n", one.kept())));
        let groups = self.0.iter().unique_by(|one| &one.type_text).map(alike);
        code.extend(groups.filter(|group| group.len() > 1).map(|group| widen(&group, prefix)));
        let unsent = kept.iter().filter(|one| one.returned == Returned::Unsent);
        code.extend(unsent.map(|one| format!("if ({}) {} = {}\n", one.has_gaps(), one.kept(), one.span)));
        let sections = kept.iter().map(|one| format!("{}(1:{})", one.run, one.kept())).join(", ");
        let test = format!("{} > 0", kept.iter().map(|one| one.kept()).join(" + "));
        (code, (!kept.is_empty()).then(|| (format!("map(tofrom: {sections})"), test)))
    }
}

/// Gives all runs of a group that overlap, directly or through others, the same extent.
fn widen(group: &[&Gapped], prefix: &str) -> String {
    let [low, high, pass, i, j] = ["low", "high", "pass", "i", "j"].map(|stem| format!("{prefix}{stem}"));
    let count = group.len();
    let (mut measure, mut apply) = (String::new(), String::new());
    for (at, one) in (1..).zip(group) {
        let Gapped { address, span, origin, bytes, .. } = one;
        measure += &format!("{low}({at}) = {address}\n{high}({at}) = {address} + {span}*{bytes}\n");
        let keep = if one.returned == Returned::Nothing { String::new() } else { format!("{} = {span}", one.kept()) };
        apply += &Frame::when(format!("{high}({at}) - {low}({at}) > {span}*{bytes}")).around(formatdoc! {"
            {origin} = {origin} + ({address} - {low}({at}))/{bytes}
            {address} = {low}({at})
            {span} = ({high}({at}) - {address})/{bytes}
            {keep}"
        });
    }
    let all = [&pass, &i, &j].map(|index| Frame::repeat(format!("do {index} = 1, {count}")));
    let join = all
        .into_iter()
        .fold(Frame::default(), Frame::holding)
        .holding(Frame::when(format!("{low}({i}) < {high}({j}) .and. {low}({j}) < {high}({i})")))
        .around(format!("{low}({i}) = min({low}({i}), {low}({j}))\n{high}({i}) = max({high}({i}), {high}({j}))"));
    let names = [format!("{low}({count})"), format!("{high}({count})"), pass, i, j];
    Frame::when(group.iter().map(|one| one.has_gaps()).join(" .or. "))
        .holding(Frame::block(Declarations::default().variables("integer(8)", names)))
        .around(measure + &join + &apply)
}
