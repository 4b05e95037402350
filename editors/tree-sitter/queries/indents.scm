; In Helix's terms. Neovim indents with editors/vim.

[(block) (list) (round) (arguments) (parameters) (record) (translated)] @indent

["}" "]" ")"] @outdent
