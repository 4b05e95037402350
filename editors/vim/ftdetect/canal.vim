" vint: -ProhibitAutocmdWithNoGroup
autocmd BufNewFile,BufRead *.scene setlocal filetype=canal
