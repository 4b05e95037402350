//! Every generated input through the interfaces, at a usual size and at ten times it.

use crate::inputs::{self, Input};
use crate::interfaces::{self, Interface, Sample};
use crate::measure::{print_header, print_row};

const MAX_RATIO: f64 = 12.0;
/// How often both sizes are measured while their ratio is above `MAX_RATIO`. The least time counts.
const MAX_ROUNDS: usize = 3;

/// One input through one interface.
struct Growth {
    input: String,
    interface: &'static str,
    samples: [Sample; 2],
}

impl Growth {
    fn get_time_ratio(&self) -> f64 {
        self.samples[1].seconds / self.samples[0].seconds
    }

    fn get_memory_ratio(&self) -> Option<f64> {
        Some(self.samples[1].peak_mib? / self.samples[0].peak_mib?)
    }

    fn is_too_steep(&self) -> bool {
        self.get_time_ratio().max(self.get_memory_ratio().unwrap_or(0.0)) > MAX_RATIO
    }

    fn print(&self) {
        print_row(&[
            &self.input,
            &self.interface,
            &format_milliseconds(self.samples[0].seconds),
            &format_milliseconds(self.samples[1].seconds),
            &format_ratio(self.get_time_ratio()),
            &self.get_memory_ratio().map_or(String::new(), format_ratio),
        ]);
    }
}

/// `case` is `INPUT`, `@INTERFACE` or `INPUT@INTERFACE`, each a part of a name. `@` alone selects
/// every pair. Without a `case`, each input takes one of the secondary interfaces in turn.
pub fn run(case: &str) {
    const COLUMNS: [&str; 6] =
        ["Input", "Interface", "Usual size", "Ten times it", "Time", "Memory"];
    let (input_filter, interface_filter) = case.split_once('@').unwrap_or((case, ""));
    print_header(&COLUMNS);
    let mut results = Vec::new();
    for (inputs, primary, secondary) in [
        (inputs::SCENES, interfaces::FOR_SCENES, interfaces::SECONDARY),
        (inputs::SOUNDS, interfaces::FOR_SOUNDS, &[]),
        (inputs::MACHINES, interfaces::FOR_MACHINES, &[]),
    ] {
        let inputs = inputs.iter().copied().flatten().filter(|it| it.0.contains(input_filter));
        for (index, input) in inputs.enumerate() {
            let is_selected = |other: usize| !case.is_empty() || other == index % secondary.len();
            let secondary = secondary.iter().enumerate().filter(|it| is_selected(it.0));
            let interfaces = primary.iter().chain(secondary.map(|(_, interface)| interface));
            for interface in interfaces.filter(|it| it.get_name().contains(interface_filter)) {
                results.push_mut(measure_growth(input, interface)).print();
            }
        }
    }
    print_summary(&results);
    let steep = Vec::from_iter(results.iter().filter(|growth| growth.is_too_steep()));
    println!("\n{} of {} pairs grow more than ×{MAX_RATIO}.", steep.len(), results.len());
    if !steep.is_empty() {
        print_header(&COLUMNS);
        steep.into_iter().for_each(Growth::print);
    }
}

fn measure_growth(&(name, size, generate): &Input, interface: &Interface) -> Growth {
    let projects = [size, size * 10].map(generate);
    let measure_both = || projects.each_ref().map(|project| interface.measure_cost(project));
    let input = format!("{size} {name}");
    let mut growth = Growth { input, interface: interface.get_name(), samples: measure_both() };
    for _ in 1..MAX_ROUNDS {
        // No noise explains twice the limit.
        if (MAX_RATIO..2.0 * MAX_RATIO).contains(&growth.get_time_ratio()) {
            let pairs = growth.samples.iter_mut().zip(measure_both());
            pairs.for_each(|(best, new)| best.seconds = best.seconds.min(new.seconds));
        }
    }
    growth
}

fn print_summary(results: &[Growth]) {
    print_header(&[
        "Interface",
        "Slowest at the usual size",
        "Steepest in time",
        "Steepest in memory",
    ]);
    let mut names = Vec::from_iter(results.iter().map(|growth| growth.interface));
    names.sort();
    names.dedup();
    for name in names {
        let format_worst = |metric: fn(&Growth) -> Option<f64>, format: fn(f64) -> String| {
            let matching = results.iter().filter(|growth| growth.interface == name);
            let values = matching.filter_map(|growth| Some((metric(growth)?, &growth.input)));
            let worst = values.max_by(|a, b| a.0.total_cmp(&b.0));
            worst.map_or(String::new(), |(metric, input)| format!("{}, {input}", format(metric)))
        };
        print_row(&[
            &name,
            &format_worst(|growth| Some(growth.samples[0].seconds), format_milliseconds),
            &format_worst(|growth| Some(growth.get_time_ratio()), format_ratio),
            &format_worst(Growth::get_memory_ratio, format_ratio),
        ]);
    }
}

fn format_milliseconds(seconds: f64) -> String {
    format!("{:.2} ms", seconds * 1e3)
}

fn format_ratio(ratio: f64) -> String {
    if ratio > MAX_RATIO { format!("**×{ratio:.1}**") } else { format!("×{ratio:.1}") }
}
