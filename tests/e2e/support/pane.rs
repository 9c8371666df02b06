//! One surface of a sandbox's server, as a script sees it.

use std::fmt;

use super::{Outcome, PROMPT, Running, Sandbox, Screen, Value, column, json, text, until};

#[derive(Clone)]
pub struct Pane<'a> {
    tau: &'a Sandbox,
    pub id: String,
}

impl Sandbox {
    pub fn pane(&self, id: impl Into<String>) -> Pane<'_> {
        Pane { tau: self, id: id.into() }
    }

    /// The ids of all surfaces.
    #[track_caller]
    pub fn surfaces(&self) -> Vec<String> {
        column(&self.get("surface.list"), "id")
    }

    /// The focused pane of the active workspace.
    #[track_caller]
    pub fn focused(&self) -> Pane<'_> {
        self.pane(text(&self.get("system.identify")["focused_surface"]))
    }

    /// Starts a shell script with these options of `ht spawn`.
    #[track_caller]
    pub fn spawn(&self, options: &str, script: &str) -> Pane<'_> {
        self.pane(Running::start(self.command(&format!("ht spawn {options} -- sh -c")).arg(script)).finish().ok())
    }

    /// Opens a shell with these arguments of `ht new-split`, and waits for its prompt.
    #[track_caller]
    pub fn split(&self, arguments: &str) -> Pane<'_> {
        self.pane(self.ht(&format!("new-split {arguments}"))).ready()
    }

    /// Opens a workspace with these options of `ht new-workspace`, and gives its shell once that prompts.
    #[track_caller]
    pub fn workspace(&self, options: &str) -> Pane<'_> {
        self.pane(text(&self.run(&format!("ht new-workspace --json {options}")).json()["surface_id"])).ready()
    }
}

impl Pane<'_> {
    /// Waits until the last line is the shell's prompt.
    #[track_caller]
    pub fn ready(self) -> Self {
        self.wait_until(|screen| screen.last_line() == PROMPT);
        self
    }

    /// Runs an `ht` verb on this surface.
    #[track_caller]
    pub fn try_ht(&self, line: &str) -> Outcome {
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        self.tau.run(&format!("ht {verb} --surface {} {rest}", self.id))
    }

    #[track_caller]
    pub fn ht(&self, line: &str) -> String {
        self.try_ht(line).ok()
    }

    #[track_caller]
    pub fn call(&self, method: &str, mut params: Value) -> Value {
        params["surface_id"] = self.id.as_str().into();
        self.tau.call(method, params)
    }

    /// Types a line and Enter.
    #[track_caller]
    pub fn enter(&self, line: &str) {
        self.call("surface.send_text", json!({"text": format!("{line}\r")}));
    }

    #[track_caller]
    pub fn screen(&self) -> Screen {
        Screen::of_text(&text(&self.call("surface.read_text", json!({}))))
    }

    /// The history and the screen as unwrapped lines, less the blank ones at the end.
    #[track_caller]
    pub fn history(&self) -> Vec<String> {
        let all = text(&self.call("surface.read_text", json!({"scrollback": true, "join": true})));
        all.trim_end().lines().map(str::to_owned).collect()
    }

    #[track_caller]
    pub fn wait_until(&self, is_right: impl Fn(&Screen) -> bool) -> Screen {
        until(|| self.screen(), is_right)
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> Screen {
        self.wait_until(|screen| screen.contains(text))
    }

    /// Unlike [`wait_for`](Self::wait_for), not fooled by the echo of a command line.
    #[track_caller]
    pub fn wait_for_line(&self, line: &str) -> Screen {
        self.wait_until(|screen| screen.lines.iter().any(|shown| shown == line))
    }

    /// Its entry in `surface.list`.
    #[track_caller]
    pub fn info(&self) -> Value {
        let all = self.tau.get("surface.list");
        let found = all.as_array().unwrap().iter().find(|surface| surface["id"] == self.id.as_str());
        found.expect("the surface is gone").clone()
    }

    #[track_caller]
    pub fn pid(&self) -> u32 {
        self.info()["pid"].as_u64().unwrap() as u32
    }

    #[track_caller]
    pub fn workspace(&self) -> String {
        text(&self.info()["workspace_id"])
    }

    /// Columns and rows.
    #[track_caller]
    pub fn size(&self) -> (u16, u16) {
        let size = &self.info()["size"];
        (size["cols"].as_u64().unwrap() as u16, size["rows"].as_u64().unwrap() as u16)
    }

    /// Left, top, width and height, in whole percent of the workspace and rounded to tens.
    #[track_caller]
    pub fn place(&self) -> [u32; 4] {
        let panes = self.tau.call("pane.list", json!({"workspace_id": self.workspace()}));
        let pane = panes.as_array().unwrap().iter().find(|pane| pane["surface_id"] == self.id.as_str()).unwrap();
        ["x", "y", "w", "h"].map(|member| (pane[member].as_f64().unwrap() * 10.0).round() as u32 * 10)
    }
}

impl PartialEq for Pane<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Display for Pane<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.id)
    }
}

impl fmt::Debug for Pane<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.id)
    }
}
