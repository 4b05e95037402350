//! `diagram`, `transitions`, `controls` and `sequence_diagram` for each kind of machine.

use image::RgbImage;
use kurbo::{Point, Rect};
use serde_json::{Map, Value};

use crate::support::{MAIN, TempProject, run_canal_on};

const NFA: &str = r#"
machine m {
  nondeterministic
  states p, q, r, s
  accept s
  p -> p on a; p -> q on a; q -> r on ""; r -> s on b
}"#;

const STATECHART: &str = r#"
languages en, de
machine m {
  states off, running { stopped, playing { slow, fast } }
  state stopped { label: { en "Stopped" de "Angehalten" } }
  off -> history(running) on power
  running -> off on power
  running -> stopped on stop
  stopped -> playing on play
  slow -> fast on play
  event rewind { require state == fast; state = slow }
}"#;

const PROTOCOL: &str = "
machine client {
  states idle, waiting, ready
  idle -> waiting on connect { send server.request }
  waiting -> ready on reply
  ready -> idle on close
  internal reply
}
machine server {
  var is_asked: bool = false
  event request { is_asked = true }
  event answer { require is_asked; is_asked = false; send client.reply }
  internal request
}";

/// The elements and the pixels of one frame.
struct Picture {
    elements: Map<String, Value>,
    image: RgbImage,
}

impl Picture {
    #[track_caller]
    fn render(machines: &str, body: &str, options: &[&str]) -> Self {
        let project = TempProject::with_scene(&format!("{machines}\nscene main {{ {body} }}"));
        project
            .run_canal(&[&["render", MAIN, "-o", "still.png"], options].concat())
            .expect_success();
        let state = project.run_canal(&[&["inspect", MAIN], options].concat()).expect_json();
        let image = image::open(project.path("still.png")).unwrap().into_rgb8();
        Self { elements: state["elements"].as_object().unwrap().clone(), image }
    }

    #[track_caller]
    fn get_element(&self, path: &str) -> &Value {
        self.elements
            .get(path)
            .unwrap_or_else(|| panic!("no {path} in {:?}", Vec::from_iter(self.elements.keys())))
    }

    #[track_caller]
    fn get_bounds(&self, path: &str) -> Rect {
        let bounds = &self.get_element(path)["bounds"];
        let [x0, y0, x1, y1] = [0, 1, 2, 3].map(|index| bounds[index].as_f64().unwrap());
        Rect::new(x0, y0, x1, y1)
    }

    /// The sorted contents of the texts whose paths start with `prefix`, with spaces for line breaks.
    fn list_texts(&self, prefix: &str) -> Vec<String> {
        let matching = self.elements.iter().filter(|(path, _)| path.starts_with(prefix));
        let contents = matching.filter_map(|(_, element)| element["content"].as_str());
        let mut texts = Vec::from_iter(contents.map(|it| it.replace('\n', " ")));
        texts.sort();
        texts
    }

    #[track_caller]
    fn get_text(&self, path: &str) -> &str {
        self.get_element(path)["content"].as_str().unwrap()
    }

    fn read_pixel(&self, at: Point) -> [u8; 3] {
        self.image[((640.0 + at.x) as u32, (360.0 - at.y) as u32)].0
    }

    /// Whether the state's fill, above its label, has the strong tint of the primary colour.
    fn is_state_lit(&self, name: &str) -> bool {
        let bounds = self.get_bounds(&format!("d.node[{name}]"));
        let [red, _, blue] = self.read_pixel(bounds.center() + (0.0, 0.3 * bounds.height()));
        blue > red.saturating_add(45)
    }

    /// Whether the text at `path` has the primary colour.
    fn is_text_lit(&self, path: &str) -> bool {
        let bounds = self.get_bounds(path).inflate(-1.0, -1.0).round();
        let pixels = (bounds.y0 as i32..bounds.y1 as i32).flat_map(|y| {
            (bounds.x0 as i32..bounds.x1 as i32).map(move |x| Point::new(x.into(), y.into()))
        });
        pixels.map(|at| self.read_pixel(at)).any(|[red, _, blue]| blue > red.saturating_add(100))
    }
}

