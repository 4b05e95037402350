//! Runs `canal-play` on a private Xvfb server whose framebuffer is a file.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(90);

pub type Rgb = [u8; 3];

/// Terminates the child process on drop.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // SAFETY: the id is that of a child that has not been waited for. Unlike `kill`, this
            // signal lets the X server remove its socket.
            unsafe { libc::kill(self.0.id() as libc::pid_t, libc::SIGTERM) };
            let _ = self.0.wait();
        }
    }
}

pub struct WindowHarness {
    player: Option<ChildGuard>,
    _server: ChildGuard,
    directory: tempfile::TempDir,
    display: String,
    framebuffer: File,
    /// The offset of the pixels in that file, and the row stride in bytes.
    layout: (u64, u64),
}

impl WindowHarness {
    pub fn new(width: u32, height: u32) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-nocursor", "-nolisten", "tcp", "-screen", "0"])
            .args([format!("{width}x{height}x24"), "-fbdir".into()])
            .arg(directory.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(ChildGuard)
            .expect("scripts/setup installs Xvfb");
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let framebuffer = File::open(directory.path().join("Xvfb_screen0")).unwrap();
        let field = |index: u64| {
            let mut bytes = [0; 4];
            framebuffer.read_exact_at(&mut bytes, 4 * index).unwrap();
            u64::from(u32::from_be_bytes(bytes))
        };
        // An XWD file: its header, 12 bytes for each colour of the map, and then the rows.
        let layout = (field(0) + 12 * field(19), field(12));
        let display = format!(":{}", number.trim());
        Self { player: None, _server: server, directory, display, framebuffer, layout }
    }

    /// Starts the player in `directory`. Without a window manager, its window is at the top left.
    pub fn start_player(
        &mut self,
        directory: &Path,
        arguments: &[&str],
        environment: &[(&str, &str)],
    ) {
        self.stop_player();
        let mut command = Command::new(env!("CARGO_BIN_EXE_canal-play"));
        command.args(arguments).current_dir(directory).env_remove("WAYLAND_DISPLAY");
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        // An empty ALSA configuration has no device, so tests never use the machine's speakers.
        command.env("ALSA_CONFIG_PATH", "/dev/null");
        command.envs(environment.iter().copied());
        command.stderr(File::create(self.directory.path().join("terminal")).unwrap());
        self.player = Some(ChildGuard(command.spawn().unwrap()));
    }

    pub fn stop_player(&mut self) {
        self.player = None;
    }

    pub fn read_stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.directory.path().join("terminal")).unwrap()).into()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.player.as_mut()?.0.try_wait().unwrap()?.code()
    }

    /// One of the player's files in `/proc`.
    fn read_proc_file(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.player.as_ref().unwrap().0.id()))
            .unwrap()
    }

    /// User and system time, in hundredths of a second.
    pub fn cpu_time(&self) -> u64 {
        let stat = self.read_proc_file("stat");
        let fields = stat.rsplit(')').next().unwrap().split_whitespace();
        fields.skip(11).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
    }

    pub fn memory_mib(&self) -> f64 {
        let status = self.read_proc_file("status");
        let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }

    /// Runs xdotool and returns its standard output.
    pub fn run_xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");
        let output = command.args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("scripts/setup installs xdotool").stdout)
            .unwrap()
            .trim()
            .into()
    }

    pub fn set_keyboard_layout(&self, layout: &str) {
        let status = Command::new("setxkbmap").args(["-display", &self.display, layout]).status();
        assert!(status.expect("scripts/setup installs setxkbmap").success());
    }

    /// Waits for the window, gives it the keyboard focus, and returns its id.
    pub fn focus_window(&mut self) -> String {
        let find_window =
            |harness: &Self| harness.run_xdotool("search --onlyvisible --name [.]scene");
        self.wait_until("the window is open", |harness| !find_window(harness).is_empty());
        let id = find_window(self);
        self.run_xdotool(&format!("windowfocus --sync {id}"));
        id
    }

    pub fn read_row(&self, x: u64, y: u64, width: usize) -> Vec<Rgb> {
        let mut bytes = vec![0; 4 * width];
        self.framebuffer
            .read_exact_at(&mut bytes, self.layout.0 + y * self.layout.1 + 4 * x)
            .unwrap();
        bytes.chunks(4).map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect()
    }

    pub fn read_pixel(&self, x: u64, y: u64) -> Rgb {
        self.read_row(x, y, 1)[0]
    }

    #[track_caller]
    pub fn wait_until(&mut self, description: &str, mut predicate: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !predicate(self) {
            assert!(start.elapsed() < TIMEOUT, "never true: {description}\n{}", self.read_stderr());
            std::thread::sleep(
                (start.elapsed() / 50).clamp(Duration::from_micros(500), TIMEOUT / 900),
            );
        }
    }

    #[track_caller]
    pub fn wait_for_pixel(&mut self, x: u64, y: u64, colour: Rgb) {
        self.wait_until(&format!("({x}, {y}) is {colour:?}"), |harness| {
            harness.read_pixel(x, y) == colour
        });
    }
}
