// The tree-sitter grammar. grammar/scene.pest defines the language, and tests compare the two.
//
// A newline is a token only where an entry can end, and whitespace elsewhere. Keywords are
// contextual: a word is an identifier wherever the keyword is not valid.

/// <reference types="tree-sitter-cli/dsl" />

const ITEM_WORDS = ["component", "languages", "choices", "machine", "private", "macros", "motion", "script", "scene", "stage", "act", "use"];
const MACHINE_WORDS = ["event", "always", "possible", "states", "accept", "table", "state", "internal", "final", "nondeterministic"];
const STATEMENT_WORDS = [
  "step", "wait", "pause", "say", "tween", "show", "hide", "morph", "play", "send", "try", "reach", "await", "reset",
  "together", "sequence", "require", "narrate", "sound", "indicate", "note",
];

const PRECEDENCE = { or: 1, and: 2, not: 3, comparison: 4, range: 5, sum: 6, product: 7, negation: 8, power: 9, postfix: 10 };

/** @param {RuleOrLiteral} item */
const commaSeparated = (item) => seq(item, repeat(seq(",", item)));

/** @param {RuleOrLiteral} item */
const optionalList = (item) => optional(seq(commaSeparated(item), optional(",")));

/** @param {RuleOrLiteral} entry */
const entries = (entry) => seq(repeat(seq(optional(entry), choice("\n", ",", ";"))), optional(entry));

/** @param {RuleOrLiteral} entry */
const braces = (entry) => seq("{", entries(entry), "}");

/**
 * A name at the start of an entry, where it may be spelt like a keyword.
 * @param {GrammarSymbols<string>} $
 * @param {string[]} words
 */
const nameOr = ($, words) => choice($.identifier, ...words.map((word) => alias(word, $.identifier)));

/**
 * @param {GrammarSymbols<string>} $
 * @param {RuleOrLiteral} name
 */
const property = ($, name) =>
  seq(field("name", name), ":", field("value", $._expression), optional(seq("while", $._expression)));

/**
 * @param {GrammarSymbols<string>} $
 * @param {RuleOrLiteral} block
 * @param {RuleOrLiteral} self
 */
const branches = ($, block, self) =>
  seq("if", field("condition", $._expression), block, optional(seq($._else, choice(block, self))));

/** @param {RuleOrLiteral} rule */
const body = (rule) => field("body", alias(rule, sym("block")));

