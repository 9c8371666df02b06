//! What a running verb works with: the options that all verbs share, and the connection.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches};
use serde::Serialize;
use tau_protocol::{Client, Method, paths};

use crate::failure::{Failure, Outcome};
use crate::output;

pub struct Session {
    pub socket: PathBuf,
    pub json: bool,
    /// Opened by the first call, since some verbs need no server.
    client: Option<Client>,
}

impl Session {
    pub fn options() -> [Arg; 2] {
        [
            Arg::new("json").long("json").short('j').action(ArgAction::SetTrue).help("Print JSON"),
            Arg::new("server")
                .short('L')
                .value_name("NAME")
                .value_parser(paths::server_name)
                .help("Talk to the server that `tau -L NAME` started"),
        ]
        .map(|option| option.global(true).help_heading("Common options"))
    }

    pub fn new(matches: &ArgMatches) -> Self {
        Self {
            socket: paths::socket_path(matches.get_one::<String>("server").map(String::as_str)),
            json: matches!(matches.try_get_one("json"), Ok(Some(true))),
            client: None,
        }
    }

    pub fn client(&mut self) -> Result<&mut Client, Failure> {
        match &mut self.client {
            Some(client) => Ok(client),
            unopened => Ok(unopened.insert(Client::connect(&self.socket)?)),
        }
    }

    pub fn call<M: Method>(&mut self, params: &M) -> Result<M::Output, Failure> {
        Ok(self.client()?.call(params)?)
    }

    /// Calls a method and prints its result in the default format.
    pub fn show<M: Method>(&mut self, params: &M) -> Outcome {
        self.show_as(params, output::default_format)
    }

    /// Calls a method and prints its result as `format` has it, or as JSON.
    pub fn show_as<M: Method>(&mut self, params: &M, format: impl FnOnce(&M::Output) -> String) -> Outcome {
        let result = self.call(params)?;
        self.print(&result, format)
    }

    /// Prints a value as `format` has it, or as JSON.
    pub fn print<T: Serialize>(&self, value: &T, format: impl FnOnce(&T) -> String) -> Outcome {
        output::print(if self.json { output::json(value) } else { format(value) })
    }
}
