//! Listening to Telegram.

use std::fs::{File, TryLockError};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use tau_protocol::methods::telegram::BotState;

use crate::health::Urgency;
use crate::mirror::Input;
use crate::{Api, Bot, Failure, files, pace};

/// Each poll ends the other listener's, so asking sooner would only take turns with it.
const CONFLICT_PAUSE: Duration = Duration::from_secs(60);
/// For a server that ends a long poll at once, with nothing.
const MIN_EMPTY_POLL: Duration = Duration::from_secs(1);

/// Waits until no other server of this user listens to the bot, since the two would take each other's answers.
fn claim(bot: &Bot) -> io::Result<File> {
    let path = files::shared(&format!("{}.lock", bot.settings.bot_id));
    files::folder_for(&path)?;
    let file = File::create(path)?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let why = "another tau server listens to this bot, so this one mirrors no questions until that stops";
        bot.health.fail(BotState::Conflict, why.into(), Urgency::Lasting);
        file.lock()?;
    }
    Ok(file)
}

pub fn run(bot: &Bot, api: &Api) {
    let _claim = claim(bot).inspect_err(|error| eprintln!("cannot tell whether another server listens: {error}"));
    let _ = bot.mirror.send(Input::Listening);
    let (mut offset, mut failures, mut is_online, mut is_named) = (None, 0, false, false);
    loop {
        let began = Instant::now();
        let named = if is_named { Ok(()) } else { api.username().map(|name| bot.health.name_bot(name)) };
        is_named = named.is_ok();
        // The first poll does not wait, so that the state is known at once.
        let failure = match named.and_then(|()| api.updates(&mut offset, is_online)) {
            Ok(updates) => {
                if !is_online {
                    bot.health.polling();
                    let _ = bot.mirror.send(Input::Online);
                } else {
                    failures = 0;
                    if updates.is_empty() {
                        thread::sleep(MIN_EMPTY_POLL.saturating_sub(began.elapsed()));
                    }
                }
                is_online = true;
                // The next poll makes Telegram forget these, so they are dealt with first.
                let (done, wait) = mpsc::channel();
                let _ = bot.mirror.send(Input::Updates(updates, done));
                let _ = wait.recv();
                continue;
            }
            Err(failure) => failure,
        };
        (failures, is_online) = (failures + 1, false);
        let urgency = if failures > 1 { Urgency::Lasting } else { Urgency::Passing };
        let (state, urgency, pause) = match failure {
            Failure::BadToken => {
                let why = format!("{failure}; run `ht telegram setup`");
                return bot.health.fail(BotState::Error, why, Urgency::NeedsUser);
            }
            // The first may be with the last poll of a service that has just ended.
            Failure::Conflict(_) if failures == 1 => (BotState::Conflict, urgency, pace::backoff(failures)),
            Failure::Conflict(_) => (BotState::Conflict, urgency, CONFLICT_PAUSE),
            Failure::Wait(pause) => (BotState::Error, urgency, pause),
            Failure::Outage(_) | Failure::Rejected(_) => (BotState::Error, urgency, pace::backoff(failures)),
        };
        bot.health.fail(state, failure.to_string(), urgency);
        thread::sleep(pause);
    }
}