module.exports = grammar({
  name: "canal",
  word: ($) => $.identifier,
  extras: ($) => [/\s/, $.comment],

  // These need more than one token of lookahead: a comma in a list of names, or a newline before `else`.
  conflicts: ($) => [
    [$.languages], [$.choices], [$.states], [$.accept], [$.internal], [$.show_statement], [$.tween_statement],
    [$.picture_if], [$.if_statement], [$.require_statement], [$.arrow], [$.choice_domain],
    [$.choice_domain, $._expression],
  ],

  rules: {
    source_file: ($) => entries($._item),

    _items: ($) => braces($._item),
    _item: ($) => choice(
      $._declaration, $.private, $.stage, $.script, $.property, $.element, $.picture_for, $.picture_if,
    ),
    _declaration: ($) => choice(
      $.use, $.languages, $.macros, $.choices, $.binding, $.function, $.component, $.motion, $.machine, $.act, $.scene,
    ),
    private: ($) => seq("private", $._declaration),
    use: ($) => seq("use", $.text, optional(seq("as", field("alias", $.identifier)))),
    stage: ($) => seq("stage", body($._items)),
    languages: ($) => seq("languages", commaSeparated($.language)),
    macros: ($) => seq("macros", $.raw_text),
    choices: ($) => seq("choices", commaSeparated($.identifier)),
    binding: ($) => seq(choice("let", "var"), field("name", $.identifier), "=", field("value", $._expression)),
    function: ($) => seq(choice("fn", "proc"), $._signature, choice(seq("=", $._expression), body($._statements))),
    component: ($) => seq("component", $._signature, body($._items)),
    _signature: ($) => seq(field("name", $.identifier), optional($.parameters)),
    parameters: ($) => seq("(", optionalList($.parameter), ")"),
    parameter: ($) => seq(field("name", $.identifier), optional(choice(seq("=", $._expression), seq(":", $._domain)))),
    act: ($) => seq("act", field("name", $.identifier), body($._items)),
    scene: ($) => seq("scene", field("name", $.identifier), optional(seq("continues", $.identifier)), body($._items)),
    script: ($) => seq("script", body($._statements)),

    property: ($) => property($, nameOr($, ITEM_WORDS)),
    element: ($) => seq(
      field("kind", nameOr($, ["private"])), optional(seq(".", field("kind", $.identifier))),
      optional(field("name", $.identifier)), body($._items),
    ),
    picture_for: ($) => seq($._loop, optional(seq("key", field("key", $._expression))), body($._items)),
    _loop: ($) => seq("for", $.identifier, optional(seq(",", $.identifier)), "in", field("source", $._expression)),
    picture_if: ($) => branches($, body($._items), $.picture_if),
    _else: () => prec.dynamic(1, seq(repeat("\n"), "else")),

    motion: ($) => seq("motion", $._signature, body($._motion_entries)),
    _motion_entries: ($) => braces(choice($.motion_key, alias($._motion_property, $.property))),
    _motion_property: ($) => property($, nameOr($, ["at"])),
    motion_key: ($) => seq("at", $._expression, body($._items)),

    machine: ($) => seq("machine", field("name", $.identifier), choice(seq("=", $._expression), body($._machine_entries))),
    _machine_entries: ($) => braces(choice(
      $.machine_var, $.binding, $.event, $.rule, $.states, $.accept, $.arrow, $.table,
      $.state_settings, $.internal, $.final, "nondeterministic",
    )),
    machine_var: ($) => seq("var", field("name", $.identifier), ":", $._domain, optional(seq("=", $._expression))),
    _domain: ($) => choice($.array_domain, $.choice_domain, $._expression),
    array_domain: ($) => seq("[", $._domain, ";", optional(choice("..", "..=")), $._expression, "]"),
    choice_domain: ($) => seq($.identifier, repeat1(seq(repeat("\n"), "|", $.identifier))),
    event: ($) => seq("event", field("name", $._label), optional($.parameters), body($._event_entries)),
    _event_entries: ($) => braces(choice($._statement, alias($._event_property, $.property))),
    _event_property: ($) => property($, nameOr($, STATEMENT_WORDS)),
    rule: ($) => choice(
      seq(optional("always"), "possible", field("name", $.identifier), ":", $._expression),
      seq("always", field("name", nameOr($, ["possible"])), ":", $._expression, optional(seq("leads", "to", $._expression))),
    ),
    final: ($) => seq("final", $._expression),
    internal: ($) => seq("internal", commaSeparated($._label)),
    states: ($) => seq("states", commaSeparated($.state)),
    state: ($) => seq($._label, optional(body($._nested_states))),
    _nested_states: ($) => braces($.state),
    state_settings: ($) => seq("state", $._label, body($._items)),
    history: ($) => seq("history", "(", $._label, ")"),
    accept: ($) => seq("accept", commaSeparated($._label)),
    _label: ($) => choice($.identifier, $.number, $.text),
    arrow: ($) => seq(
      field("from", choice(nameOr($, MACHINE_WORDS), $.number, $.text)), "->", field("to", choice($._label, alias("history", $.identifier), $.history)),
      choice(seq("on", field("event", $._label)), seq("after", $._expression)),
      optional(seq("if", $._expression)), optional(seq(repeat("\n"), body($._statements))),
    ),
    table: ($) => seq("table", commaSeparated($._label), optional(","), body($._rows)),
    _rows: ($) => braces($.table_row),
    table_row: ($) => seq($._label, ":", repeat(choice($._label, "-"))),

    _statements: ($) => braces($._statement),
    _statement: ($) => choice(
      $.binding, $.assignment, $.call, $.if_statement, $.for_statement, $.while_statement, $.jump_statement,
      $.require_statement, $.block_statement, $.say_statement, $.timed_statement, $.show_statement,
      $.narrate_statement, $.sound_statement, $.note_statement, $.tween_statement, $.wait_until_statement,
    ),
    assignment: ($) => seq(
      field("target", choice($._expression, $._keyword_lvalue)),
      choice("=", "+=", "-=", "*=", "/="), field("value", $._expression),
    ),
    _keyword_lvalue: ($) => seq(
      alias(choice(...STATEMENT_WORDS), $.identifier),
      repeat(choice(seq(".", $.identifier), seq(alias(token.immediate(prec(1, "[")), "["), $._expression, "]"))),
    ),
    if_statement: ($) => branches($, body($._statements), $.if_statement),
    for_statement: ($) => seq($._loop, body($._statements)),
    while_statement: ($) => seq("while", field("condition", $._expression), body($._statements)),
    jump_statement: ($) => choice("break", "continue", seq("return", optional($._expression))),
    require_statement: ($) => seq("require", $._expression, optional(seq($._else, $._expression))),
    block_statement: ($) => seq(choice("together", "sequence"), body($._statements)),
    say_statement: ($) => seq("say", optional("live"), $._expression),
    narrate_statement: ($) => seq(
      "narrate", $._expression, optional(seq("audio", $._expression)), optional(body($._statements)),
    ),
    sound_statement: ($) => seq("sound", $._expression, optional(seq("volume", $._expression))),
    note_statement: ($) => seq("note", $._expression),
    tween_statement: ($) => seq(
      "tween", $._change, repeat(prec.dynamic(-1, seq(",", $._change))), repeat($.option),
    ),
    _change: ($) => prec.right(seq($._expression, "to", $._expression, optional(seq("via", $._expression)))),
    wait_until_statement: ($) => seq("wait", "until", field("mark", $.identifier)),
    timed_statement: ($) => choice(
      seq("wait", choice($._expression, alias("until", $.identifier))),
      seq("pause", optional($._expression)),
      seq(
        choice(
          seq("step", optional($._expression)),
          seq("morph", $._expression, "into", $._expression),
          seq("play", $._expression, "on", $._expression),
          seq(choice(seq(optional("try"), "send"), "reach", "await"), $._expression),
        ),
        repeat($.option),
      ),
    ),
    // A statement keyword after the comma takes precedence and ends the list.
    show_statement: ($) => seq(
      choice("show", "hide", "indicate", "reset"), $._expression,
      repeat(prec.dynamic(-1, seq(",", $._expression))), repeat($.option),
    ),
    option: ($) => seq(choice("by", "over", "ease", "from", "stagger", "via"), $._expression),

    _expression: ($) => choice(
      $.identifier, $.number, $.colour, $.constant, $.text, $.raw_text, $.translated, $.round, $.list, $.record,
      $.lambda, $.unary, $.binary, $.if_expression, $.match, $.call, $.member, $.index,
    ),
    round: ($) => seq("(", optionalList($._expression), ")"),
    list: ($) => seq("[", choice(":", optionalList($._member), seq($._member, $.for_clause, repeat(choice($.for_clause, $.if_clause)), optional(","))), "]"),
    _member: ($) => choice($._expression, $.pair),
    pair: ($) => seq(field("key", $._expression), ":", field("value", $._expression)),
    for_clause: ($) => $._loop,
    if_clause: ($) => seq("if", $._expression),
    record: ($) => seq("{", repeat(choice($.record_field, ",", ";")), "}"),
    record_field: ($) => seq(field("name", $.identifier), ":", field("value", $._expression)),
    translated: ($) => seq("{", $.translation, repeat(choice($.translation, ",", ";")), "}"),
    translation: ($) => seq($.language, choice($.text, $.raw_text)),
    language: ($) => seq($.identifier, optional(token.immediate(/(-[A-Za-z0-9]+)+/))),
    lambda: ($) => prec.right(seq(field("parameters", choice($.identifier, $.round)), "=>", $._expression)),
    unary: ($) => choice(prec(PRECEDENCE.negation, seq("-", $._expression)), prec(PRECEDENCE.not, seq("not", $._expression))),
    binary: ($) => {
      /** @param {RuleOrLiteral} operator */
      const infix = (operator) => seq($._expression, field("operator", operator), $._expression);
      return choice(
        prec.left(PRECEDENCE.or, infix("or")),
        prec.left(PRECEDENCE.and, infix("and")),
        prec.left(PRECEDENCE.comparison, infix(choice("==", "!=", "<", "<=", ">", ">=", "in", seq("not", "in")))),
        prec.left(PRECEDENCE.range, infix(choice("..", "..="))),
        prec.left(PRECEDENCE.sum, infix(choice("+", "-"))),
        prec.left(PRECEDENCE.product, infix(choice("*", "/", "mod", "div"))),
        prec.right(PRECEDENCE.power, infix("^")),
      );
    },
    if_expression: ($) => prec.right(seq("if", $._expression, "then", $._expression, "else", $._expression)),
    match: ($) => seq("match", $._expression, body($._arms)),
    _arms: ($) => braces($.pair),
    call: ($) => prec(PRECEDENCE.postfix, seq(field("function", $._expression), $.arguments)),
    arguments: ($) => seq("(", optionalList($._expression), ")"),
    member: ($) => prec(PRECEDENCE.postfix, seq($._expression, ".", field("name", $.identifier))),
    index: ($) => prec(PRECEDENCE.postfix, seq($._expression, "[", $._expression, "]")),

    // These tokens take precedence over comments, which a text cannot contain.
    text: ($) => seq('"', repeat(choice($._text_part, $.mark, $.spoken)), '"'),
    _text_part: ($) => choice(token.immediate(prec(2, /[^"\\{}`\n]+/)), $.escape, $.value, $.maths, $.styled),
    styled: ($) => seq(
      choice(
        $.style_command,
        seq("\\textcolor{", choice(alias($._maths_value, $.value), alias(/[^{}"\\\n]+/, $.colour)), "}{"),
        seq("\\part{", $.identifier, "}{"),
      ),
      repeat($._styled_part), "}",
    ),
    style_command: () => token.immediate(/\\(text(bf|it|tt|superscript|subscript)|emph|underline)\{/),
    // Inside a span, `}}` closes two spans.
    _styled_part: ($) => choice(
      token.immediate(prec(2, /[^"\\{}`\n]+/)), alias($._opening_escape, $.escape), $.value, $.maths, $.styled, $.mark,
      $.spoken,
    ),
    mark: ($) => seq("\\mark{", $.identifier, optional(seq("=", $.number)), "}"),
    spoken: ($) => seq("\\spoken{", repeat($._styled_part), "}{", repeat($._styled_part), "}"),
    escape: ($) => choice($._opening_escape, token.immediate("}}")),
    _opening_escape: () => token.immediate(/\{\{|\\[n"\\`]|\\u\{[0-9a-fA-F]+\}/),
    value: ($) => seq("{", $._interpolation, "}"),
    _interpolation: ($) => seq($._expression, optional(seq(":", $.format))),
    format: () => /(\+\d*,?|\d+,?|,)(\.\d+)?[e%]?|\.\d+[e%]?|[e%]/,
    maths: ($) => seq(
      "`", repeat(choice(token.immediate(prec(2, /[^\\`\n]+/)), token.immediate(/\\./), alias($._maths_value, $.value))), "`",
    ),
    _maths_value: ($) => seq("\\val{", $._interpolation, "}"),
    raw_text: () => /`[^`]*`/,

    identifier: () => /[\p{XID_Start}_]\p{XID_Continue}*/u,
    number: () => /(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?(s|ms|deg|rad|turn|%)?/,
    colour: () => /#[0-9a-fA-F]+/,
    constant: () => choice("true", "false", "none"),
    comment: () => token(choice(/\/\/[^\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
