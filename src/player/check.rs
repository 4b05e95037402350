//! `canal check`: the diagnostics that need no viewer input.

use std::sync::Arc;

use super::frame_check::{FrameCheckOptions, check_frames_and_layout};
use super::presentation::{Presentation, Selection};
use super::sound::Prepared;
use crate::base::diagnostic::{self, Diagnostic};
use crate::base::source::Sources;
use crate::compiler;
use crate::graphics::Resources;
use crate::machine::{ExploreOptions, verify};
use crate::syntax::AllowList;

/// The diagnostics of a file, sorted by span. `prepare_clips` loads its audio.
pub fn check_compiled(
    compiler::Compilation { program, sources, mut diagnostics }: compiler::Compilation,
    resources: impl Into<Resources>,
    options: &ExploreOptions,
    frame_options: FrameCheckOptions,
    prepare_clips: impl FnOnce(Presentation) -> Result<Prepared, Vec<Diagnostic>>,
) -> (Sources, Vec<Diagnostic>) {
    let (cancel, allow_list) = (&options.cancel, &AllowList::new(&sources));
    if let Some(program) = program.map(Arc::new) {
        diagnostics.extend(verify(&program, options).diagnostics);
        // A library file has no scene.
        if !program.scenes.is_empty() {
            match Presentation::new(program, resources, &Selection::default(), cancel)
                .and_then(prepare_clips)
            {
                Ok(Prepared { presentation, errors }) => {
                    diagnostics.extend(
                        [
                            errors,
                            check_frames_and_layout(
                                &presentation,
                                allow_list,
                                frame_options,
                                cancel,
                            ),
                        ]
                        .concat(),
                    );
                }
                Err(errors) => diagnostics.extend(errors),
            }
        }
    }

    allow_list.apply_to(&mut diagnostics);
    // An error in an event is reported again by a script that sends it, and by a diagram.
    diagnostic::sort_and_deduplicate(&mut diagnostics);
    (sources, diagnostics)
}
