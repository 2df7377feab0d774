//! The ways in which `tune` builds a program.

use std::str::FromStr;

use clap::ValueEnum;
use offlift::{Choice, InlinePolicy, Variant};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::trial::Plan;
use crate::project::tuning::{Choices, MAX_TEAM_SIZE};

/// Its output is what the others must print.
pub const REFERENCE: &str = "as-written";
/// What a build gives today, tuning file included. The others must beat it.
pub const CURRENT: &str = "current";
pub const DEFAULTS: &str = "block,grid,grid-unrolled,grid-unrolled+64,grid-unrolled+256,inline-always,inline-never";

#[derive(Clone)]
pub struct Candidate {
    /// Also the name of its folder.
    pub name: String,
    pub plan: Plan,
}

impl FromStr for Candidate {
    type Err = String;

    /// Reads `current`, or a variant, a team size and an inline policy joined by `+`, each optional.
    fn from_str(name: &str) -> Result<Self, String> {
        if name == CURRENT {
            return Ok(Self { name: name.to_owned(), plan: Plan::Tuned(Choices::new()) });
        }
        let mut choice = Choice::default();
        for part in name.split('+') {
            let repeated = if let Ok(variant) = Variant::deserialize(StrDeserializer::<Error>::new(part)) {
                choice.variant.replace(variant).is_some()
            } else if let Ok(size @ 1..=MAX_TEAM_SIZE) = part.parse() {
                choice.team_size.replace(size).is_some()
            } else if let Some(Ok(policy)) =
                part.strip_prefix("inline-").map(|name| InlinePolicy::from_str(name, false))
            {
                choice.inline.replace(policy).is_some()
            } else {
                return Err(format!(
                    "`{part}` is not as-written, block, grid, grid-unrolled, a team size up to {MAX_TEAM_SIZE}, \
                     inline-auto, inline-always or inline-never"
                ));
            };
            if repeated {
                return Err(format!("`{part}` contradicts an earlier part"));
            }
        }
        Ok(Self { name: name.to_owned(), plan: Plan::Uniform(choice) })
    }
}
