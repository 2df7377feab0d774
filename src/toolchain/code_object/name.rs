//! The symbols of kernels, as OpenMPIRBuilder forms them.

use std::sync::LazyLock;

use regex::Regex;

/// flang's name for every main program.
const MAIN: &str = "_QQmain";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KernelName {
    /// The module, submodules, host and procedure, outermost first. A main program has no name here.
    pub scopes: Vec<String>,
    /// The directive's line, after line markers.
    pub line: usize,
    /// How many earlier kernels of the procedure have the same line, as those from a fypp loop do.
    pub repeat: usize,
}

impl KernelName {
    pub fn parse(symbol: &str) -> Option<Self> {
        static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)(?:_([0-9]+))?$")
                .expect("the pattern is valid")
        });
        let parts = SYMBOL.captures(symbol)?;
        let repeat = parts.get(3).map_or(Some(0), |repeat| repeat.as_str().parse().ok())?;
        Some(Self { scopes: scopes(&parts[1]), line: parts[2].parse().ok()?, repeat })
    }

    /// Such as `solver::flux`.
    pub fn procedure(&self) -> String {
        if self.scopes.is_empty() { "main program".to_owned() } else { self.scopes.join("::") }
    }
}

/// flang puts an upper-case tag before each lower-case name, and an underscore after an external procedure.
fn scopes(mangled: &str) -> Vec<String> {
    match mangled.strip_prefix("_Q") {
        _ if mangled == MAIN => Vec::new(),
        Some(tagged) => tagged.split(char::is_uppercase).filter(|name| !name.is_empty()).map(str::to_owned).collect(),
        None => vec![mangled.strip_suffix('_').unwrap_or(mangled).to_owned()],
    }
}

#[test]
fn symbols_give_their_procedure_and_line() {
    for (tail, procedure, line, repeat) in [
        ("_QMsolverPflux_l2_l18", "solver::flux_l2", 18, 0),
        ("_QMmSpartFhostPinner_l50_1", "m::part::host::inner", 50, 1),
        ("outside__l64", "outside", 64, 0),
        ("_QQmain_l7", "main program", 7, 0),
        ("_QFPinner_l9", "inner", 9, 0),
    ] {
        let name = KernelName::parse(&format!("__omp_offloading_fe00_36aa_{tail}")).unwrap();
        assert_eq!((name.procedure().as_str(), name.line, name.repeat), (procedure, line, repeat));
    }
    assert_eq!(KernelName::parse("amdgcn.device.init"), None);
}
