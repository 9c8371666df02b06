//! The `[safety]` settings in force.
//!
//! They are the server's, since it holds back a change that loosens them until the user approves.

use std::fs;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use tau_protocol::config::Config;
use tau_protocol::methods::config;
use tau_safety::Safety;

use crate::{Context, lock, settings};

/// By this long after a save, the server has read the file.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

/// The server's last answer, and when config.toml had been saved then.
#[derive(Default)]
struct Served(Option<(Option<SystemTime>, Safety)>);

pub fn current(context: &Context) -> Safety {
    #[derive(Deserialize)]
    struct Sections {
        safety: Safety,
    }
    let saved = saved_at();
    let is_settled = saved.is_none_or(|saved| saved.elapsed().is_ok_and(|age| age > SETTLED_AFTER));
    let served = context.call_as::<_, Sections>(&config::Get {});
    let is_lasting = is_settled && served.is_ok();
    let mut safety = served.map_or_else(|_| context.config.safety.clone(), |served| served.safety);
    settings::apply_to_safety(&mut safety, &context.env);
    lock(&context.state::<Mutex<Served>>()).0 = is_lasting.then(|| (saved, safety.clone()));
    safety
}

/// Settings at least as strict as the current ones, with no call to the server: only a save can tighten them.
pub fn remembered(context: &Context) -> Option<Safety> {
    let (saved, safety) = lock(&context.state::<Mutex<Served>>()).0.clone()?;
    (saved == saved_at()).then_some(safety)
}

fn saved_at() -> Option<SystemTime> {
    fs::metadata(Config::path()).and_then(|file| file.modified()).ok()
}
