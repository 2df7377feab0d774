//! Picks the fastest right build for each kernel.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::candidate::CURRENT;
use super::runs::Timed;
use super::site::Site;
use crate::project::tuning::Choices;

/// A smaller gain is taken for noise.
const MARGIN: f64 = 0.03;

#[derive(Serialize)]
pub struct Verdict<'a> {
    pub key: &'a str,
    pub place: String,
    /// The median of the runs, by the build's name.
    pub microseconds: BTreeMap<&'a str, u64>,
    pub winner: &'a str,
    /// The winner's site, unless builds make the same choice today.
    #[serde(skip)]
    change: Option<&'a Site>,
}

/// One kernel in one build.
struct Entry<'a> {
    build: &'a str,
    site: &'a Site,
    median: u64,
    fastest: u64,
}

/// A verdict for each kernel that the reference, which comes first, launched.
pub fn pick<'a>(timed: &'a [Timed<'a>]) -> Vec<Verdict<'a>> {
    let keys = timed[0].build.record.sites.iter().map(|site| site.key.as_str()).unique();
    keys.filter_map(|key| verdict(key, timed.iter().filter_map(|build| entry(build, key)).collect())).collect()
}

pub fn changes(verdicts: &[Verdict]) -> Choices {
    verdicts.iter().filter_map(|verdict| verdict.change).map(|site| (site.key.clone(), site.choice)).collect()
}

fn entry<'a>(timed: &'a Timed, key: &str) -> Option<Entry<'a>> {
    let times = timed.times.get(key)?.iter().copied().sorted().collect_vec();
    let site = timed.build.record.sites.iter().find(|site| site.key == key)?;
    Some(Entry { build: &timed.build.name, site, median: times[times.len() / 2], fastest: times[0] })
}

fn verdict<'a>(key: &'a str, entries: Vec<Entry<'a>>) -> Option<Verdict<'a>> {
    // If today's build gave wrong answers, the reference takes its place.
    let holder = entries.iter().find(|entry| entry.build == CURRENT).or(entries.first())?;
    // The profile shows only the launch of such a kernel.
    let is_asynchronous = holder.site.before.to_ascii_lowercase().contains("nowait");
    let beats_holder = |entry: &&Entry| {
        let is_other_code =
            entry.site.after != holder.site.after || entry.site.choice.inline != holder.site.choice.inline;
        is_other_code && !is_asynchronous && (entry.median as f64) < (1. - MARGIN) * holder.fastest as f64
    };
    let winner = entries.iter().filter(beats_holder).min_by_key(|entry| entry.median).unwrap_or(holder);
    Some(Verdict {
        key,
        place: holder.site.place(),
        microseconds: entries.iter().map(|entry| (entry.build, entry.median)).collect(),
        winner: winner.build,
        change: (winner.build != CURRENT).then_some(winner.site),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a build's name, its code, and its median and fastest times.
    fn winner(source: &str, entries: &[(&'static str, &str, u64, u64)]) -> (String, bool) {
        let site = |code: &str| {
            let mut site = Site::default();
            (site.before, site.after) = (source.to_owned(), code.to_owned());
            site
        };
        let sites = entries.iter().map(|entry| site(entry.1)).collect_vec();
        let entries = entries.iter().zip(&sites);
        let entries = entries.map(|(&(build, _, median, fastest), site)| Entry { build, site, median, fastest });
        let verdict = verdict("key", entries.collect()).unwrap();
        (verdict.winner.to_owned(), verdict.change.is_some())
    }

    #[test]
    fn only_a_clear_gain_from_other_code_changes_a_choice() {
        let against_current =
            |source, challenger| winner(source, &[("as-written", "a", 900, 900), (CURRENT, "c", 120, 100), challenger]);
        assert_eq!(against_current("", ("grid", "g", 90, 90)), ("grid".into(), true));
        assert_eq!(against_current("", ("grid", "g", 98, 50)), (CURRENT.into(), false));
        assert_eq!(against_current("", ("grid", "c", 10, 10)), (CURRENT.into(), false));
        assert_eq!(against_current("!$OMP TARGET NOWAIT", ("grid", "g", 10, 10)), (CURRENT.into(), false));
    }

    #[test]
    fn a_rejected_current_build_gives_way_to_the_reference() {
        assert_eq!(winner("", &[("as-written", "a", 100, 100), ("block", "b", 200, 200)]), ("as-written".into(), true));
    }
}
