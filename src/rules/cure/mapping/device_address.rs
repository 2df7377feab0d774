//! Cures `use_device_addr` and `use_device_ptr`.

use indoc::formatdoc;
use itertools::Itertools;

use super::item::take_out;
use crate::codegen::{Declarations, Destination, Frame, Module, into_one_arm};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{Clause, ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::syntax::{Category, Fragment};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-address",
    summary: "Makes `use_device_addr` and `use_device_ptr` give the address on the device",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::DeviceAddress],
    doc: include_str!("device_address.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if !region.has(Leaf::TargetData) {
        return Ok(());
    }
    let at = region.node;
    let listed_in = |kind| region.directive().clauses_of(kind).flat_map(Clause::items);
    let names = listed_in(ClauseKind::UseDeviceAddr).chain(listed_in(ClauseKind::UseDevicePtr));
    let variables = names.filter_map(|name| Some((name, at.variable(name).ok()?)));
    let (addresses, mut data): (Vec<_>, Vec<_>) = variables.partition(|(name, variable)| {
        let is_c_pointer =
            variable.derived_type().ok().flatten().is_some_and(|own| own.unit().qualified_name() == "iso_c_binding");
        // Of one that the directive maps too, flang gives the address of its own copy.
        is_c_pointer
            && variable.rank() == Ok(0)
            && !region.directive.lists(ClauseKind::Map, name.lower())
            && region.directive.lists(ClauseKind::UseDevicePtr, name.lower())
    });
    data.retain(|(_, variable)| {
        variable.has_descriptor()
            && !variable.is_assumed_size()
            && (variable.is_static() || variable.has(Attributes::DUMMY))
    });
    if addresses.is_empty() && data.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    at.require_understood(region.contents())?;
    if let Some(preparation) = into_one_arm(region)? {
        return cx.propose(at, preparation);
    }
    let addresses = addresses.into_iter().map(|(name, _)| name).collect_vec();
    let mut fix = Fix::new(reason!(
        "took the device address of {} by another way",
        listed(addresses.iter().chain(data.iter().map(|(name, _)| name)))
    ));
    let prefix = cx.prefix(region.ids());
    let mut frame = Frame::default();
    let (mut inside, mut taken) = (translated(region, &prefix, &addresses)?, addresses);
    for (name, variable) in &data {
        require_plain_use(region, name, variable)?;
        if variable.has(Attributes::ALLOCATABLE | Attributes::POINTER) {
            frame = frame.holding(local_name(cx, at, &prefix, name, variable)?);
        } else {
            inside = inside.holding(device_view(cx, region, &prefix, name, variable)?);
            taken.push(name);
        }
    }
    fix.enclose(at, region.last_node(), &frame.only_with_openmp()).claim(region.ids());
    if !taken.is_empty() {
        fix.enclose_between(at, region.last_node(), &inside.only_with_openmp());
        take_out(&mut fix, region, &taken);
    }
    cx.propose(at, fix)
}

/// Checks that a name which is neither optional nor allocatable can stand for it.
fn require_plain_use(region: Region, name: &Fragment, variable: &Entity) -> Proof<()> {
    let is_guarded = region.node.known_to_be("present").any(|known| known.name() == Some(name.lower()));
    require!(
        !variable.has(Attributes::OPTIONAL) || is_guarded,
        "`{name}` may be absent; test `present` around the construct"
    );
    let asks = |intrinsic| region.inquiries(intrinsic).iter().any(|(.., asked)| asked.lower() == name.lower());
    require!(!asks("allocated") && !asks("present"), "the construct asks for the status of `{name}`; ask before it");
    Ok(())
}

/// flang translates only a plain address, and what a local pointer points to.
fn local_name(cx: &Context, at: Node, prefix: &str, name: &Fragment, variable: &Entity) -> Proof<Frame> {
    if !variable.has(Attributes::POINTER) {
        return Ok(Frame::associate([(name, name)]));
    }
    let attributes =
        if variable.expects_contiguous() && variable.rank()? > 0 { ", pointer, contiguous" } else { ", pointer" };
    let (type_text, shape) = (variable.type_text(at, cx.spelling())? + attributes, variable.deferred_shape()?);
    let holder = format!("{prefix}host_{:.45}", name.lower());
    let pointing = |own: &str, target: &str| {
        Frame::block(Declarations::default().variable(&type_text, format!("{own}{shape}")))
            .first(format!("{own} => {target}"))
    };
    Ok(pointing(&holder, name.spelled()).holding(pointing(name.spelled(), &holder)))
}