#[test]
fn an_nfa_diagram_lights_every_active_state_and_taken_arrow() {
    let body = "diagram d { machine: m }; script { wait 1s; send m.a over 1s; wait 1s }";
    let [before, during, after] =
        ["0.5", "1.5", "2.5"].map(|at| Picture::render(NFA, body, &["--at", at]));
    let states = ["p", "q", "r", "s"];
    assert_eq!(before.list_texts("d.node"), states);
    assert_eq!(before.get_text("d.edge[q][r].label"), "ε");
    assert_eq!(states.map(|it| before.is_state_lit(it)), [true, false, false, false]);
    assert_eq!(states.map(|it| after.is_state_lit(it)), [true, true, true, false]);
    let edges = ["[p][p]", "[p][q]", "[q][r]", "[r][s]"];
    assert_eq!(
        edges.map(|it| during.is_text_lit(&format!("d.edge{it}.label"))),
        [true, true, true, false]
    );
}

#[test]
fn a_small_diagram_does_not_replace_letters_by_their_keys() {
    let picture = Picture::render(NFA, "diagram d { machine: m, size: (120, 60) }", &[]);
    assert_eq!(picture.get_text("d.edge[r][s].label"), "b");
}

#[test]
fn an_nfa_table_has_sets_and_a_column_of_empty_moves() {
    let picture = Picture::render(NFA, "transitions t { machine: m }", &[]);
    assert_eq!(picture.get_text("t.heading[3]"), "ε");
    let cells =
        ["[p][1]", "[p][2]", "[q][3]", "[r][2]"].map(|it| picture.get_text(&format!("t.cell{it}")));
    assert_eq!(cells, ["{p, q}", "–", "{r}", "{s}"]);
}

#[test]
fn a_determinized_machine_is_labelled_by_sets() {
    let machines = format!("{NFA}\nmachine subsets = determinize(m)");
    let picture = Picture::render(&machines, "diagram d { machine: subsets }", &["--keys", "a"]);
    assert_eq!(picture.list_texts("d.node"), ["{p, q, r}", "{p}", "{s}", "{}"]);
    assert_eq!(picture.get_text("d.node[1].label"), "{p, q, r}");
    assert_eq!(["0", "1"].map(|it| picture.is_state_lit(it)), [false, true]);
}

#[test]
fn nested_states_are_boxes_around_their_children() {
    let picture = Picture::render(STATECHART, "diagram d { machine: m }", &["--lang", "de"]);
    let get_box = |name: &str| picture.get_bounds(&format!("d.node[{name}]"));
    let history = "\"history(running)\"";
    for (parent, children) in
        [("running", &["stopped", "playing", history][..]), ("playing", &["slow", "fast"])]
    {
        for (index, child) in children.iter().enumerate() {
            assert!(get_box(parent).contains_rect(get_box(child)), "{child} is outside {parent}");
            assert!(children[..index].iter().all(|it| !get_box(it).overlaps(get_box(child))));
            assert!(
                !picture.get_bounds(&format!("d.node[{parent}].label")).overlaps(get_box(child))
            );
        }
    }
    assert!(!get_box("off").overlaps(get_box("running")));
    assert_eq!(picture.get_text("d.node[stopped].label"), "Angehalten");
    assert_eq!(picture.get_text(&format!("d.edge[off][{history}].label")), "power");
    // A parent's arrow is drawn once, and an event without an arrow is derived.
    assert_eq!(picture.list_texts("d.edge"), ["play", "play", "power", "power", "rewind", "stop"]);
}

#[test]
fn only_the_arrow_with_priority_is_lit() {
    let machine = "machine m { states outer { a, b }, done; outer -> done on go; a -> b on go }";
    let body = "diagram d { machine: m }; script { send m.go over 1s; send m.go over 1s }";
    for (at, expected) in [("0.5", [true, false]), ("1.5", [false, true])] {
        let picture = Picture::render(machine, body, &["--at", at]);
        assert_eq!(
            ["d.edge[a][b].label", "d.edge[outer][done].label"].map(|it| picture.is_text_lit(it)),
            expected
        );
    }
}

#[test]
fn a_statechart_table_shows_a_history_only_outside_its_parent() {
    let picture = Picture::render(STATECHART, "transitions t { machine: m }", &[]);
    let names = Vec::from_iter((0..5).map(|row| picture.get_text(&format!("t.cell[{row}][0]"))));
    assert_eq!(names[..2], ["off (Stopped)", "Stopped"]);
    assert!(["slow", "fast", "off (playing)"].iter().all(|it| names.contains(it)), "{names:?}");
}

