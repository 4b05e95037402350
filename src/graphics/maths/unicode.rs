//! A formula as one line of readable Unicode, for subtitles and screen readers.

use ratex_layout::spacing::MathClass;
use ratex_parser::parse_node::ArrayTag;
use ratex_parser::unicode_sup_sub::unicode_sub_sup;
use ratex_parser::{Mode, ParseNode};
use unicode_normalization::UnicodeNormalization;

use super::markers::{self, Marker};
use super::source;
use super::tree::{classify, resolve_character, resolve_unary_operators};
use crate::base::rich_text::{RichText, TextSpan};

const VULGAR_FRACTIONS: &str = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒";
const SCRIPT_CHARACTERS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵝᵞᵟᶿ\
    ₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ";

/// Converts `\frac{1}{2} \neq x^{10}` to `½ ≠ x¹⁰`. A formula that does not parse is returned as is.
pub fn convert_to_unicode(latex: &str, macros: &str) -> String {
    super::run_maths(|| match source::parse(latex, macros) {
        Ok(nodes) => {
            let text = convert_row(&nodes, false);
            Vec::from_iter(text.split_whitespace()).join(" ").nfc().collect()
        }
        Err(_) => latex.into(),
    })
}

/// `text` with each formula converted by [`convert_to_unicode`].
pub fn convert_to_plain_text(text: &RichText, macros: &str) -> String {
    let spans = text.spans().map(|span| match span {
        TextSpan::Plain(plain) => plain.into(),
        TextSpan::Maths(latex) => convert_to_unicode(latex, macros),
    });
    spans.collect()
}

/// Appends the nodes that TeX spaces as one row.
fn flatten<'a>(nodes: &'a [ParseNode], row: &mut Vec<&'a ParseNode>) {
    for node in nodes {
        match node {
            ParseNode::OrdGroup { body, .. } if markers::is_transparent_group(node) => {
                flatten(body, row)
            }
            ParseNode::Color { body, .. } if !is_double_struck(node) => flatten(body, row),
            ParseNode::Styling { body, .. }
            | ParseNode::Sizing { body, .. }
            | ParseNode::MathChoice { text: body, .. } => flatten(body, row),
            _ => row.push(node),
        }
    }
}

fn is_double_struck(node: &ParseNode) -> bool {
    Marker::from_node(node).is_some_and(|marker| marker.kind == markers::DOUBLE_STRUCK)
}

/// A script, for which `is_tight` holds, has no spaces around its operators.
fn convert_row(nodes: &[ParseNode], is_tight: bool) -> String {
    use MathClass::*;
    let mut row = Vec::new();
    flatten(nodes, &mut row);
    let mut classes = Vec::from_iter(row.iter().map(|node| classify(node)));
    resolve_unary_operators(&mut classes);
    let (mut output, mut previous, mut is_negated) = (String::new(), None, false);
    for (index, (&node, &class)) in row.iter().zip(&classes).enumerate() {
        let mut text = convert_node(node, is_tight);
        // `\not` precedes its operand, and a combining mark follows it.
        if text == "\u{338}" {
            is_negated = true;
            continue;
        }
        text.extend(std::mem::take(&mut is_negated).then_some('\u{338}'));
        let next = classes[index + 1..].iter().find_map(|&class| class);
        let is_factor = matches!(previous, Some(Ord | Close | Inner))
            || matches!(next, Some(Ord | Open | Inner | Op));
        if is_factor
            && matches!(node, ParseNode::GenFrac { has_bar_line: true, .. })
            && text.contains('/')
        {
            text = format!("({text})");
        }
        let has_space = match (previous, class) {
            (None, _) | (_, None) | (Some(Rel), Some(Rel)) | (Some(Open), _) => false,
            (_, Some(Close | Punct)) => false,
            (Some(Bin | Rel | Punct), _) | (_, Some(Bin | Rel)) => !is_tight,
            (Some(Op), _) => !text.starts_with('('),
            (_, Some(class)) => class == Op,
        };
        output.extend(has_space.then_some(' '));
        output += &text;
        previous = class.or(previous);
    }
    output.extend(is_negated.then_some('\u{338}'));
    output
}

