//! `offlift-tune.toml`: a choice for each kernel that `tune` has settled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use offlift::Choice;
use serde::Deserialize;
use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::files;

pub const NAME: &str = "offlift-tune.toml";
/// The most threads that an AMD or NVIDIA team can have.
pub const MAX_TEAM_SIZE: u32 = 1024;

const VERSION: i64 = 1;
const HEADER: &str = "# Written by `offlift tune`. Remove a kernel's table to get the default back.";

/// By [`offlift::Kernel::key`].
pub type Choices = BTreeMap<String, Choice>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default)]
    kernels: Choices,
}

/// The nearest file in or above an absolute folder.
pub fn find(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(NAME)).find(|file| file.is_file())
}

pub fn read(path: &Path) -> Result<Choices> {
    choices(&files::read(path)?).with_context(|| format!("invalid tuning file {}", path.display()))
}

/// Sets these kernels' choices. Other kernels, and comments, stay as they are.
pub fn update(path: &Path, changes: &Choices) -> Result<()> {
    let old = if path.exists() {
        read(path)?;
        String::from_utf8(files::read(path)?)?
    } else {
        format!("{HEADER}\nversion = {VERSION}\n")
    };
    files::write(path, updated(&old, changes)?.as_bytes())
}

fn choices(bytes: &[u8]) -> Result<Choices> {
    // The version comes first, since it says what the other keys mean.
    match toml::from_slice::<toml::Table>(bytes)?.get("version") {
        Some(version) if version.as_integer() == Some(VERSION) => {}
        Some(version) => bail!("it has version {version}, and this offlift reads version {VERSION}"),
        None => bail!("it has no `version`"),
    }
    let Contents { kernels, .. } = toml::from_slice(bytes)?;
    for (key, choice) in &kernels {
        let fits = choice.team_size.is_none_or(|size| (1..=MAX_TEAM_SIZE).contains(&size));
        ensure!(fits, "the team-size of `{key}` is not between 1 and {MAX_TEAM_SIZE}");
    }
    Ok(kernels)
}

fn updated(old: &str, changes: &Choices) -> Result<String> {
    let mut document: DocumentMut = old.parse()?;
    let mut headless = Table::new();
    headless.set_implicit(true);
    let kernels = document.entry("kernels").or_insert(Item::Table(headless));
    let empty = if kernels.is_inline_table() { toml_edit::value(InlineTable::new()) } else { toml_edit::table() };
    let kernels = kernels.as_table_like_mut().context("`kernels` is not a table")?;
    for (key, choice) in changes {
        let fields = toml_edit::ser::to_document(choice)?;
        let entry = kernels.entry(key).or_insert(empty.clone());
        let entry = entry.as_table_like_mut().with_context(|| format!("`{key}` is not a table"))?;
        entry.clear();
        for (name, value) in fields.iter() {
            entry.insert(name, value.clone());
        }
    }
    Ok(document.to_string())
}

#[cfg(test)]
mod tests {
    use offlift::{InlinePolicy, Variant};

    use super::*;

    #[test]
    fn any_series_of_updates_reads_back_and_keeps_comments() {
        let mut random = fastrand::Rng::with_seed(7);
        let keys = ["m::flux#1", "a.b", "quote\"\\", "line\nbreak", "[table]", "é", ""];
        for start in ["[kernels.kept]\nvariant = \"block\"\n", "kernels = { kept = { variant = \"block\" } }\n"] {
            let mut text = format!("version = 1\n# mine\n{start}");
            let mut expected = choices(text.as_bytes()).unwrap();
            for _ in 0..100 {
                let choice = Choice {
                    variant: random.choice([None, Some(Variant::AsWritten), Some(Variant::GridUnrolled)]).unwrap(),
                    team_size: random.bool().then(|| random.u32(1..=MAX_TEAM_SIZE)),
                    inline: random.bool().then_some(InlinePolicy::Never),
                };
                let changes = Choices::from([(random.choice(keys).unwrap().to_owned(), choice)]);
                text = updated(&text, &changes).unwrap();
                expected.extend(changes);
                assert_eq!(choices(text.as_bytes()).unwrap(), expected, "{text}");
                assert!(text.contains("# mine"));
            }
        }
    }
}
