//! The programs in `benches/scripts`, side by side with CPython and Lua.

use std::process::Command;

use crate::measure::{
    create_canal_command, get_project_path, measure_median, print_header, print_row,
};

const RUN_COUNT: usize = 3;
/// The three languages round a vector's length and a sine differently.
const RELATIVE_TOLERANCE: f64 = 1e-9;

pub fn run(filter: &str) {
    let get_path = |name: &str| get_project_path(&format!("benches/scripts/{name}"));
    // `python3` may be a wrapper script, whose start-up time is not CPython's.
    let python =
        read_output(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
    let version = read_output(Command::new(&python).arg("--version"));
    print_header(&["Program", "Canal", &version, "Lua 5.4", "Times CPython", "Times Lua"]);

    let source = std::fs::read_to_string(get_path("programs.scene")).unwrap();
    let names = source.lines().filter_map(|line| line.strip_prefix("scene ")?.strip_suffix(" {"));
    let mut ratios = Vec::new();
    for name in names.filter(|name| name.contains(filter)) {
        let mut commands = [create_canal_command(), Command::new(&python), Command::new("lua5.4")];
        commands[0].arg("inspect").arg(get_path("programs.scene")).arg("--scene").arg(name);
        commands[1].arg(get_path("programs.py")).arg(name);
        commands[2].arg(get_path("programs.lua")).arg(name);
        assert_same_result(name, &mut commands);
        let [canal, python, lua] =
            commands.map(|mut command| measure_median(RUN_COUNT, &mut command).cpu_seconds);
        let times = [canal, python, lua].map(|seconds| format!("{seconds:.2} s"));
        let speedups = [python, lua].map(|seconds| format!("{:.1}", seconds / canal));
        print_row(&[&name, &times[0], &times[1], &times[2], &speedups[0], &speedups[1]]);
        ratios.push([python / canal, lua / canal]);
    }
    if !ratios.is_empty() {
        let [python, lua] = [0, 1].map(|peer| {
            let sum: f64 = ratios.iter().map(|ratio| ratio[peer].ln()).sum();
            format!("{:.1}", (sum / ratios.len() as f64).exp())
        });
        print_row(&[&"Geometric mean (target 3, and 2 for each)", &"", &"", &"", &python, &lua]);
    }
    if "particles".contains(filter) {
        let mut command = create_canal_command();
        let cost =
            measure_median(RUN_COUNT, command.arg("inspect").arg(get_path("particles.scene")));
        println!("\nA minute of 5,000 particles (target 1 GB): {cost}");
    }
}

fn read_output(command: &mut Command) -> String {
    let output = command.output().expect("scripts/bench installs the peers");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn assert_same_result(name: &str, [canal, peers @ ..]: &mut [Command; 3]) {
    let inspection: serde_json::Value = serde_json::from_str(&read_output(canal)).unwrap();
    let actual = inspection["vars"]["result"].as_f64().unwrap();
    for peer in peers {
        let expected: f64 = read_output(peer).parse().unwrap();
        let is_near = (actual - expected).abs() <= RELATIVE_TOLERANCE * expected.abs();
        assert!(is_near, "{name} gives {actual}, but {peer:?} gives {expected}");
    }
}
