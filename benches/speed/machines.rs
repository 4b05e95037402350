//! Proving machines' rules, side by side with SPIN.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::{
    Cost, create_canal_command, get_project_path, measure_command, measure_median, print_header,
    print_row,
};

/// One lock of `benches/peers/locks.pml`, with `#` for its number.
const LOCK: &str = "
  var up#: bool = false; var ug#: bool = false; var lp#: bool = false; var lg#: bool = false
  var high#: bool = true
  let upper_shut# = not up# and not ug#
  let lower_shut# = not lp# and not lg#
  event open_up# { require lower_shut#; up# = true; high# = true }
  event open_ug# { require lower_shut# and high#; ug# = true }
  event close_up# { up# = false }
  event close_ug# { ug# = false }
  event open_lp# { require upper_shut#; lp# = true; high# = false }
  event open_lg# { require upper_shut# and not high#; lg# = true }
  event close_lp# { lp# = false }
  event close_lg# { lg# = false }
  always one_end_shut#: upper_shut# or lower_shut#
  always level_at_upper_gate#: not ug# or high#
  always level_at_lower_gate#: not lg# or not high#
";

/// One worker of `benches/peers/ring.pml`, with `#` for its number and `@` for the next.
const WORKER: &str = "
machine worker# {
  states idle, busy, waiting, reading, writing, committing
  var has_token: bool = # == 0
  idle -> busy on work
  busy -> waiting on work
  waiting -> reading on work if has_token
  reading -> writing on work
  writing -> committing on work
  committing -> idle on work { has_token = false; send worker@.receive }
  event pass { require has_token and state in [idle, busy]; has_token = false; send worker@.receive }
  event receive { has_token = true }
  internal receive
  always exclusive: has_token or state in [idle, busy, waiting]
}";

/// One philosopher of `benches/peers/diners.pml`, and one fork.
const DINER: &str = "
machine fork# { states free, taken; free -> taken on take; taken -> free on put; internal take, put }
machine diner# {
  states thinking, hungry, eating
  thinking -> hungry on begin { if # == 0 { send fork@.take } else { send fork#.take } }
  hungry -> eating on eat { if # == 0 { send fork#.take } else { send fork@.take } }
  eating -> thinking on finish { send fork#.put; send fork@.put }
  always take_turns: state != eating or diner@.state != eating
}";

/// How to generate a verifier from a file in `benches/peers`.
struct SpinModel {
    arguments: &'static str,
    /// The flags of gcc and of `pan` for each search order that applies.
    searches: &'static [(&'static str, &'static str)],
}

const SAFETY_SEARCHES: &[(&str, &str)] =
    &[("-DSAFETY -DBFS", "-w23"), ("-DSAFETY", "-w23 -m2800000")];

/// `count` copies of `template` in a ring.
fn repeat_template(template: &str, count: usize) -> String {
    let fill = |index: usize| {
        template.replace('#', &index.to_string()).replace('@', &((index + 1) % count).to_string())
    };
    (0..count).map(fill).collect()
}

pub fn run(filter: &str) {
    let read_model = |name| {
        fs::read_to_string(get_project_path(&format!("benches/machines/{name}.scene"))).unwrap()
    };
    let check_safety = |arguments| Some(SpinModel { arguments, searches: SAFETY_SEARCHES });
    let ring = repeat_template(WORKER, 10);
    let served = "machine claim { always served: worker0.state == waiting leads to worker0.state == reading }";
    let liveness = SpinModel {
        arguments: "-DLIVENESS -a ring.pml",
        searches: &[("-DNFAIR=4", "-a -f -w22 -m1200000")],
    };
    let cases = [
        (
            "locks",
            format!("machine locks {{{}}}", repeat_template(LOCK, 7)),
            check_safety("-DN=7 -a locks.pml"),
        ),
        ("lock_arrays", read_model("lock_arrays"), check_safety("-DN=7 -a locks.pml")),
        ("linked_diners", repeat_template(DINER, 17), check_safety("-a diners.pml")),
        ("linked_ring", ring.clone(), check_safety("-a ring.pml")),
        ("liveness_ring", format!("{ring}\n{served}"), Some(liveness)),
        ("philosophers", read_model("philosophers"), None),
        ("hanoi", read_model("hanoi"), None),
        ("checksum", read_model("checksum"), None),
    ];

    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("model.scene");
    print_header(&["Machine", "Size", "canal check", "pan", "Times as fast"]);
    for (name, source, spin_model) in cases.into_iter().filter(|(name, ..)| name.contains(filter)) {
        fs::write(&file, &source).unwrap();
        let first_machine = source.split_once("machine ").unwrap().1.split(' ').next().unwrap();
        let mut count = create_canal_command();
        let count = count.arg("machine").arg(&file).args([first_machine, "--format", "count"]);
        let count = String::from_utf8(count.output().unwrap().stdout).unwrap();
        let check = measure_median(3, create_canal_command().arg("check").arg(&file));
        let Some(model) = spin_model else {
            print_row(&[&name, &count.trim(), &check, &"", &""]);
            continue;
        };
        let state_count = count.split(' ').next().unwrap();
        for (flags, pan) in measure_spin(directory.path(), &model, state_count) {
            let ratio = format!("{:.1}", pan.seconds / check.seconds);
            print_row(&[&name, &count.trim(), &check, &format!("{pan} with {flags}"), &ratio]);
        }
    }
}

/// Each search alone, without generating and compiling the verifier. It must find no error, and
/// without a claim, `state_count` states.
fn measure_spin(
    directory: &Path,
    model: &SpinModel,
    state_count: &str,
) -> Vec<(&'static str, Cost)> {
    let create_command = |program: &Path, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(directory);
        command
    };
    let file = model.arguments.rsplit(' ').next().unwrap();
    fs::copy(get_project_path("benches/peers").join(file), directory.join(file)).unwrap();
    measure_command(&mut create_command("spin".as_ref(), model.arguments));
    let measure_search = |&(compiler_flags, flags): &(&'static str, &str)| {
        measure_command(&mut create_command(
            "gcc".as_ref(),
            &format!("-O2 -DNOREDUCE {compiler_flags} -o pan pan.c"),
        ));
        let mut pan = create_command(&directory.join("pan"), &format!("{flags} -n"));
        let report = String::from_utf8(pan.output().unwrap().stdout).unwrap();
        let has_same_states =
            flags.contains("-a") || report.contains(&format!("{state_count} states, stored"));
        assert!(
            report.contains("errors: 0") && !report.contains("too small") && has_same_states,
            "{report}"
        );
        (compiler_flags, measure_median(3, &mut pan))
    };
    model.searches.iter().map(measure_search).collect()
}
