//! The table of methods. A method is its params struct, declared in the file of its area and listed here.
//!
//! Doc comments on these types are the text of the JSON Schema and of docs/methods.md.

use std::borrow::Cow;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Makes a struct a method: `method!(Ping, "system.ping", reads -> Pong)`, or `changes` if it must not run twice.
/// With `, by "NAME"` at the end, the server forwards it to that built-in service.
macro_rules! method {
    ($params:ty, $name:literal, $effect:ident -> $output:ty, by $service:literal) => {
        method!($params, $name, $effect -> $output);
        impl $crate::services::Forwarded for $params {
            const SERVICE: &'static str = $service;
        }
    };
    ($params:ty, $name:literal, $effect:ident -> $output:ty) => {
        impl $crate::Method for $params {
            const NAME: &'static str = $name;
            const READ_ONLY: bool = method!(@$effect);
            type Output = $output;
        }
    };
    (@reads) => {
        true
    };
    (@changes) => {
        false
    };
}

pub mod action;
pub mod agent;
pub mod arrange;
pub mod browser;
pub mod cells;
pub mod chart;
pub mod client;
pub mod config;
pub mod events;
pub mod history;
pub mod layout;
pub mod notification;
pub mod output;
pub mod pane;
pub mod plan;
pub mod process;
pub mod question;
pub mod run;
pub mod service;
pub mod shell;
pub mod sidebar;
pub mod surface;
pub mod system;
pub mod telegram;
pub mod widget;
pub mod workspace;

/// Calls `callback! { Params, Params, … }` with the params type of every method.
#[macro_export]
macro_rules! for_each_method {
    ($callback:ident) => {
        $callback! {
            $crate::methods::system::Ping,
            $crate::methods::system::Version,
            $crate::methods::system::Identify,
            $crate::methods::system::Capabilities,
            $crate::methods::system::Health,
            $crate::methods::system::Tree,
            $crate::methods::system::Status,
            $crate::methods::system::Shutdown,
            $crate::methods::system::Upgrade,

            $crate::methods::workspace::List,
            $crate::methods::workspace::Current,
            $crate::methods::workspace::Create,
            $crate::methods::workspace::Select,
            $crate::methods::workspace::Close,
            $crate::methods::workspace::Rename,
            $crate::methods::workspace::Next,
            $crate::methods::workspace::Previous,

            $crate::methods::pane::List,

            $crate::methods::surface::List,
            $crate::methods::surface::Split,
            $crate::methods::surface::Spawn,
            $crate::methods::surface::Close,
            $crate::methods::surface::Focus,
            $crate::methods::surface::Rename,
            $crate::methods::surface::Resize,
            $crate::methods::surface::ResizeSplit,
            $crate::methods::surface::Zoom,
            $crate::methods::surface::Swap,
            $crate::methods::surface::SendText,
            $crate::methods::surface::SendKey,
            $crate::methods::surface::ReadText,
            $crate::methods::surface::Wait,
            $crate::methods::run::RunLine,

            $crate::methods::agent::Report,
            $crate::methods::agent::List,
            $crate::methods::agent::Explain,
            $crate::methods::agent::Launch,
            $crate::methods::agent::Prompt,
            $crate::methods::agent::Wait,
            $crate::methods::output::Subscribe,
            $crate::methods::output::Unsubscribe,
            $crate::methods::cells::ReadSurface,
            $crate::methods::cells::ReadScreen,
            $crate::methods::cells::Screenshot,

            $crate::methods::arrange::Attach,
            $crate::methods::arrange::Background,
            $crate::methods::arrange::Move,
            $crate::methods::arrange::SetFloat,
            $crate::methods::arrange::Note,
            $crate::methods::arrange::LayOut,
            $crate::methods::arrange::Synchronize,
            $crate::methods::process::GetMetadata,
            $crate::methods::process::WaitReady,
            $crate::methods::process::OpenPort,
            $crate::methods::process::KillPort,
            $crate::methods::process::KillPid,
            $crate::methods::process::RunScript,

            $crate::methods::sidebar::SetStatus,
            $crate::methods::sidebar::ClearStatus,
            $crate::methods::sidebar::SetProgress,
            $crate::methods::sidebar::ClearProgress,
            $crate::methods::sidebar::Log,
            $crate::methods::sidebar::Get,

            $crate::methods::plan::Set,
            $crate::methods::plan::Update,
            $crate::methods::plan::Complete,
            $crate::methods::plan::Clear,
            $crate::methods::plan::List,

            $crate::methods::widget::Widget,
            $crate::methods::widget::Remove,
            $crate::methods::widget::List,
            $crate::methods::chart::Follow,

            $crate::methods::notification::Create,
            $crate::methods::notification::List,
            $crate::methods::notification::Clear,
            $crate::methods::notification::Dismiss,
            $crate::methods::question::AskUser,
            $crate::methods::question::AskPending,
            $crate::methods::question::AskAnswer,
            $crate::methods::question::AskCancel,
            $crate::methods::question::MayApprove,

            $crate::methods::layout::Open,
            $crate::methods::layout::Export,

            $crate::methods::config::Get,
            $crate::methods::config::Reload,

            $crate::methods::history::Search,
            $crate::methods::history::Clear,
            $crate::methods::history::Recover,

            $crate::methods::action::List,
            $crate::methods::action::Run,

            $crate::methods::events::Subscribe,

            $crate::methods::shell::Start,
            $crate::methods::shell::Act,
            $crate::methods::shell::Wait,
            $crate::methods::shell::Acknowledge,

            $crate::methods::service::List,
            $crate::methods::service::Restart,
            $crate::methods::service::Stop,
            $crate::methods::service::Keep,
            $crate::methods::service::Kept,
            $crate::methods::service::Report,

            $crate::methods::telegram::Status,
            $crate::methods::telegram::Chats,
            $crate::methods::telegram::History,
            $crate::methods::telegram::Send,
            $crate::methods::telegram::Restart,

            $crate::methods::client::Attach,
            $crate::methods::client::Terminal,
            $crate::methods::client::Resize
        }
    };
}

pub trait Method: Serialize + DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    /// Whether the call is safe to repeat after a lost connection.
    const READ_ONLY: bool;
    type Output: Serialize + DeserializeOwned + JsonSchema;

    /// The params for repeating the call `elapsed` after it began, if they differ.
    fn resumed(&self, _elapsed: Duration) -> Option<Self> {
        None
    }
}

/// The result of a method with nothing to report: `"OK"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Done;

impl Serialize for Done {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str("OK")
    }
}

impl<'de> Deserialize<'de> for Done {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}

impl JsonSchema for Done {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Done".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "const": "OK" })
    }
}
