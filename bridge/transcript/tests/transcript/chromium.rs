//! Headless Chromium, driven over its debugging pipe. It can resolve no name.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use tempfile::TempDir;

use crate::support::{Value, json};

const START: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --no-proxy-server --remote-debugging-pipe \
    --user-data-dir=\"$HOME\" 3<&0 4>&1 >/dev/null 2>&1";

pub struct Chromium {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
    _home: TempDir,
}

impl Chromium {
    pub fn start() -> Self {
        let (home, mut command) = (TempDir::new().unwrap(), Command::new("sh"));
        command.args(["-c", START]).env_clear().env("PATH", std::env::var("PATH").unwrap()).env("HOME", home.path());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: None, events: Vec::new(), _home: home };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Network", "Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        message.pop().expect("Chromium has ended, or is not installed");
        serde_json::from_slice(&message).unwrap()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    pub fn open(&mut self, url: &str) {
        self.events.clear();
        self.call("Page.navigate", json!({"url": url}));
        while self.heard("Page.loadEventFired").is_empty() {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// The params of each such event since the page was opened.
    pub fn heard(&self, method: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["method"] == method).map(|event| &event["params"]).collect()
    }

    /// `$` is the first element that matches a selector, `$$` all of them, and `press` clicks a button by its text.
    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let expression = format!(
            "{{ const $$ = (s) => [...document.querySelectorAll(s)], $ = (s) => $$(s)[0];
                const press = (text) => $$('button').findLast((it) => it.textContent.includes(text)).click();
                {script} }}"
        );
        let params =
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(
            answer["exceptionDetails"].is_null(),
            "{script}: {answer}\n{:?}",
            self.heard("Runtime.exceptionThrown")
        );
        answer["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait(&mut self, condition: &str) {
        self.eval(&format!(
            "const end = Date.now() + 30000;
             (async () => {{ while (!({condition})) {{
                 if (Date.now() > end) throw new Error(document.body.innerText);
                 await new Promise(requestAnimationFrame);
             }} }})()"
        ));
    }

    pub fn keys(&mut self, keys: &str) {
        for key in keys.chars() {
            let (name, text, code) = match key {
                '\n' => ("Enter".to_owned(), "\r".to_owned(), 13),
                '\x1b' => ("Escape".to_owned(), String::new(), 27),
                _ => (key.to_string(), key.to_string(), 0),
            };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({"type": kind, "key": name, "text": text, "windowsVirtualKeyCode": code});
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }
}

impl Drop for Chromium {
    /// Closing its pipe ends it, with its helpers.
    fn drop(&mut self) {
        self.process.stdin.take();
        let _ = std::io::copy(&mut self.answers, &mut std::io::sink());
        let _ = self.process.wait();
    }
}
