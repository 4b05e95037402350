//! A viewer who operates a page with real key, mouse and touch events.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use serde_json::{Value, json};

use super::browser::Browser;

/// Lets a test move the page's clock on, so that nothing waits for a slow gate.
const CLOCK: &str = "{
    let skipped = 0;
    const now = performance.now.bind(performance), request = requestAnimationFrame;
    performance.now = () => now() + skipped;
    window.drawn = 0;
    window.requestAnimationFrame = draw => request(time => { drawn++; draw(time + skipped) });
    window.skip = seconds => { skipped += 1000 * seconds };
    window.beeps = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function () { beeps++; start.call(this) };
}";

/// Defines `isUnobscured(element)`: it lies in the window, and nothing clips or covers it.
const VISIBILITY: &str = "window.isUnobscured = element => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    element.style.pointerEvents = 'auto';
    const points = [[left + 4, top + 4], [right - 4, bottom - 4]];
    const isOnTop = points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
    element.style.pointerEvents = '';
    return isOnTop && right - left > 8 && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
}";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Device {
    Desktop,
    Phone,
}

pub type Point = [f64; 2];

pub struct Viewer {
    browser: Browser,
    pub device: Device,
}

impl Deref for Viewer {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl DerefMut for Viewer {
    fn deref_mut(&mut self) -> &mut Browser {
        &mut self.browser
    }
}

/// Opens `page` on a desktop and on a phone, and runs `test` on each.
pub fn test_on_each_device(page: &Path, test: impl Fn(&mut Viewer)) {
    for device in [Device::Desktop, Device::Phone] {
        println!("on {device:?}");
        let mut viewer = Viewer::start(device);
        viewer.open(page);
        test(&mut viewer);
        assert_eq!(viewer.errors, [""; 0]);
    }
}

impl Viewer {
    pub fn start(device: Device) -> Self {
        let mut viewer = Self { browser: Browser::start(), device };
        viewer.add_init_script(CLOCK);
        viewer.add_init_script(VISIBILITY);
        if device == Device::Phone {
            viewer.resize_phone(360, 640);
            let touch = json!({ "enabled": true, "maxTouchPoints": 5 });
            viewer.send_command("Emulation.setTouchEmulationEnabled", touch);
        }
        viewer
    }

    pub fn resize_phone(&mut self, width: u32, height: u32) {
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 2, "mobile": true });
        self.send_command("Emulation.setDeviceMetricsOverride", metrics);
        self.wait_for_frames();
    }

    /// Waits until input events and resizes have been handled and drawn.
    pub fn wait_for_frames(&mut self) {
        self.evaluate(
            "new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))",
        );
    }

    /// Advances the page's clock by `seconds`, and evaluates `path` on the player's state.
    pub fn inspect_after(&mut self, seconds: f64, path: &str) -> Value {
        self.wait_for_frames();
        // A press of an unbound key makes the page redraw.
        self.evaluate(&format!(
            "skip({seconds}); dispatchEvent(new KeyboardEvent('keydown', {{ key: 'Shift' }}));
             canal.inspect().{path}"
        ))
    }

    pub fn press_key(&mut self, name: &str) {
        self.send_key(name, false);
    }

    pub fn send_key(&mut self, name: &str, is_repeat: bool) {
        // The browser's own actions go by the key code.
        let codes = [("Tab", 9), ("Enter", 13), ("ArrowLeft", 37), ("ArrowRight", 39), ("End", 35)];
        let code = codes.iter().find(|(key, _)| *key == name).map_or(0, |(_, code)| *code);
        for phase in ["keyDown", "keyUp"] {
            let text = if name == "Enter" { "\r" } else { "" };
            let event = json!({
                "type": phase, "key": name, "text": text, "autoRepeat": is_repeat,
                "windowsVirtualKeyCode": code,
            });
            self.send_command("Input.dispatchKeyEvent", event);
        }
    }

    pub fn send_touches(&mut self, phase: &str, points: &[Point]) {
        let points =
            points.iter().enumerate().map(|(id, [x, y])| json!({ "id": id, "x": x, "y": y }));
        let event = json!({ "type": phase, "touchPoints": Vec::from_iter(points) });
        self.send_command("Input.dispatchTouchEvent", event);
    }

    fn send_mouse(&mut self, phase: &str, [x, y]: Point) {
        let event = json!({ "type": phase, "x": x, "y": y, "button": "left", "clickCount": 1 });
        self.send_command("Input.dispatchMouseEvent", event);
    }

    pub fn press_pointer(&mut self, point: Point) {
        match self.device {
            Device::Desktop => self.send_mouse("mousePressed", point),
            Device::Phone => self.send_touches("touchStart", &[point]),
        }
    }

    pub fn release_pointer(&mut self, point: Point) {
        match self.device {
            Device::Desktop => self.send_mouse("mouseReleased", point),
            Device::Phone => self.send_touches("touchEnd", &[]),
        }
        self.wait_for_frames();
    }

    pub fn drag(&mut self, from: Point, to: Point) {
        self.press_pointer(from);
        match self.device {
            Device::Desktop => self.send_mouse("mouseMoved", to),
            Device::Phone => self.send_touches("touchMove", &[to]),
        }
        self.release_pointer(to);
    }

    pub fn click(&mut self, point: Point) {
        self.press_pointer(point);
        self.release_pointer(point);
    }

    /// Clicks the visible button whose accessible name contains `name`.
    #[track_caller]
    pub fn click_button(&mut self, name: &str) {
        let button = format!(
            "[...document.querySelectorAll('button:not(#controls *)')].find(button =>
               button.checkVisibility({{ visibilityProperty: true }})
               && (button.ariaLabel ?? button.textContent).includes('{name}'))"
        );
        self.wait_until(&format!("{button} != undefined"));
        self.evaluate(&format!(
            "{button}.scrollIntoView({{ block: 'nearest', inline: 'nearest' }})"
        ));
        let centre = self.locate(&button, [0.5, 0.5]);
        self.click(centre);
    }

    /// Where a point, as fractions of an element's box, is in the window.
    pub fn locate(&mut self, element: &str, [x, y]: Point) -> Point {
        let script = format!(
            "const box = {element}.getBoundingClientRect();
             [box.left + {x} * box.width, box.top + {y} * box.height]"
        );
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    /// Where a point of a 1280 × 720 stage is in the window.
    pub fn locate_on_stage(&mut self, [x, y]: Point) -> Point {
        self.locate("picture", [0.5 + x / 1280.0, 0.5 - y / 720.0])
    }
}
