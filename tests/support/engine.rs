//! Runs the engine on texts, and checks what must hold for every rewrite.

use std::sync::Arc;

use offlift::{Finding, Index, Input, Loader, Outcome, Profile, Settings, Status};
use similar::TextDiff;

use super::Program;

pub const PROFILES: [Profile; 2] = [Profile::Source, Profile::Build];

/// The rule whose output gfortran rejects, since it has a pointer to a Cray pointee.
pub const FOR_FLANG_ONLY: &str = "descriptors";

pub fn settings(profile: Profile) -> Settings {
    Settings { profile, ..Settings::default() }
}

/// `(name, text)` files that can use and include one another.
#[derive(Clone)]
pub struct Sources(pub Vec<(String, String)>);

pub struct Rewritten {
    pub sources: Sources,
    pub findings: Vec<Finding>,
}

impl Sources {
    pub fn one(name: &str, text: &str) -> Self {
        Self(vec![(name.to_owned(), text.to_owned())])
    }

    pub fn program(&self) -> Program {
        Program::from_files(self.0.clone())
    }

    fn input(&self, is_it: impl Fn(&str, &str) -> bool) -> Option<Input> {
        let (name, text) = self.0.iter().find(|(name, text)| is_it(name, text))?;
        Some(Input { name: name.clone(), bytes: text.clone().into_bytes() })
    }

    fn outcomes(&self, settings: &Settings) -> Vec<Outcome> {
        let index = Index::new(Arc::new(self.clone()), settings);
        let inputs = self.0.iter().map(|(name, text)| Input { name: name.clone(), bytes: text.clone().into_bytes() });
        inputs.map(|input| offlift::rewrite(&input, &index, settings).expect("the file is read")).collect()
    }

    /// Also checks that a second run changes nothing, and that new lines keep to the limit.
    pub fn rewrite(&self, settings: &Settings) -> Rewritten {
        let outcomes = self.outcomes(settings);
        let texts = outcomes.iter().map(|outcome| String::from_utf8(outcome.text.clone()).expect("UTF-8 stays UTF-8"));
        let sources = Self(self.0.iter().map(|(name, _)| name.clone()).zip(texts).collect());
        for (again, (name, text)) in sources.outcomes(settings).iter().zip(&sources.0) {
            let again = String::from_utf8_lossy(&again.text);
            assert!(
                again == *text,
                "a second run changed {name}:\n{}",
                TextDiff::from_lines(text.as_str(), &again).unified_diff()
            );
        }
        let findings: Vec<_> = outcomes.into_iter().flat_map(|outcome| outcome.findings).collect();
        for (name, text) in sources.0.iter().filter(|_| settings.line_length.is_none()) {
            let is_old = |line: &str| self.0.iter().any(|(_, original)| original.contains(line));
            let limit = if name.to_lowercase().ends_with(".f") { 72 } else { 132 };
            let long = text.lines().find(|line| line.len() > limit && !line.starts_with('#') && !is_old(line));
            assert_eq!(long, None, "a new line of {name} is too long");
        }
        Rewritten { sources, findings }
    }
}

impl Loader for Sources {
    fn module_source(&self, module: &str) -> Option<Input> {
        self.input(|_, text| text.lines().any(|line| line.trim().eq_ignore_ascii_case(&format!("module {module}"))))
    }

    fn module_file(&self, module: &str) -> Option<Input> {
        self.input(|name, _| name == format!("{module}.mod"))
    }

    fn include(&self, wanted: &str, _from: &str) -> Option<Input> {
        self.input(|name, _| name == wanted)
    }
}

impl Rewritten {
    /// The last file's text.
    pub fn text(&self) -> &str {
        &self.sources.0[self.sources.0.len() - 1].1
    }

    pub fn program(&self) -> Program {
        self.sources.program()
    }

    pub fn count(&self, rule: &str, status: Status) -> usize {
        self.findings.iter().filter(|finding| finding.rule == rule && finding.status == status).count()
    }
}

/// Rewrites one free-form file.
pub fn rewrite(text: &str, profile: Profile) -> Rewritten {
    Sources::one("main.f90", text).rewrite(&settings(profile))
}
