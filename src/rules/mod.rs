//! The rules, and what they share. A rule's file holds its logic, and the page beside it its manual.

mod context;
mod cure;
mod lint;
mod normalise;
mod optimise;
mod progress;

use crate::kernel::Site;
use crate::message::Proof;
use crate::sema::{Node, Region};
use crate::{Profile, Settings, Status};

pub(crate) use context::{Context, Proposal, Verdict};
pub(crate) use progress::Progress;

/// Where two fixes touch the same statement, the earlier rule's lands first.
pub static ALL: &[&Rule] = &[
    &lint::invalid_directive::RULE,
    &normalise::default_private::RULE,
    &normalise::private_size::RULE,
    &cure::array_syntax::RULE,
    &cure::real_modulo::RULE,
    &lint::runtime_call::RULE,
    &lint::missing_private::RULE,
    &cure::exchanged_arguments::RULE,
    &normalise::clause_forms::RULE,
    &normalise::parallel_if::RULE,
    &normalise::collapse::RULE,
    &cure::constructs::device_task::RULE,
    &cure::constructs::device_sections::RULE,
    &normalise::loop_construct::RULE,
    &cure::stop::RULE,
    &cure::constant_index::RULE,
    &cure::mapping::update_component::RULE,
    &cure::mapping::map_component::RULE,
    &cure::mapping::resident_record::RULE,
    &cure::sharing::target_private::RULE,
    &cure::sharing::shared_local::RULE,
    &cure::sharing::firstprivate::RULE,
    &cure::sharing::array_reduction::RULE,
    &cure::sharing::last_value::RULE,
    &cure::sharing::default_init::RULE,
    &cure::ordered::RULE,
    &cure::constructs::schedule::RULE,
    &cure::constructs::nested_parallel::RULE,
    &cure::constructs::distribute_parallel::RULE,
    &optimise::grid_loop::RULE,
    &cure::constructs::cycle::RULE,
    &cure::constructs::teams_statement::RULE,
    &cure::constructs::loop_barrier::RULE,
    &optimise::block_private::RULE,
    &optimise::unroll::RULE,
    &optimise::inline::RULE,
    &optimise::descriptors::RULE,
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
