-- Runs the set-up lines of docs/editors.md in a headless Neovim, against the real server.

local function wait_for(what, is_done)
  assert(vim.wait(30000, is_done, 10), "timed out waiting for " .. what)
end

local function assert_same(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

local function request(method, params)
  params.textDocument = { uri = vim.uri_from_bufnr(0) }
  local _, reply = next(vim.lsp.buf_request_sync(0, method, params, 30000))
  return assert(reply.result, method .. " has no result")
end

local function run()
  local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
  assert(loadstring(manual:match("```lua\n(.-)```")))()
  vim.cmd("edit examples/audio_frontend.mlir")
  wait_for("the server", function()
    local client = vim.lsp.get_client_by_id(1)
    return client and client.initialized
  end)

  -- The formulas use the names from the settings.
  local use = { line = 8, character = vim.fn.getline(9):find("%%frames") }
  local hover = request("textDocument/hover", { position = use }).contents.value
  assert(hover:find("%frames: f32[batch, (past + samples)//5 + 1, 512]", 1, true), hover)
  assert_same(request("textDocument/definition", { position = use }).range.start, { line = 7, character = 2 })
  local line = { start = { line = 5, character = 0 }, ["end"] = { line = 6, character = 0 } }
  assert_same(request("textDocument/inlayHint", { range = line })[1].label, "[batch, past + samples, 1]")

  -- Neovim counts bytes and the protocol counts UTF-16 units, which differ after this attribute.
  local broken = '  %odd = "test.op"() {note = "é😀"} : () -> i32 %twice = stablehlo.abs %missing : tensor<f32>'
  vim.api.nvim_buf_set_lines(0, 5, 5, true, { broken })
  local function errors()
    return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
  end
  wait_for("an error", function() return #errors() == 1 end)
  local start = broken:find("%%missing") - 1
  assert_same({ errors()[1].lnum, errors()[1].col, errors()[1].code }, { 5, start, "undefined-value" })
  vim.api.nvim_buf_set_text(0, 5, start, 5, start + #"%missing", { "%zero" })
  wait_for("the error to go", function() return #errors() == 0 end)
end

local passed, why = pcall(run)
if not passed then io.stderr:write(tostring(why), "\n") end
vim.cmd(passed and "qall!" or "cquit")
