//! Diagnostics, translations and the benchmark scenes, through a loaded `Presentation`.

mod benchmark_scenes;
mod budget;
mod diagnostics;
mod elements;
mod printing;
mod reruns;
mod translations;

const MAIN: &str = "main.scene";
