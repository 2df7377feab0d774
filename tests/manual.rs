//! Keeps the rules' pages true. `INSTA_UPDATE=always` rewrites `docs/rules.md`.

use std::fs;

use offlift::rules::{self, Rule};
use offlift::{DoConcurrent, Profile, Settings, Status};
use support::engine::{Sources, settings};

/// The text before and after, for each `diff` block of a page.
fn examples(rule: &Rule) -> Vec<[String; 2]> {
    let page = rule.page();
    let blocks = page.split("```diff\n").skip(1).map(|block| block.split("```").next().unwrap());
    let side = |block: &str, other| {
        block
            .lines()
            .filter(|line| !line.starts_with(other))
            .map(|line| format!("{}\n", line.get(1..).unwrap_or("")))
            .collect()
    };
    blocks.map(|block| [side(block, '+'), side(block, '-')]).collect()
}

#[test]
fn each_page_shows_what_its_rule_does() {
    for rule in rules::ALL {
        let examples = examples(rule);
        assert!(!examples.is_empty(), "{} has no example", rule.name);
        for [before, after] in examples {
            let only = Settings {
                select: Some([rule.name.to_owned()].into()),
                do_concurrent: DoConcurrent::Device,
                ..settings(rule.profile)
            };
            let rewritten = Sources::one("example.f90", &before).rewrite(&only);
            assert_eq!(
                rewritten.text(),
                after,
                "the example of {} is stale; it now gives\n{}",
                rule.name,
                rewritten.text()
            );
            assert!(rewritten.findings.iter().any(|finding| finding.status != Status::Declined), "{}", rule.name);
        }
    }
}

#[test]
fn each_rule_has_cases() {
    for rule in rules::ALL {
        assert!(support::repository("tests/cases").join(rule.name).is_dir(), "{} has no cases", rule.name);
    }
}

#[test]
fn the_list_of_rules_is_current() {
    let pages: Vec<_> = walkdir::WalkDir::new(support::repository("src/rules"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .collect();
    let rows = rules::ALL.iter().map(|rule| {
        let page = pages.iter().find(|path| path.ends_with(format!("{}.md", rule.name.replace('-', "_")))).unwrap();
        let link = page.strip_prefix(support::repository("")).unwrap().display();
        let profiles = if rule.profile == Profile::Source { "both" } else { "build" };
        format!("| [`{}`](../{link}) | {profiles} | {} |\n", rule.name, rule.summary)
    });
    let path = support::repository("docs/rules.md");
    let written = fs::read_to_string(&path).unwrap();
    let introduction = written.split("| Rule |").next().unwrap();
    let current =
        format!("{introduction}| Rule | Profiles | What it does |\n|---|---|---|\n{}", rows.collect::<String>());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(path, current).unwrap();
    } else {
        assert_eq!(written, current);
    }
}
