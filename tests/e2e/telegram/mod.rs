//! The Telegram service, against the Bot API on loopback.

mod messages;
mod questions;
mod setup;
mod trouble;
mod trust;

use crate::support::bot_api::*;
use crate::support::*;

/// The sandbox is first, so that it stops while the API still listens.
struct Phone {
    tau: Sandbox,
    api: BotApi,
}

/// A question that waits.
struct Asked(Connection);

impl Asked {
    /// The answer, or else the action.
    #[track_caller]
    fn outcome(mut self) -> String {
        let result = self.0.receive()["result"].take();
        text(result.get("value").unwrap_or(&result["action"]))
    }
}

impl Phone {
    /// Ann is listed.
    #[track_caller]
    fn start(settings: &str) -> Self {
        Self::with(&format!("users = [{ANN}]\n{settings}"))
    }

    #[track_caller]
    fn with(settings: &str) -> Self {
        let phone = Self { tau: Sandbox::new(), api: BotApi::start() };
        phone.api.configure(&phone.tau, settings);
        phone.tau.start();
        phone.shows("polling");
        phone
    }

    #[track_caller]
    fn shows(&self, status: &str) {
        until(|| self.tau.run("ht telegram").stdout, |shown| shown.contains(status));
    }

    #[track_caller]
    fn ask(&self, question: Value) -> Asked {
        let mut connection = self.tau.connect();
        connection.begin(1, "agent.ask_user", question);
        Asked(connection)
    }

    #[track_caller]
    fn ask_yesno(&self, title: &str) -> Asked {
        self.ask(json!({"kind": "yesno", "title": title}))
    }

    #[track_caller]
    fn ask_to_run(&self, command: &str) -> Asked {
        self.ask(json!({"kind": "confirm-command", "title": "Run?", "body": command, "offer_always": true}))
    }

    fn pending(&self) -> Vec<Value> {
        self.tau.pending().as_array().unwrap().clone()
    }

    fn service(&self) -> Value {
        let services = self.tau.get("service.list");
        services.as_array().unwrap().iter().find(|service| service["name"] == "telegram").unwrap().clone()
    }

    /// The secret is in the token's file, and in no other, nor in an environment or a command line.
    #[track_caller]
    fn assert_token_is_kept(&self) {
        let holders = self.tau.run(&format!("grep -rlF {SECRET} .")).ok();
        assert_eq!(holders, format!("./state/tau/.telegram/{BOT}.token"));
        for pid in [self.service()["pid"].as_u64().unwrap() as u32, self.tau.focused().pid()] {
            for part in ["environ", "cmdline"] {
                assert!(
                    !String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{part}")).unwrap()).contains(SECRET)
                );
            }
        }
    }
}

/// The text under a message's entity of this type.
fn styled(message: &Value, kind: &str) -> String {
    let entity = message["entities"].as_array().unwrap().iter().find(|entity| entity["type"] == kind).unwrap();
    let [offset, length] = ["offset", "length"].map(|name| entity[name].as_u64().unwrap() as usize);
    String::from_utf16(&Vec::from_iter(text(&message["text"]).encode_utf16())[offset..offset + length]).unwrap()
}
