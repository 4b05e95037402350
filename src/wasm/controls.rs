//! The picture's texts and controls, which the page mirrors in the DOM.

use super::protocol::{ControlOperation, FrameDescription, PictureControl};
use crate::player::Player;
use crate::scene_graph::accessibility::Control;

/// The id of the control that turns a space with `orbit`.
const ORBIT_ID: &str = "orbit";

pub fn describe_frame(player: &mut Player) -> FrameDescription {
    let orbit_control = player.can_orbit().then(|| PictureControl {
        id: ORBIT_ID.into(),
        label: player.labels().get("Picture").into(),
        value_text: String::new(),
        bounds: [0.02, 0.02, 0.96, 0.96],
        is_clickable: false,
        is_draggable: true,
        slider: None,
    });
    let (picture, session) = (player.describe_picture(), player.session());
    let size = session.presentation.program.stage.size;
    let convert = |control: Control| PictureControl {
        id: control.identity.to_string(),
        label: control.label,
        value_text: control.value_text,
        bounds: [
            0.5 + control.bounds.x0 / size.x,
            0.5 - control.bounds.y1 / size.y,
            control.bounds.width() / size.x,
            control.bounds.height() / size.y,
        ],
        is_clickable: control.is_clickable,
        is_draggable: control.is_draggable,
        slider: control.slider.map(|it| [it.value, it.range.from, it.range.to, it.range.step]),
    };
    FrameDescription {
        texts: picture.texts,
        controls: picture.controls.into_iter().map(convert).chain(orbit_control).collect(),
        scene: session.playhead().scene - session.presentation.scenes.start,
        allowed_events: session.bindings().iter().map(|binding| binding.is_allowed).collect(),
    }
}

/// Does nothing if the control `id` has left the picture.
pub fn operate_control(player: &mut Player, id: &str, operation: ControlOperation) {
    if let (ORBIT_ID, &ControlOperation::Move(x, y)) = (id, &operation) {
        return player.turn_view((x, y).into());
    }
    let Ok(identity) = id.parse() else { return };
    match operation {
        ControlOperation::Click(()) => player.click_control(identity),
        ControlOperation::Move(x, y) => player.move_control(identity, (x, y).into()),
        ControlOperation::Set(value) => player.set_control(identity, value),
    }
}
