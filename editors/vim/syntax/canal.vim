if exists('b:current_syntax')
  finish
endif

syntax keyword canalReserved let var fn proc if then else match for in while break continue return and or not mod div
syntax keyword canalConstant inf true false none

" Contextual keywords, which are identifiers in any other position.
let s:declarations = 'use private stage languages macros choices component motion machine act scene script at event always possible states accept table state internal final nondeterministic'
let s:statements = 'indicate sequence together narrate require await morph pause reach reset sound tween hide note play send show step wait say try'
let s:clauses = 'continues history leads stagger volume after audio until ease from into over key via as by on to'
let s:entry_start = '\v%(%(^|[{;,])\s*%(private\s+)?)@80<=<'
let s:unless_name = '>%([.[]|\s*%(:|-\>|[-+*/]?\=\=@!|[,)\]]))@!'
execute 'syntax match canalKind /' . s:entry_start . '\K\k*%(\.\K\k*)?\ze\s*%(\K\k*\s*)?\{/'
execute 'syntax match canalStatement /' . s:entry_start
      \ . '%(say\s+live|try\s+send|' . tr(s:declarations . ' ' . s:statements, ' ', '|') . ')' . s:unless_name . '/'
execute 'syntax match canalStatement /\v%(%(\k|[)\]}"%])\s)@5<=%(' . tr(s:clauses, ' ', '|') . ')\ze\s+[^ =:,)\]{]/'
syntax match canalProperty /\v<\K\k*\ze\s*:[.0-9]@!/

syntax match canalNumber /\v%(<\d+%(\.\d+)?|\.\d+)%([eE][-+]?\d+)?%(\%|%(s|ms|deg|rad|turn)>)?/
syntax match canalNumber /#\x\+\>/
syntax match canalOperator /\.\.=\?\|->\|=>/

syntax cluster canalExpression
      \ contains=canalReserved,canalConstant,canalNumber,canalOperator,canalText,canalRaw,canalBraces
syntax region canalText start=/"/ end=/"/ end=/$/ contains=canalEscape,canalValue,canalMaths,canalSpoken,canalStyled
syntax region canalValue matchgroup=canalEscape start=/{/ end=/}/ contained contains=@canalExpression
syntax region canalBraces start=/{/ end=/}/ contained contains=@canalExpression
syntax match canalEscape /{{\|}}\|\\[n"\\`]\|\\u{\x\+}/ contained
syntax match canalEscape /\\mark{[^}"]*}/ contained
syntax region canalSpoken matchgroup=canalEscape start=/\\spoken{/ end=/}/ contained
      \ contains=canalValue,canalMaths,canalStyled nextgroup=canalSaid
syntax region canalSaid matchgroup=canalEscape start=/{/ end=/}/ contained contains=canalValue,canalMaths
syntax region canalStyled matchgroup=canalEscape start=/\v\\%(text%(bf|it|tt|superscript|subscript)|emph|underline)\{/
      \ start=/\v\\%(textcolor|part)\{%(\\val\{[^"]{-}\}|[^{}"]*)\}\{/ end=/}/ contained
      \ contains=canalValue,canalMaths,canalSpoken,canalStyled,canalInnerEscape
syntax match canalInnerEscape /{{\|\\[n"\\`]\|\\u{\x\+}\|\\mark{[^}"]*}/ contained
syntax region canalMaths start=/`/ skip=/\\[\\`]/ end=/`/ end=/$/ contained contains=canalMathsValue
syntax region canalMathsValue matchgroup=canalEscape start=/\\val{/ end=/}/ contained contains=@canalExpression
syntax region canalRaw start=/`/ end=/`/

syntax match canalComment "//.*" contains=@Spell
syntax region canalComment start="/\*" end="\*/" contains=@Spell

" A backtick both opens and closes a raw text, so synchronise from the start of the file.
syntax sync fromstart

highlight default link canalReserved Keyword
highlight default link canalStatement Statement
highlight default link canalConstant Constant
highlight default link canalKind Type
highlight default link canalProperty Identifier
highlight default link canalNumber Number
highlight default link canalOperator Operator
highlight default link canalText String
highlight default link canalSpoken String
highlight default link canalStyled String
highlight default link canalInnerEscape canalEscape
highlight default link canalSaid String
highlight default link canalRaw String
highlight default link canalMaths Special
highlight default link canalEscape SpecialChar
highlight default link canalComment Comment

let b:current_syntax = 'canal'