#[test]
fn states_are_labelled_by_their_variables_where_they_fit() {
    let machine = "machine m { var water: cold | hot = cold; var power: bool = false
      event flip { power = not power }; event boil { require power; water = hot } }";
    let get_label = |properties: &str| {
        let picture =
            Picture::render(machine, &format!("diagram d {{ machine: m, {properties} }}"), &[]);
        picture.get_text("d.node[0].label").to_string()
    };
    assert_eq!(get_label("size: (1200, 600)"), "water = cold\npower = false");
    assert_eq!(get_label("size: (200, 100)"), "0");
    assert_eq!(get_label(r#"node_label: state => "{state.water}!""#), "cold!");
    assert_eq!(
        get_label("node_label: state => if state.power then 1 else none"),
        "water = cold\npower = false"
    );
    let source = format!(
        "{machine}\nscene s {{ diagram {{ machine: m, node_label: state => state.steam }} }}"
    );
    run_canal_on(&source, "check", &[]).assert_failure(1, "steam");

    let picture =
        Picture::render(NFA, r#"diagram d { machine: m, node_label: state => "<{state}>" }"#, &[]);
    assert_eq!(picture.get_text("d.node[q].label"), "<q>");
}

#[test]
fn a_linked_machine_is_drawn_alone_and_has_no_internal_controls() {
    let body = "diagram d { machine: client }; transitions t { machine: server, at: (0, 250) }
      controls c { machine: client, at: (0, -300) }
      script { send client.connect over 1s; send server.answer over 1s }";
    let picture = Picture::render(PROTOCOL, body, &["--at", "1.5"]);
    assert_eq!(picture.list_texts("d.node"), ["idle", "ready", "waiting"]);
    assert!(picture.is_text_lit("d.edge[waiting][ready].label"));
    assert!(!picture.is_text_lit("d.edge[idle][waiting].label"));
    assert_eq!(
        ["[false][1]", "[false][2]", "[true][2]"]
            .map(|it| picture.get_text(&format!("t.cell{it}"))),
        ["true", "–", "false"]
    );
    let buttons = picture.elements.keys().filter(|path| path.starts_with("c.event"));
    assert_eq!(Vec::from_iter(buttons.map(|it| it.contains("reply"))), [false; 2]);
}

#[test]
fn a_sequence_diagram_draws_the_sends_so_far() {
    let body = "sequence_diagram s { machines: [client, server] }
      script { send client.connect over 1s; wait 1s; send server.answer over 1s; send client.close over 1s; wait 1s; reset client }";
    let render = |at| Picture::render(PROTOCOL, body, &["--at", at]);
    assert_eq!(render("1.5").list_texts("s.message"), ["request"]);
    assert_eq!(render("5.4").list_texts("s.message"), [""; 0]);
    let picture = render("4.5");
    assert_eq!(picture.list_texts("s.message"), ["reply", "request"]);
    let [client, server] = ["client", "server"]
        .map(|it| picture.get_bounds(&format!("s.lifeline[{it}]")).center().x.round());
    let [request, reply] =
        [0, 1].map(|index| &picture.get_element(&format!("s.message[{index}].arrow"))["points"]);
    let get_xs = |points: &Value| [0, 1].map(|end| points[end][0].as_f64().unwrap().round());
    assert_eq!([get_xs(request), get_xs(reply)], [[client, server], [server, client]]);
    assert!(client < server && request[0][1].as_f64() > reply[0][1].as_f64());
}

#[test]
fn a_long_sequence_diagram_scrolls_inside_its_size() {
    let body = "sequence_diagram s { machines: [client, server], size: (500, 300), local_events: true }
      script { for i in 0..10 { send client.connect; send server.answer; send client.close }; wait 1s }";
    let picture = Picture::render(PROTOCOL, body, &[]);
    assert_eq!(picture.get_text("s.message[29].label"), "close");
    assert!(!picture.elements.contains_key("s.message[0].label"));
    for path in picture.elements.keys().filter(|path| path.ends_with(".label")) {
        assert!(
            Rect::new(-250.0, -150.0, 250.0, 150.0).contains_rect(picture.get_bounds(path)),
            "{path}"
        );
    }
}

#[test]
fn invalid_machine_lists_are_reported() {
    for (list, message) in [
        ("[]", "needs a machine"),
        ("[client, 3]", "a machine"),
        ("[client, client]", "listed twice"),
    ] {
        let source = format!("{PROTOCOL}\nscene s {{ sequence_diagram {{ machines: {list} }} }}");
        run_canal_on(&source, "check", &[]).assert_failure(1, message);
    }
}
