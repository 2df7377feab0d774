//! The registry of rules.

use crate::Profile;

pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// The least profile that runs the rule.
    pub profile: Profile,
    /// The flang versions known to need the rule.
    pub flang: &'static str,
    doc: &'static str,
}

impl Rule {
    /// The rule's manual page, in Markdown.
    pub fn page(&self) -> String {
        self.doc.to_owned()
    }
}

pub static ALL: &[&Rule] = &[];

pub fn find(name: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.name == name)
}
