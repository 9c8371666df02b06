//! Stand-ins for pi and tau. Sessions are real files, and a process can be killed just before or after any effect.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Value, json};
use tau_agent::{Result, anyhow, ensure};
use tau_btw::entries::{Entry, Import, Marker};
use tau_btw::{Current, Host, Opening, Pane, Panes, Parent, Side, Start};
use tau_protocol::SurfaceId;
use tau_transcript::session::Session;

#[derive(Default)]
pub struct World {
    pub panes: RefCell<Panes>,
    pub opened: RefCell<Vec<(PathBuf, Start)>>,
    pub next_opening: Cell<Option<Opening>>,
    pub dispatched: RefCell<Vec<SurfaceId>>,
    /// How many more points are passed before the kill.
    pub kill_in: Cell<Option<usize>>,
    serial: Cell<u64>,
}

impl World {
    fn next(&self) -> u64 {
        self.serial.replace(self.serial.get() + 1) + 100
    }
}

pub struct Pi {
    pub world: Rc<World>,
    pub file: PathBuf,
    pub is_busy: Cell<bool>,
    pub is_dead: Cell<bool>,
    pub has_left: Cell<bool>,
    pub has_dialog: Cell<bool>,
    /// A turn starts just as the next import is sent.
    pub races_import: Cell<bool>,
    held: RefCell<Vec<Value>>,
    pub picks: RefCell<VecDeque<Option<usize>>>,
    pub offered: RefCell<Vec<Vec<String>>>,
    pub told: RefCell<String>,
}

impl Pi {
    pub fn new(folder: &Path) -> Self {
        let file = folder.join("main.jsonl");
        fs::write(&file, "{\"type\":\"session\",\"version\":3,\"id\":\"main\",\"cwd\":\"/\"}\n").unwrap();
        Self::resume(&Rc::default(), &file)
    }

    pub fn resume(world: &Rc<World>, file: &Path) -> Self {
        let (is_busy, is_dead, has_left, has_dialog, races_import, held, picks, offered, told) = Default::default();
        let (world, file) = (world.clone(), file.to_owned());
        Self { world, file, is_busy, is_dead, has_left, has_dialog, races_import, held, picks, offered, told }
    }

    pub fn lines(&self) -> Vec<Value> {
        Session::open(&self.file).unwrap().records().iter().map(|record| record.value()).collect()
    }

    pub fn write(&self, mut entry: Value) {
        entry["id"] = json!(format!("e{}", self.world.next()));
        if entry.get("parentId").is_none() {
            entry["parentId"] = self.lines().last().map_or(Value::Null, |last| last["id"].clone());
        }
        writeln!(File::options().append(true).open(&self.file).unwrap(), "{entry}").unwrap();
    }

    pub fn ask(&self, content: impl Into<Value>) {
        self.write(json!({"type": "message", "message": {"role": "user", "content": content.into()}}));
        self.is_busy.set(true);
    }

    pub fn reply(&self, text: &str, reason: &str) {
        let message = json!({"role": "assistant", "content": [{"type": "text", "text": text}], "stopReason": reason});
        self.write(json!({"type": "message", "message": message}));
        self.held.take().into_iter().for_each(|entry| self.write(entry));
        self.is_busy.set(reason == "toolUse");
    }

    pub fn exchange(&self, prompt: &str, answer: &str) {
        self.ask(prompt);
        self.reply(answer, "stop");
    }

    pub fn messages(&self) -> Vec<String> {
        let messages = self.lines().into_iter().filter(|entry| entry["type"] == "message");
        messages.map(|entry| tau_agent::pi::Pi::text_of(&entry["message"]["content"])).collect()
    }

    /// The last line of each imported message.
    pub fn imports(&self) -> Vec<String> {
        let imports = self.lines().into_iter().filter(|entry| entry["customType"] == Import::TYPE);
        imports.map(|entry| entry["content"].as_str().unwrap().lines().last().unwrap().to_owned()).collect()
    }

    /// The pi of the pane that was opened last, once it has run its first command.
    pub fn newest_side(&self) -> (Pi, Side) {
        let (file, start) = self.world.opened.borrow().last().unwrap().clone();
        let pi = Self::resume(&self.world, &file);
        let mut side = Side::of(&pi).unwrap().unwrap();
        if start == Start::Merge { side.merge(&pi, "") } else { side.advance(&pi) }.unwrap();
        (pi, side)
    }

