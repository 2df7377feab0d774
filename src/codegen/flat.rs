//! Lets a kernel reach an array as one run of memory, with strides that it gets by value.
//!
//! flang passes no descriptor for an associate name whose selector is a contiguous pointer. That pointer gets its
//! address through a Cray pointer which, unlike `iso_c_binding`, leaves the checksum in the module file as it is.

use indoc::formatdoc;
use itertools::Itertools;

use super::code::{Declarations, Frame};
use super::destination::Destination;
use super::gaps::{Gapped, Gaps, Returned};
use super::generator::Generator;
use crate::message::{Proof, require};
use crate::sema::{Attributes, Entity, Lookup, Node, Region};
use crate::syntax::{Category, Fragment};

/// The host's code before a kernel.
#[derive(Default)]
pub struct FlatArrays {
    declarations: Declarations,
    set_up: String,
    pointing: String,
    /// Each run's name in the kernel, with its selector.
    runs: Vec<(String, String)>,
    gaps: Gaps,
}

pub struct FlatArray {
    pub name: String,
    /// The subscript in the run of the element whose own subscripts are all 0.
    origin: String,
    /// `None` for a stride of 1.
    strides: Vec<Option<String>>,
}

impl FlatArray {
    /// What stands before each subscript of a reference and after the last, in place of its name, brackets and commas.
    pub fn separators(&self) -> Vec<String> {
        let opening = |stride: &Option<String>| {
            format!(" + {}(", stride.as_ref().map_or(String::new(), |stride| format!("{stride}*")))
        };
        let starts = std::iter::once(format!("{}({}", self.name, self.origin)).chain(std::iter::repeat(")".to_owned()));
        starts.zip(&self.strides).map(|(start, stride)| start + &opening(stride)).chain(["))".to_owned()]).collect()
    }
}

impl FlatArrays {
    /// `at` is the kernel's directive. An array that has no data gives an empty run.
    pub fn add<'a>(
        &mut self,
        cx: &Generator,
        at: Node<'a>,
        name: &Fragment,
        array: &Entity<'a>,
        returned: Returned,
        prefix: &str,
    ) -> Proof<FlatArray> {
        let is_contiguous = array.has(Attributes::ALLOCATABLE | Attributes::CONTIGUOUS);
        require!(is_contiguous || array.category()? != Category::Complex, "its strides need not be whole elements");
        at.require_intrinsics(&[
            "lbound",
            "ubound",
            "size",
            "min",
            "max",
            "abs",
            "storage_size",
            "allocated",
            "associated",
        ])?;
        require!(at.lookup("loc") == Lookup::Undeclared, "the intrinsic `loc` is hidden");
        let (type_text, rank) = (array.type_text(at, cx.spelling())?, array.rank()?);
        let stem = format!("{prefix}{}_{:.40}", self.runs.len() + 1, name.spelled());
        let [data, address, span, origin] = ["data", "at", "span", "0"].map(|part| format!("{stem}_{part}"));
        let strides = (1..=rank)
            .map(|dimension| (dimension > 1 || !is_contiguous).then(|| format!("{stem}_{dimension}")))
            .collect_vec();
        let integers = [&span, &origin].into_iter().chain(strides.iter().flatten()).collect_vec();
        self.declarations
            .variable(format!("{type_text}, target"), format!("{data}(*)"))
            .variables("integer(8)", &integers);
        self.declarations.variable(format!("{type_text}, pointer, contiguous"), format!("{stem}_run(:)"));
        self.declarations.specify(format!("pointer ({address}, {data})"));

        let low = |dimension: usize| format!("lbound({name}, {dimension}, 8)");
        // The first element, or the next one along a dimension.
        let element = |along: usize| {
            let subscript =
                |own| if own == along { format!("min({} + 1, ubound({name}, {own}, 8))", low(own)) } else { low(own) };
            format!("loc({name}({}))", (1..=rank).map(subscript).join(", "))
        };
        let bytes = format!("(storage_size({name})/8)");
        let mut measure = format!("{address} = {}\n{span} = 1\n{origin} = 1\n", element(0));
        let mut rewind = String::new();
        for (dimension, stride) in (1..).zip(&strides) {
            let (steps, factor) = (format!("(size({name}, {dimension}, 8) - 1)"), stride.as_deref().unwrap_or("1_8"));
            match stride {
                Some(stride) if is_contiguous => measure += &format!("{stride} = {span}\n"),
                Some(stride) => {
                    measure += &format!("{stride} = ({} - {address})/{bytes}\n", element(dimension));
                    // The run starts at the lowest address.
                    rewind += &Frame::when(format!("{stride} < 0")).around(formatdoc! {"
                        {address} = {address} + {steps}*{stride}*{bytes}
                        {origin} = {origin} - {steps}*{stride}"
                    });
                }
                None => {}
            }
            measure += &format!(
                "{span} = {span} + {steps}*abs({factor})\n{origin} = {origin} - {}*{factor}\n",
                low(dimension)
            );
        }
        let inquiries = [(Attributes::ALLOCATABLE, "allocated"), (Attributes::POINTER, "associated")];
        let exists = inquiries
            .iter()
            .find(|(attribute, _)| array.has(*attribute))
            .map(|(_, inquiry)| Frame::when(format!("{inquiry}({name})")));
        self.set_up.extend([&address].into_iter().chain(integers).map(|integer| format!("{integer} = 0\n")));
        self.set_up += &exists
            .unwrap_or_default()
            .holding(Frame::when(format!("size({name}, kind=8) > 0")))
            .around(measure + &rewind);
        self.pointing += &format!("{stem}_run => {data}(1:{span})\n");
        self.runs.push((stem.clone(), format!("{stem}_run")));
        if !is_contiguous {
            let (run, array, origin) = (stem.clone(), name.to_string(), origin.clone());
            self.gaps.0.push(Gapped { run, array, type_text, bytes, address, span, origin, returned });
        }
        Ok(FlatArray { name: stem, origin, strides })
    }

    pub fn frame(&self, kernel: Region, prefix: &str) -> Proof<Frame> {
        let mut declarations = self.declarations.clone();
        let (widening, keeping) = self.gaps.code(&mut declarations, prefix);
        let data = keeping.map(|(map, test)| {
            let destination = Destination::of(kernel)?.clauses_if(&test).join(" ");
            Proof::Ok(Frame::directive("target data", format!("{map} {destination}")))
        });
        Ok(Frame::block(&declarations)
            .first(format!("{}{widening}{}", self.set_up, self.pointing))
            .holding(Frame::associate(self.runs.iter().cloned()))
            .holding(data.transpose()?.unwrap_or_default()))
    }
}
