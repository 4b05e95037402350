//! The targets whose input is a source file or a regular expression.

use std::cell::Cell;
use std::io;
use std::sync::Arc;

use super::{MAIN, open_files, render_diagnostics};
use crate::audio::{ClipStore, Mixer, Soundtrack, to_sample_index};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::Result;
use crate::base::files::MemoryFiles;
use crate::base::ticks::Ticks;
use crate::fs::scene_files::SceneFiles;
use crate::graphics::Resources;
use crate::ide::{Analysis, completion, document_symbols};
use crate::machine::automaton::Automaton;
use crate::machine::comparison::{Operand, compare_machines};
use crate::machine::group::MachineGroup;
use crate::machine::{ExploreOptions, formats, verify};
use crate::player::frame_check::{FrameCheckOptions, check_frames_and_layout};
use crate::player::{FrameOptions, PlaybackSession, Player, Presentation, Selection, bindings};
use crate::render::cpu::{CpuRenderer, Executor};
use crate::render::pdf::PdfWriter;
use crate::render::svg::render_svg;
use crate::scene_graph::cache::SceneTreeCache;
use crate::scene_graph::elements::LIBRARY;
use crate::speech::prepare_for_check;
use crate::timeline::input::InputEvent;
use crate::vm::Program;
use crate::vm::machine::Machine;
use crate::{compiler, syntax};

const MAX_STATES: u64 = 300;
/// The work after which `check` visits no further frame.
const CHECK_OPERATIONS: u64 = 1_000_000;

thread_local! {
    /// The fonts and the cache, which inputs share as reloads do. A panic discards them.
    static SHARED_RESOURCES: Cell<Option<Resources>> = const { Cell::new(None) };
}

/// Compiles and runs `bytes` as a source file. Its length then selects one of the later stages, so
/// that an execution is short and reproducible. Returns whether it has run or met the formatter,
/// since a corpus of files with errors would seldom reach those stages.
pub fn exercise_source(bytes: &[u8]) -> bool {
    let shared = SHARED_RESOURCES.take().unwrap_or_default();
    let files = open_files(MAIN, bytes, &shared);
    let (stage, cancel) = (bytes.len() % 6, &CancelToken::default());
    if stage == 0 {
        check_formatter(bytes);
        query_editor(&files.resources);
    }
    let mut loaded =
        Presentation::load(files.resources.clone(), MAIN, &Selection::default(), cancel);
    let prepared = loaded.presentation.map(|it| prepare_for_check(it, &files, cancel));
    let has_run = prepared.is_some();
    if let Some(Ok(prepared)) = prepared {
        let presentation = prepared.presentation;
        let result = match stage {
            0 => exercise_machines(&presentation.program).map(drop),
            1 => {
                let options = FrameCheckOptions {
                    operation_limit: Some(CHECK_OPERATIONS),
                    ..Executor::SEQUENTIAL.into()
                };
                let allow_list = &syntax::AllowList::new(&loaded.sources);
                let found = check_frames_and_layout(&presentation, allow_list, options, cancel);
                loaded.diagnostics.extend(found);
                mix_soundtrack(&presentation, &files)
            }
            2 => {
                send_input(presentation);
                Ok(())
            }
            _ => paint_frame(&presentation, bytes.len()),
        };
        loaded.diagnostics.extend(result.err());
    }
    render_diagnostics(&loaded.diagnostics, &loaded.sources);
    SHARED_RESOURCES.set(Some(shared));
    has_run || stage == 0
}

/// Asserts that the pattern `bytes`, its DFA and its minimal DFA accept one language.
pub fn exercise_regex(bytes: &[u8]) {
    let pattern = String::from_utf8_lossy(bytes).replace('\\', "\\\\").replace('"', "");
    let source = format!(
        "machine a = regex(\"{pattern}\")\nmachine b = determinize(a)\nmachine c = minimize(b)"
    );
    let files = Arc::new(MemoryFiles::default().with(MAIN, source));
    let compiled = compiler::compile(&files.into(), MAIN, &LIBRARY, &CancelToken::default());
    render_diagnostics(&compiled.diagnostics, &compiled.sources);
    if let Some(Ok(are_same)) = compiled.program.as_ref().map(exercise_machines) {
        assert!(are_same, "a construction changes the language");
    }
}

