if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=CanalIndent(v:lnum) indentkeys=0},0),0],o,O,!^F
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

function! CanalIndent(line) abort
  let l:above = prevnonblank(a:line - 1)
  let l:opens = getline(l:above) =~# '\v^%(\s*//)@!.*[{[(]\s*%(//.*)?$'
  let l:closes = getline(a:line) =~# '^\s*[})\]]'
  return max([0, indent(l:above) + shiftwidth() * (l:opens - l:closes)])
endfunction
