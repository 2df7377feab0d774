//! Findings for programs: JSON, SARIF and GitHub's workflow commands.

use offlift::{Status, rules};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Located;

const NOT_IN_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn json<'a>(findings: impl Iterator<Item = Located<'a>>) -> Value {
    let object = |Located { finding, file, line, end_line, .. }| {
        json!({
            "file": file, "line": line, "end_line": end_line,
            "rule": finding.rule, "status": finding.status, "message": finding.message, "related": finding.related,
        })
    };
    findings.map(object).collect()
}

pub fn sarif<'a>(findings: impl Iterator<Item = Located<'a>>, failures: &[anyhow::Error]) -> Value {
    let location = |file: &str, first: usize, last: usize| {
        let scheme = if file.starts_with('/') { "file://" } else { "" };
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(file, NOT_IN_URI_PATH)) },
            "region": { "startLine": first.max(1), "endLine": last.max(1) },
        }})
    };
    let result = |found: Located| {
        let related = found.finding.related.iter().map(|place| location(&place.file, place.line, place.line));
        json!({
            "ruleId": found.finding.rule,
            "level": level(found.finding.status, "note"),
            // Single braces would be placeholders.
            "message": { "text": message(&found).replace('{', "{{").replace('}', "}}") },
            "locations": [location(found.file, found.line, found.end_line)],
            "relatedLocations": related.collect::<Value>(),
        })
    };
    let rule = |rule: &&rules::Rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.summary },
            "help": { "text": rule.summary, "markdown": rule.page() },
        })
    };
    let notification = |error| json!({ "level": "error", "message": { "text": format!("{error:#}") } });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "offlift",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules::ALL.iter().map(rule).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": failures.iter().map(notification).collect::<Value>(),
            }],
            "results": findings.map(result).collect::<Value>(),
        }],
    })
}

pub fn github(found: &Located) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(found.file).replace(':', "%3A").replace(',', "%2C");
    let Located { finding, line, end_line, .. } = found;
    let (command, message) = (level(finding.status, "notice"), data(&message(found)));
    format!("::{command} title=offlift ({}),file={file},line={line},endLine={end_line}::{message}\n", finding.rule)
}

/// A pending rewrite fails `check`, so it ranks as a warning.
fn level(status: Status, lowest: &'static str) -> &'static str {
    match status {
        Status::Error => "error",
        Status::Warning | Status::Applied => "warning",
        Status::Declined => lowest,
    }
}

fn message(Located { finding, .. }: &Located) -> String {
    let prefix = if finding.status == Status::Declined { "declined: " } else { "" };
    format!("{prefix}{}", finding.message)
}
