//! Writes a row for each launch to the file that `EMU_LOG` names.

use std::fs::File;
use std::io::Write;

/// Instructions count once for each wavefront.
#[derive(Default)]
pub struct Counts {
    pub vector: u64,
    pub scalar: u64,
    pub scalar_loads: u64,
    pub global: u64,
    pub scratch: u64,
    pub lds: u64,
    /// What the lanes load from and store to scratch.
    pub scratch_bytes: u64,
    pub l2_bytes: u64,
    pub hbm_bytes: u64,
}

pub struct Launch<'a> {
    pub kernel: &'a str,
    pub mode: u8,
    pub microseconds: f64,
    pub teams: u32,
    pub threads: u32,
    pub waves_per_unit: usize,
    pub counts: &'a Counts,
}

pub struct Profile {
    log: Option<File>,
    /// Between host and device, since the last launch.
    copies: u64,
    copied_bytes: u64,
}

impl Profile {
    pub fn new() -> Self {
        let create = |path| File::create(path).unwrap_or_else(|error| crate::fault(format_args!("EMU_LOG: {error}")));
        let mut profile = Self { log: std::env::var_os("EMU_LOG").map(create), copies: 0, copied_bytes: 0 };
        profile.row("kernel mode model_us teams threads waves_per_unit vector scalar scalar_loads global scratch lds scratch_bytes l2_bytes hbm_bytes copies copied_bytes");
        profile
    }

    pub fn count_copy(&mut self, bytes: u64) {
        self.copies += 1;
        self.copied_bytes += bytes;
    }

    pub fn record(&mut self, Launch { kernel, mode, microseconds, teams, threads, waves_per_unit, counts }: Launch) {
        let Counts { vector, scalar, scalar_loads, global, scratch, lds, scratch_bytes, l2_bytes, hbm_bytes } = counts;
        let (copies, copied) = (std::mem::take(&mut self.copies), std::mem::take(&mut self.copied_bytes));
        self.row(&format!(
            "{kernel} {mode} {microseconds:.2} {teams} {threads} {waves_per_unit} {vector} {scalar} {scalar_loads} {global} {scratch} {lds} {scratch_bytes} {l2_bytes} {hbm_bytes} {copies} {copied}"
        ));
    }

    fn row(&mut self, words: &str) {
        if let Some(Err(error)) = self.log.as_mut().map(|log| writeln!(log, "{}", words.replace(' ', "\t"))) {
            crate::fault(format_args!("EMU_LOG: {error}"));
        }
    }
}
