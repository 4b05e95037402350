//! The rows of the keyword table.

use super::Scope::*;
use super::{Form, Keyword, Operand, RequiredClause, Role, Scope};

#[rustfmt::skip]
pub static KEYWORDS: &[Keyword] = &[
    // Declarations and control flow.
    entry("stage", &[
        form(File, "stage { … }", "The size, background and title of the whole file."),
    ]),
    entry("languages", &[
        form(File, "languages en, de",
            "The languages of translated text. The first is the default."),
    ]).operand(Operand::NameList),
    entry("macros", &[
        form(File, "macros `\\newcommand{\\R}{\\mathbb{R}}`", "LaTeX definitions for every formula."),
    ]),
    entry("act", &[
        form(File, "act name { … }", "A group of scenes."),
    ]),
    entry("scene", &[
        form(FileOrAct, "scene name { … }",
            "A picture and its script. `scene b continues a` starts where `a` ended."),
    ]).clauses(&["continues"]),
    entry("use", &[
        form(FileActOrScene, "use \"file.scene\"",
            "Brings in another file's definitions, components, motions and machines. After `use \"file.scene\" as geo` they are written `geo.name`."),
    ]).clauses(&["as"]),
    entry("private", &[
        form(File, "private fn name(a) = value",
            "Hides the declaration or `use` that follows from the files that use this one."),
    ]),
    entry("let", &[
        form(FileActOrScene, "let name = value",
            "A definition, which always reflects the current state."),
        form(Picture, "let name = value", "A definition, which always reflects the current state."),
        form(Machine, "let name = value", "A definition over the machine's variables."),
        form(Statements, "let name = value", "A value that is worked out once."),
    ]).reserved(),
    entry("var", &[
        form(FileActOrScene, "var name = value", "State that a script changes."),
        form(Machine, "var name: a | b = a",
            "A variable of words, `bool`, a range, an array such as `[0..3; 4]` or a bounded list such as `[0..3; ..=4]`.").priority(1),
        form(Statements, "var name = value", "A local variable."),
    ]).reserved(),
    entry("fn", &[
        form(FileActOrScene, "fn name(a, b) = value", "A function, which has no effects."),
    ]).reserved(),
    entry("proc", &[
        form(FileActOrScene, "proc name(a, b) { … }", "A named piece of script."),
    ]).reserved(),
    entry("component", &[
        form(FileActOrScene, "component Name(a, b = 1) { … }",
            "A piece of picture to place many times."),
    ]),
    entry("motion", &[
        form(FileActOrScene, "motion name { … }", "Keyframes, each written `at 50% { … }`."),
    ]),
    entry("machine", &[
        form(FileActOrScene, "machine name { … }",
            "Finite variables, and the events that change them. `machine name = regex(\"ab*\")`, `= determinize(other)` and `= minimize(other)` construct one."),
    ]),
    entry("choices", &[
        form(FileActOrScene, "choices a, b", "Declares words that stand for themselves."),
    ]).operand(Operand::NameList),
    entry("script", &[
        form(Scene, "script { … }", "What happens in the scene, in order."),
    ]),
    entry("at", &[
        form(Motion, "at 50% { … }", "A key, at a fraction of the duration or at a time."),
    ]),
    entry("if", &[
        form(Picture, "if condition { … } else { … }",
            "A piece of picture that is there only some of the time.").priority(1),
        form(Statements, "if condition { … } else { … }", "Runs one of its blocks."),
    ]).reserved().operand(Operand::Block),
    keyword("then", Role::Clause).reserved(),
    keyword("else", Role::Clause).reserved().operand(Operand::Block),
    keyword("match", Role::Expression).reserved(),
    entry("for", &[
        form(Picture, "for i, item in list key item { … }",
            "Repeats a piece of picture. `i,` and `key` are optional.").priority(2),
        form(Statements, "for i, item in list { … }",
            "Runs its block for each item. `i,` is optional."),
    ]).reserved().operand(Operand::Block).clauses(&["in", "key"]),
    keyword("in", Role::Clause).reserved(),
    entry("while", &[
        form(Statements, "while condition { … }", "Runs its block as long as the condition holds."),
    ]).reserved().operand(Operand::Block),
    entry("break", &[
        form(Statements, "break", "Leaves the loop."),
    ]).reserved(),
    entry("continue", &[
        form(Statements, "continue", "Goes on to the loop's next turn."),
    ]).reserved(),
    entry("return", &[
        form(Statements, "return value", "Leaves a function or a proc."),
    ]).reserved(),

    // Operators and constants.
    keyword("and", Role::Operator).reserved(),
    keyword("or", Role::Operator).reserved(),
    keyword("not", Role::Operator).reserved(),
    keyword("mod", Role::Operator).reserved(),
    keyword("div", Role::Operator).reserved(),
    keyword("true", Role::Constant).reserved(),
    keyword("false", Role::Constant).reserved(),
    keyword("none", Role::Constant).reserved(),

    // Machines.
    entry("event", &[
        form(Machine, "event name { … }", "A change of the variables, which `require` may refuse."),
    ]),
    entry("always", &[
        form(Machine, "always name: condition",
            "A rule for every reachable state. `always name: p leads to q` is one for every fair run, and `always possible name: condition` requires that the condition stays reachable."),
    ]).clauses(&["leads"]),
    keyword("leads", Role::Clause).requires("to", "always served: waiting leads to not waiting"),
    entry("possible", &[
        form(Machine, "possible name: condition", "A rule for at least one reachable state."),
    ]),
    entry("states", &[
        form(Machine, "states a, b",
            "Named states, joined by arrows such as `a -> b on go`. The first is the initial one. `states a { b, c }` nests them."),
    ]).operand(Operand::NameList),
    entry("state", &[
        form(Machine, "state name { label: \"text\" }", "The settings of a named state."),
    ]),
    entry("nondeterministic", &[
        form(Machine, "nondeterministic",
            "Allows several arrows on one event, and empty moves, `on \"\"`. `state` is then the list of active states."),
    ]),
    entry("internal", &[
        form(Machine, "internal a, b", "Events that fire only when another event sends them."),
    ]).operand(Operand::NameList),
    entry("final", &[
        form(Machine, "final condition", "The states that may allow no event without being a deadlock."),
    ]),
    entry("accept", &[
        form(Machine, "accept a, b", "The states in which `accepting` is true."),
    ]).operand(Operand::NameList),
    entry("table", &[
        form(Machine, "table go, stop { … }", "A row of next states for each state; `-` refuses."),
    ]).operand(Operand::NameList),
    entry("require", &[
        form(Event, "require condition else \"reason\"",
            "Refuses the event unless the condition holds."),
    ]).clauses(&["else"]),

    // Script statements.
    entry("step", &[
        form(Script, "step 0.5s ease smooth",
            "Blends the picture from before the pending assignments to after them."),
    ]).clauses(&["ease"]),
    entry("wait", &[
        form(Script, "wait 1s",
            "Holds the picture. In a `narrate` block, `wait until name` waits for `\\mark{name}`."),
    ]),
    entry("tween", &[
        form(Script, "tween x to 1 over 1s ease smooth",
            "Moves a variable or an element's property, frame by frame. Several are separated by commas, and `via arc(90deg)` bends the way."),
    ]).operand(Operand::TweenTarget).clauses(&["to", "over", "ease", "via"])
        .requires("to", "tween x to 1 over 2s"),
    entry("show", &[
        form(Script, "show a, b by fade over 1s",
            "Makes elements appear, by `fade`, `draw`, `grow`, `write`, `slide(offset)` or `grow(point)`, or as a copy `from` another. `stagger 0.1s` starts them in turn."),
    ]).operand(Operand::ElementList).clauses(&["by", "over", "ease", "stagger", "from"]),
    entry("hide", &[
        form(Script, "hide a, b by fade over 1s", "Makes elements disappear."),
    ]).operand(Operand::ElementList).clauses(&["by", "over", "ease", "stagger"]),
    entry("indicate", &[
        form(Script, "indicate a, b by pulse over 1s",
            "Draws the eye and leaves no change, by `pulse`, `flash`, `circumscribe` or `wiggle`."),
    ]).operand(Operand::ElementList).clauses(&["by", "over", "ease", "stagger"]),
    entry("morph", &[
        form(Script, "morph a into b over 1s", "Turns one element's outline into another's."),
    ]).operand(Operand::Element).clauses(&["into", "over", "ease"])
        .requires("into", "morph a into b"),
    entry("play", &[
        form(Script, "play motion on element", "Runs a motion. The element keeps the final pose."),
    ]).operand(Operand::Motion).clauses(&["on", "over", "ease"])
        .requires("on", "play drive on car"),
    entry("together", &[
        form(Script, "together { … }",
            "Starts its statements at once, and lasts as long as the longest."),
    ]).operand(Operand::Block),
    entry("sequence", &[
        form(Script, "sequence { … }", "Statements in order, as one branch of a `together`."),
    ]).operand(Operand::Block),
    entry("say", &[
        form(Script, "say \"text\"",
            "Sets the caption. `say live` keeps its values current, and `say none` clears it."),
    ]),
    entry("narrate", &[
        form(Script, "narrate \"text\" audio \"file\" { … }",
            "Captions and speaks a line, and lasts until it and the block have ended. `audio` and the block are optional."),
    ]).operand(Operand::Block).clauses(&["audio"]),
    entry("sound", &[
        form(Script, "sound \"file\" volume 50%", "Starts an audio file, and takes no time."),
    ]).clauses(&["volume"]),
    entry("note", &[
        form(Script, "note \"text\"",
            "Sets the presenter's note, which the audience never gets, and takes no time."),
    ]),
    entry("send", &[
        form(Script, "send machine.event", "Fires an event and waits while it plays."),
        form(Event, "send machine.event",
            "Fires another event in the same step. If that is refused, so is this one."),
    ]).operand(Operand::Machine).clauses(&["over", "ease"]),
    entry("try", &[
        form(Script, "try send machine.event", "Like `send`, but shows a refusal and goes on."),
    ]).clauses(&["over", "ease"])
        .requires("send", "try send door.open"),
    entry("reach", &[
        form(Script, "reach condition",
            "Sends a shortest sequence of events that makes the condition true."),
    ]).clauses(&["over", "ease"]),
    entry("await", &[
        form(Script, "await condition",
            "Hands the machine to the viewer until the condition is true."),
    ]).clauses(&["over", "ease"]),
    entry("reset", &[
        form(Script, "reset target",
            "Steps a machine back to its initial state, or blends an element or one of its properties back to what the picture declares."),
    ]).operand(Operand::ResetTarget).clauses(&["over", "ease"]),
    entry("pause", &[
        form(Script, "pause 1s", "Waits for the presenter. A movie holds for the given time."),
    ]),

    // Contextual clauses.
    keyword("as", Role::Clause),
    keyword("to", Role::Clause),
    keyword("into", Role::Clause).operand(Operand::Element),
    keyword("on", Role::Clause).operand(Operand::Element),
    keyword("by", Role::Clause).operand(Operand::Effect),
    keyword("from", Role::Clause).operand(Operand::Element),
    keyword("stagger", Role::Clause),
    keyword("via", Role::Clause),
    keyword("over", Role::Clause),
    keyword("ease", Role::Clause).operand(Operand::Ease),
    keyword("after", Role::Clause),
    keyword("history", Role::Clause),
    keyword("key", Role::Clause),
    keyword("continues", Role::Clause),
    keyword("live", Role::Clause),
    keyword("audio", Role::Clause),
    keyword("volume", Role::Clause),
    keyword("until", Role::Clause),
];

const fn keyword(word: &'static str, role: Role) -> Keyword {
    let operand = Operand::Other;
    Keyword { word, role, is_reserved: false, operand, clauses: &[], required_clause: None }
}

const fn entry(word: &'static str, forms: &'static [Form]) -> Keyword {
    keyword(word, Role::Entry(forms))
}

const fn form(scope: Scope, usage: &'static str, doc: &'static str) -> Form {
    Form { scope, usage, doc, priority: 0 }
}

impl Keyword {
    const fn reserved(self) -> Self {
        Self { is_reserved: true, ..self }
    }

    const fn operand(self, operand: Operand) -> Self {
        Self { operand, ..self }
    }

    const fn clauses(self, clauses: &'static [&'static str]) -> Self {
        Self { clauses, ..self }
    }

    const fn requires(self, word: &'static str, example: &'static str) -> Self {
        Self { required_clause: Some(RequiredClause { word, example }), ..self }
    }
}

impl Form {
    const fn priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }
}
