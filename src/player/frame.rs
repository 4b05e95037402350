//! Builds the display list for a playhead.

use kurbo::{Affine, Rect, Size};

use super::captions;
use super::presentation::{Playhead, Presentation};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::ease::Ease;
use crate::base::rich_text::RichText;
use crate::base::ticks::Ticks;
use crate::graphics::display_list::Paint;
use crate::graphics::display_list::{DisplayList, Geometry, Item};
use crate::scene_graph::cache::{EvaluatedScene, SceneTreeCache};
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::paint::paint_tree;

pub(super) const FADE_DURATION: Ticks = Ticks::from_seconds(0.5);

/// Options for building a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameOptions {
    pub language: usize,
    pub captions: bool,
    /// Omits the background.
    pub transparent: bool,
}

pub struct Frame {
    pub list: DisplayList,
    /// The scene time until which the frame is unchanged; one tick later during an animation.
    pub valid_until: Ticks,
    pub scene: EvaluatedScene,
    /// Present even if `FrameOptions::captions` is off.
    pub caption: Option<RichText>,
}

impl Presentation {
    pub fn build_frame(
        &self,
        tree_cache: &mut SceneTreeCache,
        playhead: Playhead,
        options: FrameOptions,
    ) -> Result<Frame> {
        self.build_frame_with_budget(tree_cache, playhead, options, &mut tree_cache.create_budget())
    }

    /// Builds a frame and charges its operations to `budget`.
    pub fn build_frame_with_budget(
        &self,
        tree_cache: &mut SceneTreeCache,
        playhead: Playhead,
        options: FrameOptions,
        budget: &mut Budget,
    ) -> Result<Frame> {
        let (stage, context) =
            (&self.program.stage, self.frame_context(playhead, options.language));
        let size = Size::new(stage.size.x, stage.size.y);
        let background = match &stage.background_gradient {
            _ if options.transparent => Paint::TRANSPARENT,
            Some(gradient) => {
                Paint::from_gradient(gradient.clone(), Rect::from_center_size((0.0, 0.0), size))
            }
            None => Paint::Solid(stage.background),
        };
        let (scene, mut items) = self.paint_scene(tree_cache, playhead, options, budget)?;
        let mut valid_until = scene
            .tree
            .validity
            .end
            .min(context.timeline().activity.static_range_at(playhead.time).end);

        if self.program.scenes[playhead.scene].fades_in
            && playhead.time < FADE_DURATION
            && self.scene_without_fade != Some(playhead.scene)
        {
            let opacity =
                Ease::Smooth.at(playhead.time.fraction(Ticks::ZERO, FADE_DURATION)) as f32;
            let mut prefix = vec![Item::BeginGroup {
                opacity: if background.is_opaque() { 1.0 } else { 1.0 - opacity },
                clip: None,
            }];
            if playhead.scene > self.scenes.start {
                let previous_end = Playhead {
                    scene: playhead.scene - 1,
                    time: self.timelines[playhead.scene - 1].length,
                };
                prefix.extend(self.paint_scene(tree_cache, previous_end, options, budget)?.1);
            }
            // An opaque backdrop covers the old scene, so content common to both does not dim.
            let geometry = Geometry::Rect(Rect::from_center_size((0.0, 0.0), size * 2.0), 0.0);
            let fill = Some(background.clone()).filter(Paint::is_opaque);
            let backdrop =
                Item::Shape { geometry, transform: Affine::IDENTITY, fill, stroke: None };
            prefix.extend([Item::EndGroup, Item::BeginGroup { opacity, clip: None }, backdrop]);
            items.splice(..0, prefix);
            items.push(Item::EndGroup);
            valid_until = playhead.time;
        }

        let caption = captions::evaluate_caption(context, &scene.slots, budget)?;
        if caption.reads_time {
            valid_until = playhead.time;
        }
        let overlay = captions::build_overlay(
            context,
            caption.text.as_ref().filter(|_| options.captions),
            budget,
        )?;
        let list = DisplayList { size, background, pixel_art: stage.pixel_art, items, overlay };
        Ok(Frame {
            list,
            valid_until: valid_until.max(playhead.time + Ticks(1)),
            scene,
            caption: caption.text,
        })
    }

    fn paint_scene(
        &self,
        tree_cache: &mut SceneTreeCache,
        playhead: Playhead,
        options: FrameOptions,
        budget: &mut Budget,
    ) -> Result<(EvaluatedScene, Vec<Item>)> {
        let context = self.frame_context(playhead, options.language);
        let scene = tree_cache.evaluate_scene(context, budget)?;
        let items = paint_tree(GeometryContext {
            frame: context,
            tree: &scene.tree,
            cache: &mut GeometryCache::default(),
            budget,
        })?;
        Ok((scene, items))
    }
}
