//! An open document, and the way to the engine.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use anyhow::Result;
use gen_lsp_types::Uri;
use offlift::{Outcome, Profile, Settings};
use percent_encoding::percent_decode_str;

use super::text::Text;
use crate::project::{Options, Project};

pub struct Document {
    pub version: i32,
    pub text: Text,
    path: PathBuf,
    options: Options,
}

/// A document with the settings and modules that are on disk now.
pub struct Analysis<'a> {
    document: &'a Document,
    project: Project,
}

impl Document {
    pub fn new(uri: &Uri, version: i32, text: String, options: Options) -> Self {
        // A buffer that is not a file counts as one in the working folder.
        let path = uri.0.strip_prefix("file:").map_or("untitled.f90", |rest| {
            rest.strip_prefix("//").map_or(rest, |with_host| &with_host[with_host.find('/').unwrap_or(0)..])
        });
        let path = OsString::from_vec(percent_decode_str(path).collect()).into();
        Self { version, text: Text::new(text), path, options }
    }

    pub fn analyse(&self) -> Analysis<'_> {
        Analysis { document: self, project: Project::new(self.options.clone(), Profile::Source) }
    }
}

impl Analysis<'_> {
    pub fn rewrite(&self, adjust: impl FnOnce(&mut Settings)) -> Result<Outcome> {
        let Document { path, text, .. } = self.document;
        Ok(self.project.rewrite_with(path, text.as_str().into(), adjust)?.outcome)
    }
}
