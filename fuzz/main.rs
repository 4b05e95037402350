//! Connects libFuzzer to the target that `CANAL_FUZZ_TARGET` names, and to its mutator.

#![no_main]

mod mutate;

use std::panic;
use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use canal::internals::fuzz::{TARGETS, Target};
use fastrand::Rng;
use libfuzzer_sys::Corpus;

#[global_allocator]
static ALLOCATOR: canal::CountingAllocator = canal::CountingAllocator;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("CANAL_FUZZ_TARGET").unwrap_or_default();
    let target = TARGETS.iter().find(|target| target.name == name);
    target.expect("`CANAL_FUZZ_TARGET` names a target")
});
static PANIC_LOCATIONS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Replaces libFuzzer's hook, which aborts, so that one run finds many panics. It prints each
/// location once, and moves it to the end of [`PANIC_LOCATIONS`].
fn install_panic_hook() {
    panic::set_hook(Box::new(|info| {
        let location = info.location().map(ToString::to_string).unwrap_or_default();
        let mut locations = PANIC_LOCATIONS.lock().unwrap();
        if locations.extract_if(.., |other| *other == location).count() == 0 {
            eprintln!("{info}");
        }
        locations.push(location);
    }));
}

/// Keeps the shortest input for each panic location, in the directory `CANAL_FUZZ_FINDINGS`.
fn save_finding(bytes: &[u8]) {
    let location = PANIC_LOCATIONS.lock().unwrap().last().cloned().unwrap_or_default();
    let suffix = &location[location.ceil_char_boundary(location.len().saturating_sub(60))..];
    let name = format!("{}-panic-{}", TARGET.name, suffix.replace(['/', '\\', ':'], "-"));
    let path = Path::new(&env::var_os("CANAL_FUZZ_FINDINGS").unwrap_or_default()).join(name);
    if !fs::metadata(&path).is_ok_and(|saved| saved.len() <= bytes.len() as u64) {
        fs::write(path, bytes).expect("the directory of findings is writable");
    }
}

/// Copies `text` to `output` and returns its length, if it fits.
fn write_output(text: String, output: &mut [u8]) -> Option<usize> {
    output.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
    Some(text.len())
}

libfuzzer_sys::fuzz_target!(init: install_panic_hook(), |bytes: &[u8]| -> Corpus {
    let result = panic::catch_unwind(|| (TARGET.exercise)(bytes)).inspect_err(|_| save_finding(bytes));
    if result.unwrap_or(false) { Corpus::Keep } else { Corpus::Reject }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let random = &mut Rng::with_seed(seed.into());
    let mutated = match str::from_utf8(&data[..size]) {
        Ok(text) if TARGET.name == "scene" && random.u8(..12) > 0 => {
            Some(mutate::mutate_source(text, random))
        }
        Ok(text) if random.bool() => Some(mutate::mutate_text(text, random)),
        _ => None,
    };
    (mutated.and_then(|text| write_output(text, &mut data[..max_size])))
        .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, max_size))
});

libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], output: &mut [u8], seed: u32| {
    let random = &mut Rng::with_seed(seed.into());
    // libFuzzer picks this as often as the mutator, and a length of 0 makes it pick again.
    let texts = str::from_utf8(first).ok().zip(str::from_utf8(second).ok());
    let texts = texts.filter(|_| random.u8(..6) == 0);
    let spliced = texts.map(|(first, second)| mutate::splice_line(first, second, random));
    spliced.and_then(|text| write_output(text, output)).unwrap_or(0)
});