/// Gives each C pointer's name to the address on the device. One that points to no mapped data stays as it is.
fn translated(region: Region, p: &str, names: &[&Fragment]) -> Proof<Frame> {
    if names.is_empty() {
        return Ok(Frame::default());
    }
    let destination = Destination::of(region)?;
    let [mapped, default, is_set, c_ptr] = ["mapped", "device", "is_set", "c_ptr"].map(|stem| format!("{p}{stem}"));
    let device = destination.device.as_ref().map_or(format!("{default}()"), |device| format!("int({device}, 4)"));
    let holders = (1..=names.len()).map(|number| format!("{p}address{number}")).collect_vec();
    let mut locals = Declarations::default();
    locals.import(Module::OmpLib, &[(&mapped, "omp_get_mapped_ptr"), (&default, "omp_get_default_device")]);
    locals
        .import(Module::IsoCBinding, &[(&c_ptr, "c_ptr"), (&is_set, "c_associated")])
        .variables(&format!("type({c_ptr})"), &holders);
    let mut frame = Frame::block(&locals);
    for (name, holder) in names.iter().zip(&holders) {
        let translation =
            format!("{holder} = {mapped}({name}, {device})\nif (.not. {is_set}({holder})) {holder} = {name}");
        frame = frame.first(format!("{holder} = {name}")).first(destination.guard().around(translation));
    }
    Ok(frame.holding(Frame::associate(names.iter().zip(&holders))))
}

/// Gives an assumed-shape array's name to a pointer to its copy on the device, or to itself if it has none.
fn device_view(cx: &Context, region: Region, p: &str, name: &Fragment, variable: &Entity) -> Proof<Frame> {
    let (at, destination, rank) = (region.node, Destination::of(region)?, variable.rank()?);
    require!(rank > 0 && variable.category()? != Category::Polymorphic, "`{name}` is polymorphic");
    at.require_intrinsics(&["lbound", "shape", "is_contiguous", "int"])?;
    let [mapped, default, host, c_ptr, aim, is_set, address, view] =
        ["mapped", "device", "host", "c_ptr", "aim", "is_set", "address", "view"].map(|stem| format!("{p}{stem}"));
    let mut locals = Declarations::default();
    locals.import(Module::OmpLib, &[(&default, "omp_get_default_device"), (&host, "omp_get_initial_device")]);
    locals.import(Module::IsoCBinding, &[(&c_ptr, "c_ptr"), (&aim, "c_f_pointer"), (&is_set, "c_associated")]);
    locals.variable(format!("type({c_ptr})"), &address);
    locals.variable(
        variable.type_text(at, cx.spelling())? + ", pointer, contiguous",
        format!("{view}{}", variable.deferred_shape()?),
    );
    locals.specify(formatdoc! {"
        interface
        function {mapped}(element, device) bind(c, name='omp_get_mapped_ptr')
        import :: {c_ptr}
        type({c_ptr}) :: {mapped}
        type(*) :: element
        integer(4), value :: device
        end function
        end interface"});
    let lows = (1..=rank).map(|dimension| format!("lbound({name}, {dimension})")).collect_vec();
    let on = |device: String| format!("{address} = {mapped}({name}({}), int({device}, 4))", lows.join(", "));
    let device = destination.device.as_ref().map_or(format!("{default}()"), Fragment::to_string);
    let on_host = on(format!("{host}()"));
    let frame = Frame::block(&locals)
        .first(format!(
            "if (.not. is_contiguous({name})) error stop 'offlift: {name} has gaps, and so no device address'"
        ))
        .first(&on_host)
        .first(destination.guard().around(format!("{}\nif (.not. {is_set}({address})) {on_host}", on(device))))
        .first(format!("call {aim}({address}, {view}, shape({name}))\n{view}({}:) => {view}", lows.join(":, ")));
    Ok(frame.holding(Frame::associate([(name, &view)])))
}