pub(super) fn convert_node(node: &ParseNode, is_tight: bool) -> String {
    use ParseNode::*;
    let convert = |node: &ParseNode| convert_row(std::slice::from_ref(node), is_tight);
    match node {
        Atom { text, mode, .. }
        | MathOrd { text, mode, .. }
        | TextOrd { text, mode, .. }
        | OpToken { text, mode, .. } => convert_symbol(text, *mode),
        Op { body: None, name: Some(name), .. } => convert_symbol(name, Mode::Math),
        Color { body, .. } if is_double_struck(node) => {
            apply_font("mathbb", &convert_row(body, is_tight))
        }
        Font { font, body, .. } => apply_font(font, &convert(body)),
        OperatorName { body, .. } => convert_row(body, true),
        OrdGroup { body, .. }
        | Text { body, .. }
        | Color { body, .. }
        | Styling { body, .. }
        | Sizing { body, .. }
        | MClass { body, .. }
        | HBox { body, .. }
        | Href { body, .. }
        | Html { body, .. }
        | Pmb { body, .. }
        | Op { body: Some(body), .. }
        | HtmlMathMl { mathml: body, .. } => convert_row(body, is_tight),
        Enclose { label, body, .. } if label.contains("cancel") || label == r"\sout" => {
            mark_each(&convert(body), '\u{336}')
        }
        Enclose { label, body, .. } if label == r"\centernot" || label == r"\slashed" => {
            mark_each(&convert(body), '\u{338}')
        }
        Smash { body, .. }
        | Lap { body, .. }
        | RaiseBox { body, .. }
        | VCenter { body, .. }
        | Enclose { body, .. }
        | HorizBrace { base: body, .. } => convert(body),
        Overline { body, .. } => mark_each(&convert(body), '\u{305}'),
        Underline { body, .. } => mark_each(&convert(body), '\u{332}'),
        Accent { label, base, .. } | AccentUnder { label, base, .. } => {
            // The parser takes the dot off an accented `i` or `j`.
            let base = convert(base).replace('ı', "i").replace('ȷ', "j");
            parenthesize(base) + find_combining_mark(label)
        }
        SupSub { base, sup, sub, .. } => {
            let mut text = base.as_deref().map(convert).unwrap_or_default();
            if matches!(base.as_deref(), Some(GenFrac { .. } | Sqrt { .. } | HorizBrace { .. })) {
                text = parenthesize(text);
            }
            text.extend(sub.iter().map(|sub| convert_script(sub, true)));
            text.extend(sup.iter().map(|sup| convert_script(sup, false)));
            text
        }
        GenFrac { numer, denom, has_bar_line, left_delim, right_delim, .. } => {
            let (upper, lower) = (convert(numer), convert(denom));
            let [left, right] = [left_delim, right_delim]
                .map(|name| convert_delimiter(name.as_deref().unwrap_or(".")));
            match (has_bar_line, left.as_str()) {
                (true, _) => format!("{left}{}{right}", format_fraction(upper, lower)),
                (false, "(") => format!("C({upper}, {lower})"),
                (false, _) => format!("{left}{upper}; {lower}{right}"),
            }
        }
        Sqrt { body, index, .. } => {
            let sign = match index.as_deref().map(|index| convert_script(index, false)).as_deref() {
                None | Some("" | "²") => "√".into(),
                Some("³") => "∛".into(),
                Some("⁴") => "∜".into(),
                Some(index) => format!("{}√", index.trim_start_matches('^')),
            };
            sign + &parenthesize(convert(body))
        }
        LeftRight { body, left, right, .. } => {
            convert_delimiter(left) + convert_row(body, is_tight).trim() + &convert_delimiter(right)
        }
        Middle { delim, .. } => format!(" {} ", convert_delimiter(delim)),
        DelimSizing { delim, .. } => convert_delimiter(delim),
        XArrow { label, body, below, .. } => {
            let labels =
                [Some(body), below.as_ref()].into_iter().flatten().map(|label| convert(label));
            let labels = Vec::from_iter(labels.filter(|label| !label.is_empty())).join(", ");
            let arrow = find_arrow(label);
            if labels.is_empty() { arrow.into() } else { format!("{arrow}[{labels}]") }
        }
        CdArrow { direction, .. } => match direction.as_str() {
            "right" => "→",
            "left" => "←",
            "up" => "↑",
            "down" => "↓",
            "none" => "",
            _ => "=",
        }
        .into(),
        Array { body, col_separation_type, tags, .. } => {
            let is_aligned =
                col_separation_type.as_deref().is_some_and(|kind| kind.starts_with("align"));
            let rows = body.iter().enumerate().map(|(index, cells)| {
                let cells = cells.iter().map(|cell| convert(cell).trim().to_owned());
                let cells = Vec::from_iter(cells.filter(|cell| !cell.is_empty()));
                let row = cells.join(if is_aligned { " " } else { ", " });
                match tags.as_ref().and_then(|tags| tags.get(index)) {
                    Some(ArrayTag::Explicit(tag)) => format!("{row} {}", convert_row(tag, true)),
                    _ => row,
                }
            });
            Vec::from_iter(rows.filter(|row| !row.is_empty())).join("; ")
        }
        Tag { tag, .. } => format!(" {} ", convert_row(tag, true)),
        Verb { body, .. } => body.clone(),
        Cr { .. } => "; ".into(),
        SpacingNode { text, .. } if !text.ends_with("break") => " ".into(),
        Kern { dimension, .. } if dimension.number > 0.0 => " ".into(),
        _ => String::new(),
    }
}

