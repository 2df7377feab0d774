//! Rewrites many sources in parallel.

use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::{Rewritten, Source};

/// A shorter run shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// The results of a run, in the order of its sources.
#[derive(Default)]
pub struct Batch {
    pub files: Vec<Rewritten>,
    /// Why the other files could not be read or written.
    pub failures: Vec<Error>,
}

impl Batch {
    pub fn run(sources: Vec<Result<Source>>, rewrite: impl Fn(&Source) -> Result<Rewritten> + Sync) -> Self {
        if sources.len() == 1 {
            // An editor's save should not wait for a thread pool to start.
            return sources.into_iter().map(|source| rewrite(&source?)).collect();
        }
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files").expect("the template is valid");
        let bar = ProgressBar::new(sources.len() as u64).with_style(style);
        let (start, done) = (Instant::now(), ProgressBar::hidden());
        let step = |source: Result<Source>| {
            let result = rewrite(&source?);
            done.inc(1);
            if start.elapsed() > PATIENCE {
                bar.set_position(done.position());
            }
            result
        };
        let results: Vec<_> = sources.into_par_iter().map(step).collect();
        bar.finish_and_clear();
        results.into_iter().collect()
    }

    pub fn changed(&self) -> impl Iterator<Item = &Rewritten> {
        self.files.iter().filter(|file| file.changed())
    }

    pub fn failed(&self) -> bool {
        !self.failures.is_empty() || self.files.iter().any(Rewritten::has_errors)
    }
}

impl FromIterator<Result<Rewritten>> for Batch {
    fn from_iter<I: IntoIterator<Item = Result<Rewritten>>>(results: I) -> Self {
        let mut batch = Self::default();
        for result in results {
            match result {
                Ok(file) => batch.files.push(file),
                // A broken settings file fails every source alike.
                Err(error) if batch.failures.last().is_some_and(|last| last.to_string() == error.to_string()) => {}
                Err(error) => batch.failures.push(error),
            }
        }
        batch
    }
}
