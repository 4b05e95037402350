//! A real editor as the client.

use crate::editors::tool;
use crate::support::{MAIN, ProcessOutput, TempProject};

const SCRIPT: &str = "
    vim.lsp.buf_attach_client(0, vim.lsp.start_client({ cmd = { vim.env.CANAL, 'lsp' } }))
    vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)
    local found = vim.diagnostic.get(0)[1]
    local parameters = {
      textDocument = { uri = vim.uri_from_bufnr(0) },
      position = { line = found.lnum, character = 36 },
    }
    local _, response = next(vim.lsp.buf_request_sync(0, 'textDocument/completion', parameters, 60000))
    local labels = vim.tbl_map(function(item) return item.label end, response.result.items)
    local lines = { found.lnum .. ':' .. found.col, vim.split(found.message, '\\n')[1], table.concat(labels, ' ') }
    vim.fn.writefile(lines, 'answers')";

#[test]
fn neovim_gets_a_diagnostic_and_a_completion() {
    let line = "scene s { script { say \"é\"; send m.opne } }";
    let project = TempProject::with_scene(&format!(
        "machine m {{ event open {{}}; event shut {{}} }}\n{line}"
    ));
    project.write("ask.lua", SCRIPT);
    let mut nvim = tool("nvim");
    nvim.current_dir(project.path("."));
    nvim.env("CANAL", env!("CARGO_BIN_EXE_canal"));
    nvim.env("XDG_STATE_HOME", project.path("state")).env("XDG_CACHE_HOME", project.path("cache"));
    let run = ProcessOutput::capture(nvim.args([
        "--clean",
        "--headless",
        "-n",
        MAIN,
        "-S",
        "ask.lua",
        "-c",
        "qall!",
    ]));
    assert!(project.path("answers").exists(), "{}", run.stderr);
    let byte = line.find("opne").unwrap();
    assert_eq!(
        project.read("answers"),
        format!("1:{byte}\nthe machine `m` has no `opne`\nopen shut\n")
    );
}