fn convert_symbol(name: &str, mode: Mode) -> String {
    match resolve_character(name, mode) {
        // A variant in the private use area of the maths fonts.
        Some('\u{e020}') => "\u{338}".into(),
        Some('\u{e000}'..='\u{f8ff}') | None => name.trim_start_matches(['\\', '@']).into(),
        Some(character) => character.into(),
    }
}

fn convert_delimiter(name: &str) -> String {
    match name {
        "." | "" => String::new(),
        "<" => "⟨".into(),
        ">" => "⟩".into(),
        _ => convert_symbol(name, Mode::Math),
    }
}

fn convert_script(node: &ParseNode, is_subscript: bool) -> String {
    let text = convert_row(std::slice::from_ref(node), true);
    let convert_character = |character: char| match character {
        '′' | '″' | '†' if !is_subscript => Some(character),
        '∘' if !is_subscript => Some('°'),
        '∗' if !is_subscript => Some('*'),
        _ => SCRIPT_CHARACTERS.chars().find(|&script| {
            let plain = if character == '−' { '-' } else { character };
            unicode_sub_sup(script)
                .is_some_and(|(base, is_low)| is_low == is_subscript && base.starts_with(plain))
        }),
    };
    let converted: Option<String> = text.chars().map(convert_character).collect();
    converted.unwrap_or_else(|| {
        match (if is_subscript { '_' } else { '^' }, text.chars().count()) {
            (sign, 1) => format!("{sign}{text}"),
            (sign, _) => format!("{sign}({text})"),
        }
    })
}

fn format_fraction(numerator: String, denominator: String) -> String {
    let decomposed = format!("{numerator}⁄{denominator}");
    let vulgar =
        VULGAR_FRACTIONS.chars().find(|&c| std::iter::once(c).nfkd().eq(decomposed.chars()));
    vulgar.map(String::from).unwrap_or_else(|| {
        let is_product = numerator.chars().all(|c| c.is_alphanumeric() || "∂.".contains(c));
        let is_differential = denominator.starts_with(['d', '∂'])
            && numerator.starts_with(['d', '∂'])
            && denominator.chars().skip(1).all(char::is_alphanumeric);
        let upper = if is_product { numerator } else { parenthesize(numerator) };
        let lower = if is_differential { denominator } else { parenthesize(denominator) };
        format!("{upper}/{lower}")
    })
}

