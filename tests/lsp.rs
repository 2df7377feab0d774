//! The editor set-ups in `docs/examples/editor`, in the real editors, and the protocol's edges.

mod sandbox;

use std::io::BufReader;
use std::process::Stdio;

use lsp_server::{Message, Notification, Request};
use sandbox::{DIRECTIVE_LINE, KERNEL, Sandbox, assert_has};
use serde_json::{Value, json};

/// A name that a URI must escape.
const FILE: &str = "a b%é.f90";

const HELPERS: &str = r#"
function diagnostics(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end), vim.inspect(vim.diagnostic.get(0)))
  return vim.diagnostic.get(0)
end
function ask(method, line, more)
  local position = { line = line - 1, character = 0 }
  local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = position, range = { start = position, ["end"] = position } }
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, vim.tbl_extend("force", params, more or {}), 60000))
  return reply.result
end
function apply(action)
  vim.lsp.util.apply_workspace_edit(action.edit, "utf-16")
  vim.cmd("noautocmd write")
end
"#;

/// Opens [`FILE`] in Neovim, runs the body of a Lua function and returns its result.
fn neovim(sandbox: &Sandbox, body: &str) -> Value {
    let script = format!(
        "{HELPERS}
        local ok, result = pcall(function() {body} end)
        if ok then io.stdout:write(vim.json.encode({{ result }})) else io.stderr:write(result) end
        vim.cmd(ok and 'qall!' or 'cquit')"
    );
    sandbox.write("test.lua", script);
    let setup = "\"$REPOSITORY\"/docs/examples/editor/neovim.lua";
    let output = sandbox.ok(&format!("HOME=$PWD nvim --headless -n -i NONE -u {setup} '{FILE}' -c 'luafile test.lua'"));
    serde_json::from_str::<Value>(&output).unwrap().get(0).cloned().unwrap_or_default()
}

#[test]
fn neovim_shows_diagnostics_and_rewrites_on_save() {
    let sandbox = Sandbox::new([(FILE, KERNEL.replace('\n', "\r\n").replace("+ k", "+ k ! 😀"))]);
    let fixed = sandbox.fixed(FILE);
    let shown = neovim(&sandbox, "local shown = diagnostics(1)[1]; vim.cmd('write'); diagnostics(0); return shown");
    assert_eq!([&shown["lnum"], &shown["col"]], [DIRECTIVE_LINE - 1, 4]);
    assert_eq!([&shown["source"], &shown["code"]], ["offlift", "block-private"]);
    assert_eq!(sandbox.read(FILE), fixed);
}

#[test]
fn neovim_applies_one_rewrite_or_all() {
    let first = Sandbox::with_kernel().fixed("k.f90");
    let second = KERNEL.replace("mixing", "second");
    let sandbox = Sandbox::new([(FILE, format!("{KERNEL}{second}"))]);
    let all = sandbox.fixed(FILE);
    let actions =
        |line, only| format!("ask('codeAction', {line}, {{ context = {{ diagnostics = {{}}, only = {only} }} }})");

    let offered = neovim(
        &sandbox,
        &format!("diagnostics(2); local all = {}; apply(all[1]); return all", actions(DIRECTIVE_LINE, "nil")),
    );
    assert_eq!(
        offered.as_array().unwrap().iter().map(|action| &action["kind"]).collect::<Vec<_>>(),
        ["quickfix", "source.fixAll.offlift"]
    );
    assert_eq!(sandbox.read(FILE), format!("{first}{second}"));

    neovim(&sandbox, &format!("diagnostics(1); apply({}[1])", actions(1, "{ 'source.fixAll' }")));
    assert_eq!(sandbox.read(FILE), all);
}

#[test]
fn neovim_explains_a_region_on_hover() {
    let sandbox = Sandbox::new([(FILE, KERNEL)]);
    let hovers = neovim(
        &sandbox,
        &format!("diagnostics(1); return {{ ask('hover', {}), ask('hover', 1) }}", DIRECTIVE_LINE + 3),
    );
    let (source, build) = hovers[0]["contents"]["value"].as_str().unwrap().split_once("in a build").unwrap();
    assert_has(source, "`block-private` rewrites");
    assert_has(build, "`grid-loop` rewrites");
    assert_eq!(hovers[1], Value::Null);
}

#[test]
fn vim_rewrites_on_save() {
    let sandbox = Sandbox::new([(FILE, KERNEL)]);
    let save = format!(
        "vim -Nes -i NONE -u \"$REPOSITORY\"/docs/examples/editor/offlift.vim --cmd 'filetype on' '{FILE}' -c wq"
    );
    let fixed = sandbox.fixed(FILE);
    sandbox.write("offlift.toml", "broken");
    sandbox.ok(&save);
    assert_eq!(sandbox.read(FILE), KERNEL);
    sandbox.ok(&format!("rm offlift.toml; {save}"));
    assert_eq!(sandbox.read(FILE), fixed);
}

#[test]
fn the_server_survives_bad_requests_and_settings() {
    let sandbox = Sandbox::new([("offlift.toml", "typo = 1")]);
    let mut server = sandbox.shell("exec offlift lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut exchange = |messages: Vec<Message>| {
        messages.iter().for_each(|message| message.write(&mut input).unwrap());
        json!(Message::read(&mut output).unwrap())
    };
    let request = |method: &str, params: Value| Message::from(Request::new(1.into(), method.into(), params));
    let note = |method: &str, params: Value| Message::from(Notification::new(method.into(), params));
    let document =
        json!({ "textDocument": { "uri": "untitled:1", "languageId": "fortran", "version": 1, "text": KERNEL } });

    exchange(vec![request("initialize", json!({ "capabilities": {} }))]);
    let published = exchange(vec![note("initialized", json!({})), note("textDocument/didOpen", document.clone())]);
    assert_has(published["params"]["diagnostics"][0]["message"].as_str().unwrap(), "unknown field `typo`");
    assert_eq!(exchange(vec![request("textDocument/rename", json!({}))])["error"]["code"], -32601);
    assert_eq!(exchange(vec![request("textDocument/hover", json!({}))])["error"]["code"], -32602);
    assert_eq!(exchange(vec![note("textDocument/didClose", document)])["params"]["diagnostics"], json!([]));
    exchange(vec![request("shutdown", Value::Null)]);
    assert_eq!(exchange(vec![request("textDocument/hover", json!({}))])["error"]["code"], -32600);
    assert_eq!(exchange(vec![note("exit", Value::Null)]), Value::Null);
    assert!(server.wait().unwrap().success());
}
