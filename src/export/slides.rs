//! PDF slides: a page for each stop, with bookmarks and optionally the narration and notes.

use std::ops::RangeInclusive;

use kurbo::{Affine, Rect};

use super::job::ExportJob;
use super::settings::CaptionMode;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::theme::Theme;
use crate::base::ticks::Ticks;
use crate::graphics::display_list::{DisplayList, Geometry, Item};
use crate::graphics::text::TextStyle;
use crate::player::{FrameOptions, Playhead, Presentation, Stop};
use crate::render::pdf::{Bookmark, Footer, PdfWriter};
use crate::scene_graph::cache::SceneTreeCache;
use crate::scene_graph::elements::text::typeset;
use crate::timeline::{Caption, Timeline};

/// The width of a page in em of its notes, and their margin.
const PAGE_WIDTH: f64 = 58.0;
const MARGIN: f64 = 2.0;
const PARAGRAPH_GAP: f64 = 0.6;

struct Page {
    list: DisplayList,
    paragraphs: Vec<Paragraph>,
}

#[derive(PartialEq)]
struct Paragraph {
    text: RichText,
    /// Otherwise it is narration.
    is_note: bool,
}

pub fn render_pdf(job: &ExportJob) -> Result<Vec<u8>> {
    let (presentation, settings) = (job.presentation, job.settings);
    let (language, captions) = (settings.language, settings.captions != CaptionMode::None);
    let options = FrameOptions { language, captions, transparent: settings.transparent };
    let (mut writer, cache) = (PdfWriter::default(), &mut SceneTreeCache::default());
    let (mut open_page, mut first_pages) = (None::<Page>, Vec::<(usize, usize)>::new());
    let write_page = |writer: &mut PdfWriter, page: Page| {
        let footer =
            settings.has_notes.then(|| create_footer(job, &page.paragraphs)).transpose()?;
        writer.add_page(&page.list, footer.as_ref());
        Result::<()>::Ok(())
    };
    let mut previous = None::<Playhead>;
    for Stop { playhead, .. } in select_stops(job) {
        job.workers.check_cancelled()?;
        let list = presentation.build_frame(cache, playhead, options)?.list;
        if let Some(finished) = open_page.take_if(|page| page.list != list) {
            write_page(&mut writer, finished)?;
        }
        let page = open_page.get_or_insert(Page { list, paragraphs: Vec::new() });
        let start = previous.filter(|it| it.scene == playhead.scene).map(|it| it.time + Ticks(1));
        if start.is_none() {
            first_pages.push((playhead.scene, writer.page_count()));
        }
        let times = start.unwrap_or_default()..=playhead.time;
        for paragraph in
            collect_paragraphs(&presentation.timelines[playhead.scene], times, language)
        {
            if !(paragraph.is_note && page.paragraphs.contains(&paragraph)) {
                page.paragraphs.push(paragraph);
            }
        }
        previous = Some(playhead);
    }
    open_page.map_or(Ok(()), |page| write_page(&mut writer, page))?;
    let tag = presentation.program.languages[language].tag;
    writer.finish(job.title(), tag.as_str(), create_bookmarks(presentation, &first_pages, language))
}

/// The stops within `--from` and `--to`, or else the end of that range.
fn select_stops(job: &ExportJob) -> Vec<Stop> {
    let (mut stops, time) = (job.presentation.list_stops(), job.settings.to);
    let from = job.settings.from;
    // A scene that ends at `--from` is before the range, as it is in a movie.
    let first_scene = if from > Ticks::ZERO { job.presentation.playhead_at(from).scene } else { 0 };
    stops.retain(|stop| (from..=time).contains(&stop.time) && stop.playhead.scene >= first_scene);
    if stops.is_empty() {
        stops.push(Stop { time, playhead: job.presentation.playhead_at(time) });
    }
    stops
}

