//! The emulator's log of kernel launches.

/// How the device runtime runs a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One thread a team runs the kernel and wakes the others for each parallel region.
    Generic,
    Spmd,
    /// Written as generic, and turned into SPMD by OpenMPOpt.
    GenericSpmd,
    NoLoop,
}

/// One row of the log. docs/emulator.md describes the columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub kernel: String,
    pub mode: Mode,
    pub model_us: f64,
    pub teams: u64,
    pub threads: u64,
    pub vector: u64,
    pub global: u64,
    pub scratch_bytes: u64,
    pub hbm_bytes: u64,
    /// Since the last launch.
    pub copies: u64,
    pub copied_bytes: u64,
}

impl Launch {
    pub(super) fn parse_log(log: &str) -> Vec<Self> {
        let mut rows = log.lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let header = rows.next().unwrap_or_default();
        rows.map(|row| Self::parse(&header, &row)).collect()
    }

    fn parse(header: &[&str], row: &[&str]) -> Self {
        let cell = |column| row[header.iter().position(|&name| name == column).expect("the log has this column")];
        let count = |column| cell(column).parse().expect("a count");
        Self {
            kernel: cell("kernel").to_owned(),
            mode: match count("mode") {
                1 => Mode::Generic,
                2 => Mode::Spmd,
                3 => Mode::GenericSpmd,
                6 => Mode::NoLoop,
                other => panic!("unknown kernel mode {other}"),
            },
            model_us: cell("model_us").parse().expect("a time"),
            teams: count("teams"),
            threads: count("threads"),
            vector: count("vector"),
            global: count("global"),
            scratch_bytes: count("scratch_bytes"),
            hbm_bytes: count("hbm_bytes"),
            copies: count("copies"),
            copied_bytes: count("copied_bytes"),
        }
    }
}
