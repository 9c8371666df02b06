//! Verbs that manage services, and the one that runs a built-in service.

use std::io;

use clap::{Args, Subcommand};
use tau_protocol::methods::service;
use tau_service::Service;

use crate::failure::{Failure, Outcome};
use crate::output::{Printable, default_format, rows};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Services",
    verbs: &[
        verb!("services", services, "List the built-in services and the plugins")
            .examples(&["ht services", "ht services restart screenshot"]),
        verb!("service", service, "Run a built-in service; the server does this").examples(&["ht service screenshot"]),
    ],
};

#[derive(Args)]
struct Services {
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(Subcommand)]
enum Change {
    /// End a service if it runs, and start it
    Restart { name: String },
    /// End a service until its next use
    Stop { name: String },
}

fn services(session: &mut Session, Services { change }: Services) -> Outcome {
    match change {
        Some(Change::Restart { name }) => session.show(&service::Restart { name }),
        Some(Change::Stop { name }) => session.show(&service::Stop { name }),
        None => session.show_as(&service::List {}, |services| {
            let width = services.iter().map(|service| service.name.len()).max().unwrap_or(0);
            rows(services.iter().map(|service| {
                let (kind, state) =
                    (if service.plugin { "plugin" } else { "built in" }, default_format(&service.state));
                let note = service.pid.map(|pid| format!("pid {pid}")).or(service.error.clone()).unwrap_or_default();
                format!("{:width$}  {kind:8}  {state:10}  {}", service.name, Printable(&note)).trim_end().to_owned()
            }))
        }),
    }
}

#[derive(Args)]
struct Named {
    name: String,
}

type Main = fn(Service) -> io::Result<()>;

fn service(_: &mut Session, Named { name }: Named) -> Outcome {
    macro_rules! mains {
        ($($name:literal => $main:path, $row:expr;)*) => { &[$(($name, $main)),*] };
    }
    let mains: &[(&str, Main)] = tau_protocol::for_each_service!(mains);
    let found = mains.iter().find(|(known, _)| *known == name);
    let (_, main) = found.ok_or_else(|| Failure::error(format_args!("there is no built-in service {name}")))?;
    Service::inherit().and_then(main).map_err(Failure::error)
}
