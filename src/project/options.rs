//! The options that every rewriting command takes, and how they combine with `offlift.toml`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use offlift::rules::{self, Rule};
use offlift::{Form, InlinePolicy, Profile, Settings};
use serde::Deserialize;

use super::config::Config;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Settings (these override offlift.toml)")]
pub struct Options {
    /// Which rewrites to make [default: build for rewrite and wrap, otherwise source]
    #[arg(long)]
    pub profile: Option<Profile>,
    /// Run only these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    pub select: Option<Vec<RuleName>>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    pub ignore: Vec<RuleName>,
    /// Look here for modules' sources, .mod files and included files
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Take a macro as defined
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    pub define: Vec<Define>,
    /// Take a macro as undefined
    #[arg(short = 'U', long, value_name = "NAME")]
    pub undefine: Vec<MacroName>,
    /// Which calls in device code get an inline directive [default: auto]
    #[arg(long, value_name = "POLICY")]
    pub inline: Option<InlinePolicy>,
    /// Where the compiler runs DO CONCURRENT [default: host]
    #[arg(long, value_name = "WHERE")]
    pub do_concurrent: Option<offlift::DoConcurrent>,
    /// Fold new lines at this column [default: the standard's limit]
    #[arg(long, value_name = "COLUMNS")]
    pub line_length: Option<NonZeroUsize>,
    /// The source form [default: by the file's extension]
    #[arg(long)]
    pub form: Option<Form>,
    /// Put no `# line "file"` markers into generated files
    #[arg(long)]
    pub no_line_markers: bool,
    /// Obey this file instead of the nearest offlift-tune.toml
    #[arg(long, value_name = "FILE")]
    pub tuning: Option<PathBuf>,
    /// Read this file instead of the nearest offlift.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl Options {
    /// The settings file for the sources in a resolved folder.
    pub fn config_for(&self, folder: &Path) -> anyhow::Result<Config> {
        self.config.as_deref().map_or_else(|| Config::find(folder), Config::read)
    }

    pub(super) fn settings(&self, config: &Config, default_profile: Profile) -> Settings {
        let profile = self.profile.or(config.profile).unwrap_or(default_profile);
        let generated = default_profile == Profile::Build && profile == Profile::Build;
        let names = |rules: &[RuleName]| rules.iter().map(|rule| rule.0.name.to_owned()).collect::<Vec<_>>();
        // Asking for a rule on the command line beats ignoring it in the file.
        let file_ignores: &[_] = if self.select.is_some() { &[] } else { &config.ignore };
        let mut settings = Settings {
            profile,
            select: self.select.as_ref().or(config.select.as_ref()).map(|rules| names(rules).into_iter().collect()),
            ignore: names(&self.ignore).into_iter().chain(names(file_ignores)).collect(),
            form: self.form.or(config.form),
            line_length: self.line_length.or(config.line_length).map(NonZeroUsize::get),
            inline: self.inline.or(config.inline).unwrap_or_default(),
            do_concurrent: self.do_concurrent.or(config.do_concurrent).unwrap_or_default(),
            line_markers: generated && !self.no_line_markers && config.line_markers.unwrap_or(true),
            ..Settings::default()
        };
        for (define, undefine) in [(&config.define, &config.undefine), (&self.define, &self.undefine)] {
            settings.macros.extend(define.iter().map(|define| (define.name.0.clone(), Some(define.value.clone()))));
            settings.macros.extend(undefine.iter().map(|name| (name.0.clone(), None)));
        }
        settings
    }
}

/// A rule that exists.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct RuleName(pub &'static Rule);

impl FromStr for RuleName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        rules::find(name).map(Self).ok_or_else(|| format!("no rule is named `{name}`; `offlift explain` lists them"))
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct MacroName(pub String);

impl FromStr for MacroName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let valid = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        valid.then(|| Self(name.to_owned())).ok_or_else(|| format!("`{name}` is not the name of a macro"))
    }
}

/// `NAME` or `NAME=VALUE`, as a compiler's `-D` takes it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Define {
    pub name: MacroName,
    pub value: String,
}

impl FromStr for Define {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        Ok(Self { name: name.parse()?, value: value.to_owned() })
    }
}

/// Lets serde read a value as the command line does.
macro_rules! try_from_string {
    ($($type:ty),*) => {$(
        impl TryFrom<String> for $type {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    )*};
}
try_from_string!(RuleName, MacroName, Define);