    /// A side session that has finished its goal.
    pub fn worked_side(&self, goal: &str) -> (Pi, Side) {
        Parent::default().launch(self, goal).unwrap();
        let (pi, side) = self.newest_side();
        pi.reply("raw findings", "stop");
        (pi, side)
    }

    pub fn merged_side(&self, goal: &str, handoff: &str) -> Pi {
        let (pi, mut side) = self.worked_side(goal);
        side.merge(&pi, "").unwrap();
        pi.reply(handoff, "stop");
        side.settle(&pi).unwrap();
        pi
    }

    pub fn close(&self) {
        self.world.panes.borrow_mut().remove(&Session::open_header(&self.file).unwrap().header().id);
    }

    pub fn notes(&self) -> Vec<String> {
        Parent::default().rows(self).unwrap().into_iter().map(|row| row.note.unwrap()).collect()
    }

    fn pass_point(&self) -> Result<()> {
        let left = self.world.kill_in.get();
        self.world.kill_in.set(left.and_then(|left| left.checked_sub(1)));
        self.is_dead.set(self.is_dead.get() || left == Some(0));
        ensure!(!self.is_dead.get(), "killed");
        Ok(())
    }

    fn effect(&self, effect: impl FnOnce()) -> Result<()> {
        self.pass_point()?;
        effect();
        self.pass_point()
    }
}

impl Host for Pi {
    fn current(&self) -> Result<Current> {
        let session = Session::open(&self.file)?;
        let (id, leaf) = (session.header().id.clone(), session.records().last().map(|record| record.id.clone()));
        Ok(Current { id, file: self.file.clone(), cwd: "/".into(), leaf, surface: Some(SurfaceId(1)) })
    }

    fn settings(&self) -> Result<Vec<Value>> {
        Ok(vec![json!({"type": "model_change", "provider": "mock", "modelId": "m2"})])
    }

    fn entries(&self, custom_type: &str) -> Result<Vec<Value>> {
        let typed = self.lines().into_iter().filter(|entry| entry["customType"] == custom_type);
        Ok(typed.map(|entry| entry.get("data").unwrap_or(&entry["details"]).clone()).collect())
    }

    fn append(&self, custom_type: &str, data: Value) -> Result<()> {
        self.effect(|| self.write(json!({"type": "custom", "customType": custom_type, "data": data})))
    }

    fn is_idle(&self) -> Result<bool> {
        Ok(!self.is_busy.get())
    }

    fn prompt(&self, content: Value) -> Result<()> {
        self.effect(|| self.ask(content))
    }

    fn import(&self, text: &str, details: &Import) -> Result<()> {
        assert!(!self.is_busy.get());
        let entry = json!({"type": "custom_message", "customType": Import::TYPE, "content": text, "details": details});
        self.is_busy.set(self.races_import.take());
        self.effect(|| if self.is_busy.get() { self.held.borrow_mut().push(entry) } else { self.write(entry) })
    }

    fn has_dialog(&self) -> bool {
        self.has_dialog.get()
    }

    fn choose(&self, _: &str, options: &[String]) -> Result<Option<usize>> {
        self.offered.borrow_mut().push(options.to_vec());
        Ok(self.picks.borrow_mut().pop_front().unwrap_or_else(|| panic!("an unexpected chooser: {options:?}")))
    }

    fn inform(&self, text: &str) {
        self.told.replace(text.to_owned());
    }

    fn warn(&self, text: &str) {
        self.inform(text);
    }

    fn panes(&self) -> Result<Panes> {
        Ok(self.world.panes.borrow().clone())
    }

    fn open(&self, file: &Path, id: &str, _: &str, start: Start) -> Opening {
        let world = &self.world;
        world.next_opening.take().unwrap_or_else(|| {
            let opened = self.effect(|| {
                world.panes.borrow_mut().insert(id.to_owned(), Pane { surface: SurfaceId(world.next()), state: None });
                world.opened.borrow_mut().push((file.to_owned(), start));
            });
            opened.map_or(Opening::Doubtful(anyhow!("killed")), |()| Opening::Opened)
        })
    }

    fn dispatch(&self, surface: SurfaceId) -> Result<()> {
        self.effect(|| self.world.dispatched.borrow_mut().push(surface))
    }

    fn announce(&self) {}

    fn leave(&self, _: &Marker) -> Result<()> {
        self.effect(|| {
            self.has_left.set(true);
            self.close();
        })
    }
}