/// The narration that starts in `times`, and the notes that apply in them, in order.
fn collect_paragraphs(
    timeline: &Timeline,
    times: RangeInclusive<Ticks>,
    language: usize,
) -> Vec<Paragraph> {
    let mut paragraphs = Vec::new();
    for line in timeline.narrations.iter().filter(|line| times.contains(&line.start)) {
        // A long line is captioned a sentence at a time, and languages differ in when.
        let mut sentences =
            Vec::from_iter(timeline.captions.iter().filter_map(|event| match &event.caption {
                Caption::Fixed(text)
                    if (line.start..line.start + line.duration).contains(&event.time) =>
                {
                    Some(text.get(language))
                }
                _ => None,
            }));
        sentences.dedup();
        let mut text = RichText::default();
        for sentence in sentences {
            text.append(sentence);
            text.append(&" ".into());
        }
        paragraphs.push((line.start, Paragraph { text, is_note: false }));
    }
    let started = timeline.notes.iter().filter(|(time, _)| times.contains(time));
    let notes = started.filter_map(|(time, note)| Some((*time, note.as_deref()?)));
    for (time, note) in notes.chain(timeline.note_at(*times.end()).map(|note| (*times.end(), note)))
    {
        paragraphs.push((time, Paragraph { text: note.get(language).clone(), is_note: true }));
    }
    paragraphs.sort_by_key(|(time, paragraph)| (*time, !paragraph.is_note));
    paragraphs.into_iter().map(|(_, paragraph)| paragraph).collect()
}

/// Dark text on the paper's white, in any theme. A note is in italics.
fn create_footer(job: &ExportJob, paragraphs: &[Paragraph]) -> Result<Footer> {
    let (presentation, colours) = (job.presentation, Theme::default());
    let (em, language) = (job.stage_size.width / PAGE_WIDTH, job.settings.language);
    let width = PAGE_WIDTH - 2.0 * MARGIN;
    let rule = Geometry::Rect(Rect::new(-PAGE_WIDTH / 2.0, -0.05, PAGE_WIDTH / 2.0, 0.0), 0.0);
    let fill = Some(colours.muted.into());
    let mut items =
        vec![Item::Shape { geometry: rule, transform: Affine::scale(em), fill, stroke: None }];
    let mut height = MARGIN - PARAGRAPH_GAP;
    for Paragraph { text, is_note } in paragraphs {
        let plain = TextStyle::new(presentation.program.languages[language].tag);
        let style = TextStyle { wrap: Some(width), is_italic: *is_note, ..plain };
        let block = typeset(&presentation.resources, text, &style, &mut Budget::default())?;
        let centre = ((block.size.width - width) / 2.0, -height - block.size.height / 2.0);
        height += block.size.height + PARAGRAPH_GAP;
        let paint = if *is_note { colours.primary } else { colours.foreground }.into();
        items.push(Item::Text {
            block,
            transform: Affine::translate(centre).then_scale(em),
            paint,
        });
    }
    Ok(Footer { height: (height + MARGIN - 2.0 * PARAGRAPH_GAP) * em, items })
}

/// `first_pages` pairs each scene with its first page. Scenes are grouped by act.
fn create_bookmarks(
    presentation: &Presentation,
    first_pages: &[(usize, usize)],
    language: usize,
) -> Vec<Bookmark> {
    let get_act = |&(scene, _): &(usize, usize)| presentation.program.scenes[scene].act;
    let mut bookmarks = Vec::new();
    for group in first_pages.chunk_by(|a, b| get_act(a) == get_act(b)) {
        let scenes = group.iter().map(|&(scene, page_index)| Bookmark {
            title: presentation.scene_title(scene, language),
            page_index,
            children: Vec::new(),
        });
        match get_act(&group[0]).map(|act| presentation.act_title(act, language)) {
            Some(title) => bookmarks.push(Bookmark {
                title,
                page_index: group[0].1,
                children: scenes.collect(),
            }),
            None => bookmarks.extend(scenes),
        }
    }
    bookmarks
}