/// Adds parentheses, unless `text` is one number, one symbol with its scripts, or has them.
fn parenthesize(text: String) -> String {
    let is_attached = |c: char| {
        SCRIPT_CHARACTERS.contains(c) || unicode_normalization::char::is_combining_mark(c)
    };
    let base = text.trim_end_matches(is_attached).trim_start_matches('√');
    let is_number = base.chars().all(|c| c.is_ascii_digit() || c == '.');
    let inner = base.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_enclosed = inner.is_some_and(|inner| !inner.contains(['(', ')']));
    if is_number || is_enclosed || base.chars().count() == 1 { text } else { format!("({text})") }
}

fn mark_each(text: &str, mark: char) -> String {
    text.chars().flat_map(|character| [character, mark]).collect()
}

/// Converts the letters of the alphabets that change a symbol's meaning, such as ℝ.
fn apply_font(font: &str, text: &str) -> String {
    // Unicode had these letters before it added the rest of each alphabet.
    let (first_capital, letterlike) = match font {
        "mathbb" => (0x1d538, "ℂℍℕℙℚℝℤ"),
        "mathcal" | "mathscr" => (0x1d49c, "ℬℰℱℋℐℒℳℛ"),
        "mathfrak" => (0x1d504, "ℭℌℑℜℨ"),
        _ => return text.into(),
    };
    let convert = |letter: char| match letter {
        'A'..='Z' => letterlike
            .chars()
            .find(|&styled| std::iter::once(styled).nfkd().eq([letter]))
            .or_else(|| char::from_u32(first_capital + letter as u32 - 'A' as u32)),
        '0'..='9' if font == "mathbb" => char::from_u32(0x1d7d8 + letter as u32 - '0' as u32),
        _ => None,
    };
    text.chars().map(|letter| convert(letter).unwrap_or(letter)).collect()
}

fn find_combining_mark(accent: &str) -> &'static str {
    match accent.trim_start_matches('\\') {
        "grave" | "`" => "\u{300}",
        "acute" | "'" => "\u{301}",
        "hat" | "widehat" | "^" => "\u{302}",
        "tilde" | "widetilde" | "~" => "\u{303}",
        "bar" | "=" | "overlinesegment" => "\u{304}",
        "breve" | "u" => "\u{306}",
        "dot" | "." => "\u{307}",
        "ddot" | "\"" => "\u{308}",
        "mathring" | "r" => "\u{30a}",
        "H" => "\u{30b}",
        "check" | "widecheck" | "v" => "\u{30c}",
        "overgroup" => "\u{311}",
        "c" => "\u{327}",
        "utilde" => "\u{330}",
        "dddot" => "\u{20db}",
        "ddddot" => "\u{20dc}",
        "textcircled" => "\u{20dd}",
        "overleftrightarrow" => "\u{20e1}",
        "overleftarrow" | "overleftharpoon" => "\u{20d6}",
        name if name.starts_with("under") => "\u{332}",
        _ => "\u{20d7}",
    }
}

fn find_arrow(command: &str) -> &'static str {
    match command.trim_start_matches(r"\x") {
        "leftarrow" | "hookleftarrow" | "twoheadleftarrow" | "leftharpoonup"
        | "leftharpoondown" => "←",
        "Leftarrow" => "⇐",
        "Rightarrow" => "⇒",
        "leftrightarrow" => "↔",
        "Leftrightarrow" => "⇔",
        "mapsto" => "↦",
        "longequal" => "=",
        "tofrom" | "rightleftarrows" => "⇄",
        name if name.ends_with("harpoons") || name.ends_with("equilibrium") => "⇌",
        _ => "→",
    }
}
