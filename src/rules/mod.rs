//! The rules, and what they share. A rule's file holds its logic, and the page beside it its manual.

mod context;
mod cure;
mod lint;
mod normalise;
mod optimise;
mod progress;

use crate::compiler::TESTED_FLANG;
use crate::kernel::Site;
use crate::message::Proof;
use crate::sema::{Node, Region};
use crate::{Defect, Profile, Settings, Status};

pub(crate) use context::{Context, Proposal, Verdict};
pub(crate) use progress::Progress;

/// The pipeline. Where two fixes touch the same statement, the earlier rule's lands first.
pub static ALL: &[&Rule] = &[
    // These must see the code as the user wrote it.
    &lint::invalid_directive::RULE,
    &lint::missing_private::RULE,
    &lint::lost_result::RULE,
    &lint::stale_data::RULE,
    &lint::stack_size::RULE,
    &lint::runtime_call::RULE,
    // These settle what the kernels are, and what they can see and call.
    &normalise::do_concurrent::RULE,
    &normalise::workdistribute::RULE,
    &normalise::late_requires::RULE,
    &normalise::declare_target::RULE,
    &cure::calls::dynamic_call::RULE,
    &cure::calls::host_association::RULE,
    &cure::cray_pointer::RULE,
    // After these, every private is listed, and each directive has a form that flang accepts.
    &normalise::default_private::RULE,
    &normalise::private_size::RULE,
    &normalise::clause_forms::RULE,
    &normalise::parallel_if::RULE,
    &normalise::collapse::RULE,
    &normalise::loop_construct::RULE,
    // These are for speed, but must come before the cures that replace a loop's directive.
    &normalise::all_teams::RULE,
    &normalise::loop_order::RULE,
    &normalise::fuse::RULE,
    // Cures within statements come first, since the others must then understand what those left.
    &cure::array_syntax::RULE,
    &cure::real_modulo::RULE,
    &cure::device_math::RULE,
    &cure::exchanged_arguments::RULE,
    &cure::constructs::device_task::RULE,
    &cure::constructs::device_sections::RULE,
    &cure::constructs::device_atomic::RULE,
    &cure::constructs::device_critical::RULE,
    &cure::stop::RULE,
    &cure::device_print::RULE,
    &cure::constant_index::RULE,
    // Data that moves between the host and the device.
    &cure::mapping::optional_argument::RULE,
    &cure::mapping::short_string::RULE,
    &cure::mapping::map_order::RULE,
    &cure::mapping::empty_array::RULE,
    &cure::mapping::device_address::RULE,
    &cure::mapping::update_section::RULE,
    &cure::mapping::update_component::RULE,
    &cure::mapping::deep_record::RULE,
    &cure::mapping::map_component::RULE,
    &cure::mapping::resident_record::RULE,
    // Data sharing. A cure by hand for one clause carries out all the others too.
    &cure::sharing::target_private::RULE,
    &cure::sharing::shared_local::RULE,
    // It spares an array of run-time size from being copied by hand, which would need a dynamic stack.
    &cure::sharing::array_reduction::RULE,
    &cure::sharing::firstprivate::RULE,
    &cure::sharing::record_reduction::RULE,
    &cure::sharing::last_value::RULE,
    &cure::sharing::default_init::RULE,
    // Who runs which iteration.
    &cure::ordered::RULE,
    &cure::constructs::schedule::RULE,
    &cure::constructs::nested_parallel::RULE,
    &cure::constructs::distribute_parallel::RULE,
    // A loop that this rule replaces needs neither the three cures after it nor `block-private`.
    &optimise::grid_loop::RULE,
    &cure::constructs::cycle::RULE,
    &cure::constructs::teams_statement::RULE,
    &cure::constructs::loop_barrier::RULE,
    &optimise::block_private::RULE,
    // These look at the kernel's final form.
    &optimise::unroll::RULE,
    &optimise::inline::RULE,
    &optimise::descriptors::RULE,
];

pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// The least profile that runs the rule.
    pub profile: Profile,
    pub phase: Phase,
    /// What it cures or reports. It runs for a compiler that has any of these, or always if there are none.
    pub defects: &'static [Defect],
    doc: &'static str,
    /// How grave it is when a check gives a reason instead of a fix.
    pub(crate) unmet: Status,
    checks: &'static [Check],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Lint,
    Normalise,
    Cure,
    /// It waits until a site needs no cure, and its fixes give the cures nothing new to do in the old statements.
    Optimise,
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

impl Rule {
    fn looks_at_statements(&self) -> bool {
        self.checks.iter().any(|check| matches!(check, Check::Statement(_)))
    }

    pub(crate) fn is_chosen(&self, settings: &Settings) -> bool {
        (settings.profile == Profile::Build || self.profile == Profile::Source)
            && settings.select.as_ref().is_none_or(|selected| selected.contains(self.name))
            && !settings.ignore.contains(self.name)
            && (self.defects.is_empty() || self.defects.iter().any(|&defect| settings.compiler.has(defect)))
    }

    /// The rule's manual page, in Markdown.
    pub fn page(&self) -> String {
        let profiles = if self.profile == Profile::Source { "source and build" } else { "build" };
        format!(
            "# {}\n\n{}.\n\nProfiles: {profiles}. Needed by flang {TESTED_FLANG}.\n\n{}",
            self.name, self.summary, self.doc
        )
    }
}

pub fn find(name: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::Fix;
    use crate::{Compiler, Index, Input, Outcome, engine};

    const KERNEL: &str = "subroutine s(a, n)\nreal :: a(n), t(2)\n!$omp target parallel do private(t)\ndo i = 1, n\n\
t = a(i)\na(i) = mod(t(1), t(2))\nend do\nend\n";

    fn rewrite(rules: &[&'static Rule], settings: &Settings) -> Outcome {
        let input = Input { name: "s.f90".into(), bytes: KERNEL.into() };
        engine::rewrite_by(rules, &input, &Index::default(), settings).unwrap()
    }

    #[test]
    fn a_compiler_without_a_defect_gets_no_cure_for_it() {
        let cures = |compiler| {
            rewrite(&[&cure::real_modulo::RULE], &Settings { compiler, ..Settings::default() }).findings.len()
        };
        assert_eq!([cures(Compiler::default()), cures(Compiler::default().without(Defect::NoRuntime))], [1, 0]);
    }

    #[test]
    fn a_fix_that_breaks_the_code_is_dropped_and_the_others_land() {
        fn insert(cx: &Context, site: &Site, code: &str) -> Proof<()> {
            let (mut fix, assignment) = (Fix::new("inserted code"), site.anchor.at(site.anchor.id + 2));
            fix.before(assignment, code);
            cx.propose(assignment, fix)
        }
        static BROKEN: [Rule; 3] = [
            Rule {
                name: "broken",
                checks: &[Check::Site(|cx, site| insert(cx, site, "x = (1 +"))],
                ..cure::real_modulo::RULE
            },
            Rule {
                name: "broken",
                checks: &[Check::Site(|cx, site| insert(cx, site, "block"))],
                ..cure::real_modulo::RULE
            },
            Rule {
                name: "broken",
                checks: &[Check::Site(|cx, site| insert(cx, site, "!$omp single"))],
                ..cure::real_modulo::RULE
            },
        ];
        let sound = rewrite(&[&cure::real_modulo::RULE], &Settings::default());
        for rule in &BROKEN {
            let outcome = rewrite(&[rule, &cure::real_modulo::RULE], &Settings::default());
            assert_eq!(String::from_utf8(outcome.text), String::from_utf8(sound.text.clone()));
            let own: Vec<_> = outcome
                .findings
                .iter()
                .filter(|finding| finding.rule == "broken")
                .map(|finding| finding.status)
                .collect();
            assert_eq!(own, [Status::Declined]);
        }
    }
}
