//! Finding and starting the user's Chromium.

use std::env;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tau_protocol::RpcError;
use tau_protocol::config::Config;
use tau_protocol::paths::{expand_home, private_directory};
use tau_service::Result;

const PROGRAMS: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const ARGUMENTS: [&str; 15] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-smooth-scrolling",
    // A page restored from that cache would keep no console.
    "--disable-back-forward-cache",
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,\
     WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--mute-audio",
    // A keyring would ask for its password on a display that may not exist.
    "--password-store=basic",
    "--use-mock-keychain",
];
pub const LOG: &str = "chromium.log";

fn find(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).map(|folder| folder.join(expand_home(name))).find(|program| program.is_file())
}

/// Starts it with a profile in `folder`, and gives the pipes to it and from it.
pub fn start(folder: &Path) -> Result<(Child, PipeWriter, PipeReader)> {
    let settings = Config::load().map_err(|error| RpcError::spawn_failed(error.to_string()))?.browser;
    let program = match settings.program.as_str() {
        "" => PROGRAMS.into_iter().find_map(find).ok_or_else(|| "no browser was found".to_owned()),
        name => find(name).ok_or_else(|| format!("the browser {name} was not found")),
    };
    let program = program.map_err(|cause| {
        let install = if cfg!(target_os = "macos") { "brew install google-chrome" } else { "apt install chromium" };
        let advice = format!("Install Chromium or Chrome (`{install}`), or set browser.program in config.toml");
        RpcError::spawn_failed(format!("{cause}. {advice}"))
    })?;
    spawn(&program, &settings.args, folder)
        .map_err(|error| RpcError::spawn_failed(format!("cannot start {}: {error}", program.display())))
}

fn spawn(program: &Path, arguments: &[String], folder: &Path) -> io::Result<(Child, PipeWriter, PipeReader)> {
    private_directory(folder)?;
    let ((its_input, commands), (answers, its_output)) = (io::pipe()?, io::pipe()?);
    // Above 4, so that placing one cannot overwrite the other.
    let ends = [rustix::io::fcntl_dupfd_cloexec(its_input, 5)?, rustix::io::fcntl_dupfd_cloexec(its_output, 5)?];
    let mut command = Command::new(program);
    command.args(ARGUMENTS).arg(format!("--user-data-dir={}", folder.join("profile").display()));
    // Otherwise they go to the folder of the user's everyday profile.
    command.env("BREAKPAD_DUMP_LOCATION", folder.join("crashes"));
    // As root it does not start otherwise.
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox")).args(arguments);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(folder.join(LOG))?);
    // SAFETY: between fork and exec this calls only dup2. The numbers 3 and 4, where Chromium expects its pipes, are
    // named and never closed.
    unsafe {
        command.pre_exec(move || {
            for (end, number) in ends.iter().zip(3..) {
                rustix::io::dup2(end, &mut std::mem::ManuallyDrop::new(OwnedFd::from_raw_fd(number)))?;
            }
            Ok(())
        });
    }
    Ok((command.spawn()?, commands, answers))
}
