//! The live page, on loopback behind a token. Each connection has a thread, and each open page follows the file itself.

use std::collections::HashSet;
use std::io::{self, BufWriter, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::{PageRow, files, write_page, write_update};
use crate::json::write_inert;
use crate::library::random_hex;
use crate::live::accept_patiently;
use crate::project::Catalog;
use crate::session::Session;
use crate::text::Text;
use crate::watch::Watch;
use crate::{Transcript, entry};

/// How long a request may take to arrive, and how large it may be.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_REQUEST: usize = 32 << 10;
/// A stream of tokens is sent in at most this many updates a second.
const UPDATE_RATE: u32 = 20;

pub struct Server {
    listener: TcpListener,
    token: String,
    file: PathBuf,
    leaf: Option<String>,
    root: PathBuf,
    catalog: Catalog,
    tau_socket: PathBuf,
    /// The child sessions that a shown transcript has named. No other session is served.
    children: Mutex<HashSet<Text>>,
}

impl Server {
    /// Port 0 takes a free one.
    pub fn bind(file: &Path, leaf: Option<&str>, catalog: Catalog, tau_socket: &Path, port: u16) -> io::Result<Self> {
        if leaf.is_some() {
            Transcript::open(file, leaf, Catalog::default())?;
        }
        Ok(Self {
            root: Session::open_header(file).map_err(io::Error::other)?.header().cwd.clone().into(),
            listener: TcpListener::bind((Ipv4Addr::LOCALHOST, port))
                .map_err(|error| io::Error::other(format!("cannot listen on port {port}: {error}")))?,
            token: random_hex()?,
            file: file.to_owned(),
            leaf: leaf.map(str::to_owned),
            catalog,
            tau_socket: tau_socket.to_owned(),
            children: Mutex::default(),
        })
    }

    pub fn url(&self) -> io::Result<String> {
        Ok(format!("http://{}/{}/", self.listener.local_addr()?, self.token))
    }

    pub fn run(self) -> ! {
        let server = Arc::new(self);
        loop {
            let (connection, server) = (accept_patiently(|| server.listener.accept()), server.clone());
            // A failure here is a page that has gone away, or that will ask again.
            let _ = thread::Builder::new().spawn(move || server.answer(&connection.0));
        }
    }

    fn answer(&self, connection: &TcpStream) -> io::Result<()> {
        let address = read_request(connection)?;
        let mut output = BufWriter::new(connection);
        let (path, query) = address.split_once('?').unwrap_or((&address, ""));
        let (token, route) = path.trim_start_matches('/').split_once('/').unwrap_or_default();
        // Hashed, so the time that the comparison takes says nothing of the token.
        if Sha256::digest(token) != Sha256::digest(&self.token) {
            return refuse(&mut output, "403 Forbidden", "Open the address that `ht transcript serve` printed.");
        }
        let parameter = |name: &str| {
            let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
            Some(percent_encoding::percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy().into_owned())
        };
        match route {
            "" => write_head(&mut output, "200 OK", "text/html").and_then(|()| write_page(None, &mut output)),
            "updates" => {
                write_head(&mut output, "200 OK", "text/event-stream")?;
                self.stream(parameter("child"), connection, &mut output).or_else(|error| {
                    write!(output, "event: failure\ndata: {}\n\n", serde_json::Value::from(error.to_string()))
                })
            }
            "file" => {
                let (base, link) = (parameter("base").unwrap_or_default(), parameter("path").unwrap_or_default());
                match files::preview(&self.root, Path::new(&base), &link) {
                    Ok(row) => write_head(&mut output, "200 OK", "application/json")
                        .and_then(|()| write_inert(&mut output, &PageRow::new(0, &row))),
                    Err(why) => refuse(&mut output, "404 Not Found", &why),
                }
            }
            _ => refuse(&mut output, "404 Not Found", "There is no such page."),
        }
    }

    fn children(&self) -> std::sync::MutexGuard<'_, HashSet<Text>> {
        tau_protocol::lock(&self.children)
    }

    fn stream(&self, child: Option<String>, connection: &TcpStream, output: &mut impl Write) -> io::Result<()> {
        let (file, leaf) = match child {
            None => (self.file.clone(), self.leaf.as_deref()),
            Some(child) if self.children().contains(&Text::from(&*child)) => (self.root.join(child), None),
            Some(child) => return Err(io::Error::other(format!("{child} is not a child of this session"))),
        };
        let mut transcript = Transcript::open(&file, leaf, self.catalog.clone())?;
        // `None` says that the page has closed.
        let (sender, wakes) = mpsc::channel();
        let (closed, mut reader) = (sender.clone(), connection.try_clone()?);
        let _watch = Watch::start(&file, &self.tau_socket, move |update| drop(sender.send(Some(update))))?;
        reader.set_read_timeout(None)?;
        thread::spawn(move || {
            let _ = io::copy(&mut reader, &mut io::sink());
            closed.send(None).ok()
        });
        while let Some(updates) = wakes.iter().take(1).chain(wakes.try_iter()).collect::<Option<Vec<_>>>() {
            transcript.catch_up(updates.into_iter().flatten())?;
            let changed = transcript.take_changes();
            self.children().extend(changed.iter().flat_map(|&index| children(&transcript.entries()[index])));
            output.write_all(b"data: ")?;
            write_update(&transcript, &changed, output)?;
            output.write_all(b"\n\n")?;
            output.flush()?;
            thread::sleep(Duration::from_secs(1) / UPDATE_RATE);
        }
        Ok(())
    }
}

fn children(entry: &entry::Entry) -> impl Iterator<Item = Text> {
    let tasks = entry.tool().and_then(|tool| tool.subagent.as_ref()).into_iter().flat_map(|it| &it.tasks);
    tasks.filter_map(|task| Some(task.child_session.as_ref()?.path.clone()))
}

/// The path and query of a GET.
fn read_request(mut connection: &TcpStream) -> io::Result<String> {
    connection.set_read_timeout(Some(PATIENCE))?;
    let (mut bytes, mut length) = (vec![0; MAX_REQUEST], 0);
    loop {
        match connection.read(&mut bytes[length..])? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => length += read,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if request.parse(&bytes[..length]).map_err(io::Error::other)?.is_complete() {
            return Ok(request.path.filter(|_| request.method == Some("GET")).unwrap_or_default().to_owned());
        }
    }
}

fn write_head(output: &mut impl Write, status: &str, content_type: &str) -> io::Result<()> {
    write!(
        output,
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}; charset=utf-8\r\nCache-Control: no-store\r\n\
         X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\nReferrer-Policy: no-referrer\r\n\
         Connection: close\r\n\r\n"
    )
}

fn refuse(output: &mut impl Write, status: &str, why: &str) -> io::Result<()> {
    write_head(output, status, "text/plain")?;
    output.write_all(why.as_bytes())
}
