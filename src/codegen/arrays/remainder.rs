//! `mod` and `modulo` of reals.

use indoc::formatdoc;

use super::scalariser::Scalariser;
use crate::message::{Proof, reason};
use crate::syntax::{Expr, ExprKind, argument};

impl Scalariser<'_> {
    /// Binary long division. Each subtraction is of numbers within a factor of two, and so is exact.
    pub fn remainder(&mut self, call: &Expr) -> Proof<String> {
        let unclear = || reason!("the arguments of `{call}` are not understood");
        let ExprKind::Apply(function, arguments) = &call.kind else { return Err(unclear()) };
        let (dividend, divisor) = argument(arguments, 0, "a").zip(argument(arguments, 1, "p")).ok_or_else(unclear)?;
        let own = self.type_of(call)?;
        let (a, p) = (self.keep("a", &own, dividend.text.spelled())?, self.keep("p", &own, divisor.text.spelled())?);
        let (rest, step) = (self.keep("r", &own, &format!("abs({a})"))?, self.keep("s", &own, &format!("abs({p})"))?);
        let (is_finite, signed) = match function.text.lower() {
            "modulo" => (
                format!(" .and. {step} <= huge({step})"),
                format!(
                    "if ({rest} /= 0 .and. ({a} < 0 .neqv. {p} < 0)) {rest} = abs({p}) - {rest}\n{rest} = sign({rest}, {p})"
                ),
            ),
            _ => (String::new(), format!("{rest} = sign({rest}, {a})")),
        };
        self.line(formatdoc! {"
            if ({rest} <= huge({rest}) .and. {step} > 0{is_finite}) then
            do while ({rest} - {step} >= {step})
            {step} = 2*{step}
            end do
            do while ({rest} >= abs({p}))
            if ({rest} >= {step}) {rest} = {rest} - {step}
            {step} = {step}/2
            end do
            {signed}
            else
            {rest} = ({rest} - {rest})*{step}/{step}
            end if"});
        Ok(rest)
    }
}
