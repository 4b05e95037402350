; Only captures that both Neovim and Helix know, or fall back from.

; Keywords
["nondeterministic" "internal" "history" "final" "leads" "state" "component" "continues" "languages" "continue" "indicate" "possible" "sequence" "together" "choices" "machine" "narrate" "private" "require" "stagger" "accept" "always" "macros" "motion" "return" "script" "states" "volume" "after" "audio" "await" "break" "event" "match" "morph" "pause" "reach" "reset" "scene" "sound" "stage" "table" "tween" "until" "while" "ease" "else" "from" "hide" "into" "live" "note" "over" "play" "proc" "send" "show" "step" "then" "wait" "act" "for" "key" "let" "say" "try" "use" "var" "via" "as" "at" "by" "fn" "if" "in" "on" "to"] @keyword

; Word operators
["and" "or" "not" "mod" "div"] @keyword.operator

["+" "-" "*" "/" "^" ".." "..=" "==" "!=" "<" "<=" ">" ">=" "=" "+=" "-=" "*=" "/=" "=>" "->" "|"] @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket

["," ";" ":" "."] @punctuation.delimiter

(comment) @comment

[(number) (colour)] @constant.numeric

(constant) @constant.builtin

[(text) (raw_text)] @string

[(maths) (format)] @string.special

(escape) @string.special.symbol

(value) @variable

(value ["{" "\\val{" "}"] @punctuation.special)

(mark ["\\mark{" "}"] @punctuation.special)

(spoken ["\\spoken{" "}{" "}"] @punctuation.special)

(styled ["\\textcolor{" "\\part{" "}{" "}"] @punctuation.special)

(style_command) @punctuation.special

(styled (identifier) @label)

(mark (identifier) @label)

(language) @label

(element kind: (identifier) @type)

(component name: (identifier) @type)

(property name: (identifier) @attribute)

(record_field name: (identifier) @attribute)

(parameter name: (identifier) @variable.parameter)

(function name: (identifier) @function)

(motion name: (identifier) @function)

(event name: (identifier) @function)

(call function: (identifier) @function)

(act name: (identifier) @label)

(scene name: (identifier) @label)

(machine name: (identifier) @label)

(rule name: (identifier) @label)

(choices (identifier) @constant)

(choice_domain (identifier) @constant)

(state (identifier) @constant)