fn check_formatter(bytes: &[u8]) {
    if let Some(once) = str::from_utf8(bytes).ok().and_then(|text| syntax::format(text).ok()) {
        assert_eq!(syntax::format(&once).ok(), Some(once), "formatting is not idempotent");
    }
}

fn query_editor(files: &Resources) {
    let analysis = Analysis::new(files, MAIN, &LIBRARY);
    let Some((_, main)) = analysis.trees.sources.iter().next() else { return };
    for offset in [main.text.floor_char_boundary(main.text.len() * 2 / 3), main.text.len()] {
        completion::complete(&analysis, &main.text, offset);
        analysis.hover(offset);
        analysis.references(analysis.prepare_rename(offset));
    }
    document_symbols::document_symbols(analysis.items());
}

/// Checks, prints and minimises each machine. Returns whether all are the same as the first.
fn exercise_machines(program: &Program) -> Result<bool> {
    let options =
        &ExploreOptions { max_states: MAX_STATES, ..ExploreOptions::new(&CancelToken::default()) };
    render_diagnostics(&verify(program, options).diagnostics, &program.sources);
    let create_operand = |machine| {
        let group = MachineGroup::new(program, machine);
        Operand { visible_events: group.list_external_events(), hidden_events: Vec::new(), group }
    };
    let mut are_same = true;
    for machine in &program.machines {
        let events = create_operand(machine).visible_events;
        let automaton = Automaton::derive(program, machine, events, options)?.minimised()?;
        for write in [formats::write_table, formats::write_json, formats::write_dot] {
            write(&automaton, &mut io::sink()).expect("a sink is writable");
        }
        let operands = [&program.machines[0], machine].map(create_operand);
        are_same &= compare_machines(program, operands, options)?.is_same;
    }
    Ok(are_same)
}

fn mix_soundtrack(presentation: &Presentation, files: &SceneFiles) -> Result<()> {
    let soundtrack = Soundtrack::from_presentation(presentation, 0);
    let mixer = Mixer::new(&soundtrack, &ClipStore::default(), files, &CancelToken::default())?;
    mixer.fill(to_sample_index(presentation.duration()) / 2, &mut [0.0; 256])
}

/// `seed` selects the time, the language and the back end.
fn paint_frame(presentation: &Presentation, seed: usize) -> Result<()> {
    let time = Ticks(presentation.duration().0 / 7 * (seed % 7 + 1) as i64);
    let (playhead, cache) = (presentation.playhead_at(time), &mut SceneTreeCache::default());
    let language = seed % presentation.program.languages.len();
    let options = FrameOptions { captions: true, language, ..FrameOptions::default() };
    let list = presentation.build_frame(cache, playhead, options)?.list;
    match seed % 5 {
        0 => _ = render_svg(&list, 64, 36),
        1 => {
            let mut writer = PdfWriter::default();
            writer.add_page(&list, None);
            writer.finish(None, "en", Vec::new())?;
        }
        _ => _ = CpuRenderer::new(64, 36).draw(&list),
    }
    presentation.inspect(cache, playhead, language).map(drop)
}

fn send_input(presentation: Presentation) {
    let to_input = |(machine, index): (&Machine, usize)| {
        InputEvent::MachineEvent(machine.name, machine.instances[index].name.clone())
    };
    let events = bindings::list_viewer_events(&presentation.program, 0).take(3);
    let inputs = Vec::from_iter(events.map(to_input));
    let [x, y] = (presentation.program.stage.size / 2.0).to_array();
    let mut player = Player::new(PlaybackSession::new(presentation), Ticks::ZERO);
    player.tick(Ticks::SECOND);
    player.frame();
    player.pointer_pressed((x, y).into());
    player.pointer_moved((x + 30.0, y).into());
    player.pointer_released();
    inputs.into_iter().for_each(|input| player.apply_input(input));
    for (seconds, key) in [(3.0, "Space"), (50.0, "PageDown"), (51.0, "Left")] {
        player.tick(Ticks::from_seconds(seconds));
        player.press_key(key);
    }
    player.frame();
}
