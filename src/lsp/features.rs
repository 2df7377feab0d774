//! What the server answers: diagnostics, formatting, code actions and hover text.

use std::ops::RangeInclusive;

use anyhow::Result;
use gen_lsp_types::{CodeActionParams, DiagnosticSeverity, Position, Range, TextEdit};
use itertools::Itertools;
use offlift::{Finding, Outcome, Profile, Status, rules};
use serde_json::{Value, json};

use super::document::Document;

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.offlift";

/// Declined rewrites need no action, so only the hover text has them.
pub fn diagnostics(document: &Document) -> Vec<Value> {
    match document.analyse().rewrite(|_| {}) {
        Ok(outcome) => outcome.findings.iter().filter_map(|finding| diagnostic(document, finding)).collect(),
        Err(error) => vec![json!({
            "range": document.text.code_on(1),
            "severity": DiagnosticSeverity::Error,
            "source": "offlift",
            "message": format!("{error:#}"),
        })],
    }
}

fn diagnostic(document: &Document, finding: &Finding) -> Option<Value> {
    let severity = match finding.status {
        Status::Applied => DiagnosticSeverity::Information,
        Status::Declined => return None,
        Status::Warning => DiagnosticSeverity::Warning,
        Status::Error => DiagnosticSeverity::Error,
    };
    let range = document.text.code_on(*finding.lines.start());
    Some(
        json!({ "range": range, "severity": severity, "source": "offlift", "code": finding.rule, "message": finding.message }),
    )
}

pub fn format(document: &Document, range: Option<Range>) -> Result<Value> {
    let lines = range.map(|range| document.text.lines(range));
    Ok(json!(edits(document, &document.analyse().rewrite(|settings| settings.lines = lines)?)?))
}

pub fn code_actions(document: &Document, params: &CodeActionParams) -> Result<Value> {
    let wanted = |kind: &str| {
        let covers = |asked: String| asked.is_empty() || format!("{kind}.").starts_with(&format!("{asked}."));
        params.context.only.as_ref().is_none_or(|kinds| kinds.iter().map(ToString::to_string).any(covers))
    };
    let workspace_edit = |edits: Vec<TextEdit>| json!({ "changes": { &params.text_document.uri.0: edits } });
    let (analysis, asked) = (document.analyse(), document.text.lines(params.range));
    let whole = analysis.rewrite(|_| {})?;
    let applies_here = |finding: &&Finding| finding.status == Status::Applied && overlap(&finding.lines, &asked);
    let here = whole.findings.iter().filter(|_| wanted(QUICK_FIX)).filter(applies_here);

    let mut actions = Vec::new();
    for finding in here.unique_by(|finding| (finding.rule, &finding.lines)) {
        let alone = analysis.rewrite(|settings| {
            settings.select = Some([finding.rule.to_owned()].into());
            settings.lines = Some(finding.lines.clone());
        })?;
        let edits = edits(document, &alone)?;
        // A rewrite that builds on another one does nothing alone.
        if !edits.is_empty() {
            actions.push(json!({
                "title": format!("{}: {}", finding.rule, finding.message),
                "kind": QUICK_FIX,
                "diagnostics": [diagnostic(document, finding)],
                "edit": workspace_edit(edits),
            }));
        }
    }
    let edits = edits(document, &whole)?;
    if wanted(FIX_ALL) && !edits.is_empty() {
        actions.push(
            json!({ "title": "offlift: rewrite the whole file", "kind": FIX_ALL, "edit": workspace_edit(edits) }),
        );
    }
    Ok(actions.into())
}

/// Says what becomes of the target region, or else the statement, under the cursor.
pub fn hover(document: &Document, position: Position) -> Result<Value> {
    let line = document.text.lines(Range { start: position, end: position });
    let analysis = document.analyse();
    let kept = analysis.rewrite(|_| {})?;
    let region = kept.kernels.iter().map(|kernel| &kernel.lines).find(|lines| overlap(lines, &line));
    let built = analysis.rewrite(|settings| settings.profile = Profile::Build)?;
    let [kept_here, built_here] = [&kept, &built].map(|outcome| {
        let here = outcome.findings.iter().filter(|finding| overlap(&finding.lines, region.unwrap_or(&line)));
        here.map(explain).join("\n")
    });
    if region.is_none() && kept_here.is_empty() && built_here.is_empty() {
        return Ok(Value::Null);
    }
    let section = |(title, list): (&str, &str)| {
        format!(
            "**{title}**\n\n{}",
            if list.is_empty() { "No rule applies, so the code stays as it is." } else { list }
        )
    };
    let sections = if kept_here == built_here {
        vec![("offlift, in the source and in a build", &*kept_here)]
    } else {
        vec![("offlift, in the source", &*kept_here), ("offlift, in a build", &*built_here)]
    };
    Ok(json!({ "contents": { "kind": "markdown", "value": sections.into_iter().map(section).join("\n\n") } }))
}

fn explain(finding: &Finding) -> String {
    let status = match finding.status {
        Status::Applied => "rewrites",
        Status::Declined => "declines",
        Status::Warning => "warns at",
        Status::Error => "rejects",
    };
    let rule = rules::find(finding.rule).filter(|_| finding.status == Status::Applied);
    let why = rule.map_or_else(String::new, |rule| format!("  \n  {}", rule.summary));
    format!("- `{}` {status} line {}: {}{why}", finding.rule, finding.lines.start(), markdown(&finding.message))
}

/// Escapes a message, which quotes the user's code, except for its `code spans`.
fn markdown(message: &str) -> String {
    let message = message.replace(['\r', '\n'], " ");
    let escape = |text: &str| {
        text.chars().flat_map(|c| r"\`*_[]<>&~".contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    if message.matches('`').count() % 2 == 1 || message.contains("``") {
        return escape(&message);
    }
    message
        .split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 0 { escape(part) } else { part.to_owned() })
        .join("`")
}

fn edits(document: &Document, outcome: &Outcome) -> Result<Vec<TextEdit>> {
    Ok(document.text.edits_to(str::from_utf8(&outcome.text)?))
}

fn overlap(a: &RangeInclusive<usize>, b: &RangeInclusive<usize>) -> bool {
    a.start() <= b.end() && b.start() <= a.end()
}

#[test]
fn messages_stay_text() {
    assert_eq!(markdown("`a*b_c` or a*b <i>\n[x](y)"), r"`a*b_c` or a\*b \<i\> \[x\](y)");
    assert_eq!(markdown("a ` *b*"), r"a \` \*b\*");
}
