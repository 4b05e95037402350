//! Reads lines of standard input on a thread, so that they can be polled while recording.

use std::io::{BufRead, Write};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use crate::cli::output::Failure;

pub struct Console(Receiver<String>);

impl Console {
    pub fn start() -> Self {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            let mut lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| {
                sender.send(String::from_utf8_lossy(&line).trim().to_lowercase())
            })
        });
        Self(lines)
    }

    pub fn print_prompt(&self, prompt: &str) -> Result<(), Failure> {
        let mut stdout = std::io::stdout().lock();
        write!(stdout, "{prompt} > ")?;
        Ok(stdout.flush()?)
    }

    /// Returns the answer in lower case, or `None` at the end of the input.
    pub fn prompt(&self, prompt: &str) -> Result<Option<String>, Failure> {
        self.print_prompt(prompt)?;
        Ok(self.0.recv().ok())
    }

    pub fn poll_line(&self) -> Result<String, TryRecvError> {
        self.0.try_recv()
    }
}
