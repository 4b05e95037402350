//! Macros that are defined for every formula.

/// Commands of common LaTeX packages. A formula's own definition replaces one.
pub const PACKAGE_MACROS: [(&str, &str); 28] = [
    (r"\DeclareMathOperator", r"\@ifstar\@declarelimits\@declare"),
    (r"\@declare", r"\gdef#1{\operatorname{#2}}"),
    (r"\@declarelimits", r"\gdef#1{\operatorname*{#2}}"),
    (r"\mathds", r"{\textcolor[-]{mathds}{#1}}"),
    (r"\mathbbm", r"\mathds"),
    (r"\multicolumn", r"\textcolor[#1 #2]{multicolumn}{#3}"),
    (r"\minus", "-"),
    (r"\vv", r"\@ifstar\@vvsubscript\overrightarrow"),
    (r"\@vvsubscript", r"\overrightarrow{#1}_{#2}"),
    (r"\mbox", r"\text"),
    (r"\ensuremath", r"\TextOrMath{$#1$}{#1}"),
    (r"\textsuperscript", r"\ensuremath{{}^{\text{#1}}}"),
    (r"\textsubscript", r"\ensuremath{{}_{\text{#1}}}"),
    (r"\nicefrac", r"\ensuremath{{{}^{#1}\mkern-2mu/\mkern-1mu{}_{#2}}}"),
    (r"\sfrac", r"\nicefrac"),
    (r"\cancelto", r"\cancel{#2}^{\,#1}"),
    (r"\abs", r"\@ifstar\@abs\@abs"),
    (r"\@abs", r"\left\lvert#1\right\rvert"),
    (r"\norm", r"\@ifstar\@norm\@norm"),
    (r"\@norm", r"\left\lVert#1\right\rVert"),
    (r"\celsius", r"\text{°C}"),
    (r"\euro", r"\text{€}"),
    (r"\permil", r"\text{‰}"),
    (r"\textmu", r"\text{µ}"),
    (r"\label", r"\@firstoftwo{}{#1}"),
    (r"\displaybreak", r"\relax"),
    // mhchem passes on a command with two plain arguments, but not one with an optional argument.
    (r"\chemistrypart", r"{\textcolor[#1]{part}{#2}}"),
    (r"\chemistrycolour", r"{\textcolor[#1]{colour}{#2}}"),
];
