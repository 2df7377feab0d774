//! The rules, and what they share. A rule's file holds its logic, and the page beside it its manual.

mod arrays;
mod calls;
mod clauses;
mod constructs;
mod context;
mod loops;
mod mapping;
mod ordered;
mod progress;
mod semantics;
mod sharing;
mod site;
mod speed;

pub(crate) use context::{Context, Proposal, Verdict};
pub(crate) use progress::Progress;
pub(crate) use site::Site;

use crate::sema::{Node, Proof, Region};
use crate::{Profile, Settings, Status};

/// Where two fixes touch the same statement, the earlier rule's lands first.
pub static ALL: &[&Rule] = &[
    &semantics::invalid_directive::RULE,
    &sharing::default_private::RULE,
    &sharing::private_size::RULE,
    &arrays::array_syntax::RULE,
    &arrays::real_modulo::RULE,
    &arrays::runtime_call::RULE,
    &sharing::missing_private::RULE,
    &calls::alias::RULE,
    &semantics::clause_forms::RULE,
    &semantics::parallel_if::RULE,
    &semantics::collapse::RULE,
    &semantics::device_task::RULE,
    &semantics::device_sections::RULE,
    &semantics::loop_construct::RULE,
    &constructs::stop::RULE,
    &constructs::constant_index::RULE,
    &mapping::update_component::RULE,
    &mapping::map_component::RULE,
    &mapping::resident_record::RULE,
    &sharing::target_private::RULE,
    &sharing::shared_local::RULE,
    &sharing::firstprivate::RULE,
    &sharing::array_reduction::RULE,
    &sharing::last_value::RULE,
    &sharing::default_init::RULE,
    &ordered::RULE,
    &semantics::schedule::RULE,
    &semantics::nested_parallel::RULE,
    &semantics::distribute_parallel::RULE,
    &speed::grid_loop::RULE,
    &semantics::cycle::RULE,
    &semantics::teams_statement::RULE,
    &semantics::loop_barrier::RULE,
    &speed::block_private::RULE,
    &speed::unroll::RULE,
    &calls::inline::RULE,
    &speed::descriptors::RULE,
];

pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// The least profile that runs the rule.
    pub profile: Profile,
    /// The flang versions known to need the rule.
    pub flang: &'static str,
    doc: &'static str,
    /// How grave it is when a check gives a reason instead of a fix.
    unmet: Status,
    checks: &'static [Check],
}

/// What a rule looks at. A check proposes through the context, and returns a reason if it must decline.
enum Check {
    /// Each kernel, device procedure and host directive that moves data.
    Site(fn(&Context, &Site) -> Proof<()>),
    /// Each directive in a site.
    Region(fn(&Context, Region) -> Proof<()>),
    /// Each statement in a site.
    Statement(fn(&Context, Node) -> Proof<()>),
}

/// The release against which every rule is tested.
const FLANG_22: &str = "22";

impl Rule {
    fn looks_at_statements(&self) -> bool {
        self.checks.iter().any(|check| matches!(check, Check::Statement(_)))
    }

    /// Whether its fixes only add scaffolding, which gives the cures nothing new to do in the old statements.
    pub(crate) fn is_for_speed(&self) -> bool {
        self.unmet == Status::Declined && !self.looks_at_statements()
    }

    pub(crate) fn is_chosen(&self, settings: &Settings) -> bool {
        (settings.profile == Profile::Build || self.profile == Profile::Source)
            && settings.select.as_ref().is_none_or(|selected| selected.contains(self.name))
            && !settings.ignore.contains(self.name)
    }

    /// The rule's manual page, in Markdown.
    pub fn page(&self) -> String {
        let profiles = if self.profile == Profile::Source { "source and build" } else { "build" };
        format!(
            "# {}\n\n{}.\n\nProfiles: {profiles}. Needed by flang {}.\n\n{}",
            self.name, self.summary, self.flang, self.doc
        )
    }
}

pub fn find(name: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.name == name)
}
