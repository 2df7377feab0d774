//! Ends the program from the device as flang's own device runtime would: with a message and a trap.

use crate::Origin;
use crate::codegen::{Declarations, Frame, Module};
use crate::edit::Fix;
use crate::message::{Proof, Reason, reason};
use crate::rules::context::Context;
use crate::sema::Node;

/// The device link folds this function, and so drops the branch for the host.
/// `omp_lib` does not declare it pure. flang warns of the difference if the file also uses that module.
const PURE_HOST_TEST: &str = "!$ pure logical(4) function @is_initial_device() bind(c, name='omp_is_initial_device')
    !$ end function";
/// Both the C library and the OpenMP device runtime have this function.
const ABORT: &str = "!$ pure subroutine @abort(text, file, line, unit) bind(c, name='__assert_fail')
    !$ character, intent(in) :: text(*), file(*), unit(*)
    !$ integer(4), value :: line
    !$ end subroutine";

pub fn plan(cx: &Context, stop: Node, why: &Reason) -> Proof<Fix> {
    let prefix = cx.prefix(stop.id..stop.id + 1);
    let (statement, unit) = (stop.action_text(), stop.unit().unit_name());
    let terminator = if stop.is_intrinsic("achar") { "achar(0)" } else { "char(0)" };
    let c_string = |text: &str| format!("'{}'//{terminator}", text.replace('\'', "''"));
    let Origin { file: path, line } = stop.line();
    let file = c_string(path.rsplit(['/', '\\']).next().unwrap_or_default());
    let (text, unit) = (c_string(statement.spelled()), c_string(unit.as_ref().map_or("", |name| name.spelled())));
    let (mut locals, is_host) = (Declarations::default(), format!("{prefix}is_initial_device"));
    let mut bodies = vec![ABORT];
    match stop.must_be_pure() {
        true => bodies.insert(0, PURE_HOST_TEST),
        false => _ = locals.import(Module::OmpLib, &[(&is_host, "omp_is_initial_device")]),
    }
    locals.specify(Frame::new("!$ interface", "!$ end interface").around(bodies.join("\n").replace('@', &prefix)));
    let otherwise = format!("else\ncall {prefix}abort({text}, {file}, {line}_4, {unit})");
    let on_host = Frame::when(format!("{is_host}()")).last(otherwise).only_with_openmp();
    let code = Frame::block(&locals).holding(on_host).around(statement.spelled());
    let mut fix =
        Fix::new(reason!("made `{statement}` abort on the device; its code is not the exit status, since {}", why));
    fix.replace_action(stop, code)?;
    Ok(fix)
}
