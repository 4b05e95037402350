//! Queries on ratex's parse tree that the layout and the conversion to Unicode share.

use ratex_font::SymbolInfo;
use ratex_layout::spacing::MathClass;
use ratex_parser::parse_node::AtomFamily;
use ratex_parser::{Mode, ParseNode};

pub fn find_symbol(name: &str, mode: Mode) -> Option<SymbolInfo> {
    ratex_font::get_symbol(name, convert_mode(mode))
}

pub fn convert_mode(mode: Mode) -> ratex_font::Mode {
    match mode {
        Mode::Math => ratex_font::Mode::Math,
        Mode::Text => ratex_font::Mode::Text,
    }
}

/// The character that a symbol's `name` stands for; `None` for a letter with combining marks.
pub fn resolve_character(name: &str, mode: Mode) -> Option<char> {
    let literal = name.parse().ok();
    let is_styled = |&c: &char| ('\u{1d400}'..='\u{1d7ff}').contains(&c);
    literal.filter(is_styled).or_else(|| find_symbol(name, mode)?.codepoint).or(literal)
}

/// `node` without the groups, colours and fonts around a single child.
pub fn unwrap_groups(node: &ParseNode) -> &ParseNode {
    match node {
        ParseNode::OrdGroup { body, .. } | ParseNode::Color { body, .. } if body.len() == 1 => {
            unwrap_groups(&body[0])
        }
        ParseNode::Font { body, .. } => unwrap_groups(body),
        _ => node,
    }
}

pub fn is_symbol(node: &ParseNode) -> bool {
    matches!(node, ParseNode::MathOrd { .. } | ParseNode::TextOrd { .. } | ParseNode::Atom { .. })
}

/// TeX's class of `node`, which determines the space around it; `None` for a space.
pub fn classify(node: &ParseNode) -> Option<MathClass> {
    Some(match node {
        ParseNode::Atom { family, .. } => match family {
            AtomFamily::Bin => MathClass::Bin,
            AtomFamily::Rel => MathClass::Rel,
            AtomFamily::Open => MathClass::Open,
            AtomFamily::Close => MathClass::Close,
            AtomFamily::Punct => MathClass::Punct,
            AtomFamily::Inner => MathClass::Inner,
        },
        ParseNode::Op { .. } | ParseNode::OpToken { .. } | ParseNode::OperatorName { .. } => {
            MathClass::Op
        }
        ParseNode::MClass { mclass, body, .. } if mclass == "mord" => {
            find_inherited_class(body).unwrap_or(MathClass::Ord)
        }
        ParseNode::MClass { mclass, .. }
        | ParseNode::Pmb { mclass, .. }
        | ParseNode::DelimSizing { mclass, .. } => match mclass.as_str() {
            "mop" => MathClass::Op,
            "mbin" => MathClass::Bin,
            "mrel" => MathClass::Rel,
            "mopen" => MathClass::Open,
            "mclose" => MathClass::Close,
            "mpunct" => MathClass::Punct,
            "minner" => MathClass::Inner,
            _ => MathClass::Ord,
        },
        ParseNode::LeftRight { .. } => MathClass::Inner,
        ParseNode::XArrow { .. } | ParseNode::CdArrow { .. } => MathClass::Rel,
        ParseNode::Enclose { label, .. } if label == r"\centernot" => MathClass::Rel,
        ParseNode::SupSub { base: Some(body), .. } | ParseNode::Font { body, .. } => {
            return classify(body);
        }
        ParseNode::HtmlMathMl { html, .. } => return html.iter().find_map(classify),
        ParseNode::SpacingNode { .. } | ParseNode::Kern { .. } | ParseNode::Internal { .. } => {
            return None;
        }
        _ => MathClass::Ord,
    })
}

/// `\boldsymbol{=}` and `\overset{!}{=}` are relations, as their operand is.
fn find_inherited_class(body: &[ParseNode]) -> Option<MathClass> {
    let operand = match body {
        [ParseNode::Font { font, body, .. }] if font == "boldsymbol" => body,
        [ParseNode::SupSub { base: Some(base), .. }] => match &**base {
            ParseNode::Op { body: Some(body), .. } if body.len() == 1 => &body[0],
            _ => return None,
        },
        _ => return None,
    };
    classify(unwrap_groups(operand))
        .filter(|class| matches!(class, MathClass::Bin | MathClass::Rel))
}

/// Makes each binary operator that lacks an operand ordinary, as the minus of `= -1` is.
pub fn resolve_unary_operators(classes: &mut [Option<MathClass>]) {
    use MathClass::*;
    let mut previous: Option<&mut MathClass> = None;
    for class in classes.iter_mut().flatten() {
        match (previous, *class) {
            (None | Some(Bin | Op | Rel | Open | Punct), Bin) => *class = Ord,
            (Some(operator @ Bin), Rel | Close | Punct) => *operator = Ord,
            _ => {}
        }
        previous = Some(class);
    }
    if let Some(operator @ Bin) = previous {
        *operator = Ord;
    }
}
