//! Collects the warnings of many frames, and keeps the earliest of each.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::scene_graph::FrameContext;
use crate::vm::Program;

/// Identifies a warning across frames.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FindingKey {
    pub entry: Span,
    pub code: DiagnosticCode,
    /// The other text of an overlap, or else the component instance that contains the entry.
    pub other: Option<Span>,
    /// `None` if it does not depend on the language.
    pub language: Option<usize>,
    /// The warning is dropped if this text lacks the fault in some frame.
    pub excuse: Option<TextKey>,
}

/// The first of the scenes that share a text, and the identity of its node.
pub type TextKey = (usize, u64);

/// A scene index and a time.
type Moment = (usize, Ticks);

#[derive(Default)]
pub struct FindingSet {
    findings: FxHashMap<FindingKey, (Moment, Diagnostic)>,
    /// The texts that have lacked a fault in a language.
    excuses: FxHashSet<(TextKey, DiagnosticCode, usize)>,
}

impl FindingSet {
    /// Whether `key` is recorded for the time of `context` or an earlier one.
    pub fn contains_finding(&self, key: &FindingKey, context: FrameContext) -> bool {
        self.findings.get(key).is_some_and(|(moment, _)| *moment <= (context.scene, context.time))
    }

    pub fn add_finding(&mut self, key: FindingKey, warning: Diagnostic, context: FrameContext) {
        self.insert_earliest(key, ((context.scene, context.time), warning));
    }

    /// Adds a warning for the language of `context`, which its span and code identify.
    pub fn add_warning(&mut self, warning: Diagnostic, context: FrameContext) {
        self.add_finding(create_key(&warning, Some(context.language)), warning, context);
    }

    pub fn add_warning_for_all_languages(&mut self, warning: Diagnostic, context: FrameContext) {
        self.add_finding(create_key(&warning, None), warning, context);
    }

    pub fn add_excuse(&mut self, text: TextKey, code: DiagnosticCode, language: usize) {
        self.excuses.insert((text, code, language));
    }

    pub fn merge(&mut self, other: Self) {
        other.findings.into_iter().for_each(|(key, finding)| self.insert_earliest(key, finding));
        self.excuses.extend(other.excuses);
    }

    fn insert_earliest(&mut self, key: FindingKey, finding: (Moment, Diagnostic)) {
        if self.findings.get(&key).is_none_or(|(moment, _)| finding.0 < *moment) {
            self.findings.insert(key, finding);
        }
    }

    /// A fault that every language has gives one warning, and any other one for each language.
    pub fn into_warnings(self, program: &Program) -> Vec<Diagnostic> {
        let is_excused = |key: &FindingKey| {
            let excuse = key.excuse.zip(key.language);
            excuse
                .is_some_and(|(text, language)| self.excuses.contains(&(text, key.code, language)))
        };
        let mut findings =
            Vec::from_iter(self.findings.into_iter().filter(|(key, _)| !is_excused(key)));
        let get_fault = |key: &FindingKey| (key.entry, key.code, key.other);
        findings
            .sort_by_key(|(key, (moment, _))| (get_fault(key), key.language, *moment, key.excuse));
        findings.dedup_by_key(|(key, _)| (get_fault(key), key.language));
        let mut warnings = Vec::new();
        for group in findings.chunk_by(|a, b| get_fault(&a.0) == get_fault(&b.0)) {
            let is_general = group.len() == program.languages.len();
            for (key, (_, warning)) in group.iter().take(if is_general { 1 } else { group.len() }) {
                warnings.push(match key.language.filter(|_| !is_general) {
                    Some(index) => {
                        warning.clone().suffix(&format!(" in `{}`", program.languages[index].tag))
                    }
                    None => warning.clone(),
                });
            }
        }
        warnings
    }
}

fn create_key(warning: &Diagnostic, language: Option<usize>) -> FindingKey {
    let entry = warning.span.unwrap_or_default();
    FindingKey { entry, code: warning.code, other: None, language, excuse: None }
}
