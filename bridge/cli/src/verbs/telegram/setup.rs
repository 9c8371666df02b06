//! `ht telegram setup`: the token, the pairing, a test message, the settings, and the user's approval of those.

use std::io::{self, IsTerminal};

use tau_hosts::setup::Plan;
use tau_protocol::config::{Config, Telegram};
use tau_protocol::methods::question::{AskPending, Question};
use tau_protocol::methods::{config, events, telegram};
use tau_protocol::text::visible;
use tau_protocol::{Client, ClientError, EventKind};
use tau_telegram::{Api, Token, setup};

use super::prompt;
use crate::failure::{Failure, Outcome};
use crate::session::Session;

pub fn run(session: &mut Session) -> Outcome {
    let before = Config::load().map_err(Failure::error)?.telegram;
    if before.api_url != Telegram::default().api_url {
        eprintln!("config.toml names the Bot API server {}, which will get the token.\n", before.api_url);
    }
    let (token, api, username) = choose_bot(&before)?;
    let mut settings = Telegram { enabled: true, bot_id: token.bot_id, ..before.clone() };
    if settings.bot_id != before.bot_id {
        // A bot cannot write to somebody who has not started it.
        settings.users.clear();
    }
    if settings.users.is_empty() || prompt::confirm(&format!("Heard now: {:?}. Add an account?", settings.users))? {
        if before.enabled && before.bot_id == settings.bot_id {
            eprintln!("   Setup now listens to the bot, so a running tau reports a conflict until it has finished.");
        }
        let user = pair(&api, &username)?;
        setup::send_test(&api, user).map_err(|why| Failure::error(format_args!("the test message failed: {why}")))?;
        eprintln!("   Sent a test message.");
        settings.users.retain(|&listed| listed != user);
        settings.users.push(user);
    }
    save(&token, &settings)?;
    let is_running = put_in_force(session, &settings)?;
    let result = serde_json::json!({"bot": username, "users": settings.users, "running": is_running});
    let when = if is_running { "now go" } else { "will go, once tau runs," };
    session.print(&result, |_| format!("Done. Questions {when} to @{username}."))
}

fn choose_bot(settings: &Telegram) -> Result<(Token, Api, String), Failure> {
    eprintln!("1. In Telegram, send /newbot to @BotFather, and paste the token that it gives you.");
    let saved = Token::read(settings.bot_id).ok();
    let prompt =
        if saved.is_some() { "   Token (not shown; Enter keeps the saved one): " } else { "   Token (not shown): " };
    loop {
        let typed = prompt::secret(prompt)?;
        let token = saved.clone().filter(|_| typed.trim().is_empty()).map_or_else(|| Token::parse(&typed), Ok);
        let checked = token.map_err(String::from).and_then(|token| {
            let api = Api::new(settings, token.clone());
            let username = api.username().map_err(|why| why.to_string())?;
            Ok((token, api, visible(&username).into_owned()))
        });
        match checked {
            Ok(bot) => {
                eprintln!("   That is @{}.", bot.2);
                return Ok(bot);
            }
            Err(why) if io::stdin().is_terminal() => eprintln!("   Try again: {why}."),
            Err(why) => return Err(Failure::error(why)),
        }
    }
}

fn pair(api: &Api, username: &str) -> Result<u64, Failure> {
    let code = setup::pairing_code();
    eprintln!("\n2. Open this link and press Start, or send the code {code} to @{username}:");
    eprintln!("   https://t.me/{username}?start={code}");
    let person = setup::pair(api, &code).map_err(Failure::error)?;
    let person = person.ok_or_else(|| Failure::error("nobody sent the code in ten minutes; nothing was changed"))?;
    let handle = person.username.map(|name| format!("@{name}, ")).unwrap_or_default();
    let question = format!("   It came from {} ({handle}id {}). Is that you?", person.name, person.id);
    match prompt::confirm(&visible(&question))? {
        true => Ok(person.id),
        false => Err(Failure::refused("Nothing was changed.")),
    }
}

fn save(token: &Token, settings: &Telegram) -> Outcome {
    let mut plan = Plan::default();
    let planned = plan.edit(Config::path(), |text, changes| {
        changes.push("~ telegram".into());
        Ok(setup::configure(text, settings)?)
    });
    planned.map_err(|error| Failure::error(format_args!("{error:#}")))?;
    let path = Token::path(token.bot_id);
    token.save().map_err(|error| Failure::error(format_args!("cannot write {}: {error}", path.display())))?;
    plan.apply().map_err(|error| Failure::error(format_args!("{error:#}")))?;
    eprintln!("\n3. The token is in {}, for you only.", path.display());
    eprintln!("   The settings are in {}.", Config::path().display());
    Ok(())
}

/// The server's own question about `[telegram]`.
fn is_about_telegram(question: &Question) -> bool {
    question.asker == "tau" && question.asked.title == Telegram::QUESTION
}

/// Waits until a running server uses the settings. Says whether there is one.
fn put_in_force(session: &mut Session, settings: &Telegram) -> Result<bool, Failure> {
    let filter = events::Subscribe { kinds: vec![EventKind::QuestionResolved], surface_id: None };
    let mut events = match Client::connect(&session.socket) {
        Err(ClientError::NoServer(_)) => return Ok(false),
        connected => connected?.subscribe(filter)?,
    };
    session.call(&config::Reload {})?;
    let mut told = None;
    // The question is looked for first: one that is approved between the two calls then shows as in force.
    loop {
        let question = session.call(&AskPending::default())?.pending.into_iter().find(is_about_telegram);
        if session.call(&config::Get {})?["telegram"] == serde_json::json!(settings) {
            session.call(&telegram::Restart {})?;
            return Ok(true);
        }
        let refused = "Not approved, so tau keeps its old settings. `tau config reload` asks again.";
        let id = question.ok_or_else(|| Failure::refused(refused))?.request_id;
        if told.replace(id).is_none() {
            eprintln!(
                "\n4. tau asks you to approve the change. Press its prefix (Ctrl+B) and then a, or outside tau run:"
            );
            eprintln!("   ht ask answer {id} run");
        }
        events.next().ok_or_else(|| Failure::error("the server has stopped"))??;
    }
}
