//! Asks at run time whether data is on the device.

use indoc::formatdoc;

use super::code::{Declarations, Frame};
use crate::syntax::Fragment;

/// The test, for a BLOCK on the host. It has interfaces of its own, since `omp_lib`'s needs a target.
pub struct Presence {
    prefix: String,
    device: Option<String>,
}

impl Presence {
    /// `None` stands for the default device.
    pub fn new(prefix: &str, device: Option<&Fragment>) -> Self {
        Self { prefix: prefix.to_owned(), device: device.map(Fragment::to_string) }
    }

    pub fn declarations(&self) -> Declarations {
        let p = &self.prefix;
        let mut bodies = formatdoc! {"
            integer(4) function {p}is_present(element, device) bind(c, name='omp_target_is_present')
            type(*) :: element
            integer(4), value :: device
            end function
        "};
        if self.device.is_none() {
            bodies += &format!("integer(4) function {p}device() bind(c, name='omp_get_default_device')\nend function");
        }
        let mut declarations = Declarations::default();
        declarations.specify(Frame::new("interface", "end interface").around(bodies));
        declarations
    }

    /// Whether the first element of an array whose lower bounds are 1 is on the device.
    pub fn test(&self, array: &str, rank: usize) -> String {
        let p = &self.prefix;
        let device = self.device.as_ref().map_or(format!("{p}device()"), |device| format!("int({device}, 4)"));
        format!("{p}is_present({array}({}), {device}) /= 0", vec!["1"; rank].join(", "))
    }
}
