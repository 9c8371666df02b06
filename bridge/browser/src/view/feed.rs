//! The viewer's calls, each kind on a thread, so that a slow page never holds up the bar.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use tau_protocol::methods::browser::{Attach, Hold, PageView, Watch};
use tau_protocol::{Client, ClientError, ErrorCode, Method};

const PICTURE_INTERVAL: Duration = Duration::from_millis(33);
const TEXT_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub enum News {
    Input(Event),
    /// The next is fetched once the sender is dropped, so a slow pane gets the latest picture and never a backlog.
    View(Box<PageView>, Sender<()>),
    Attached,
    Failure(String),
    Closed,
}

type Job = Box<dyn FnOnce(&mut Client) -> Result<(), ClientError> + Send>;

pub struct Feed {
    id: String,
    socket: PathBuf,
    jobs: Sender<Job>,
    news: Sender<News>,
}

fn report(news: &Sender<News>, outcome: Result<(), ClientError>) {
    if let Err(error) = outcome {
        let _ = news.send(News::Failure(error.to_string()));
    }
}

impl Feed {
    pub fn start(socket: PathBuf, url: Option<String>, news: Sender<News>) -> io::Result<Self> {
        let mut client = Client::connect(&socket).map_err(io::Error::other)?;
        let mut page = Attach { url, folder: None };
        let id = client.call(&page).map_err(io::Error::other)?.id;
        let (jobs, queued) = mpsc::channel::<Job>();
        let feed = Self { id: id.clone(), socket: socket.clone(), jobs, news: news.clone() };
        let failures = news.clone();
        thread::spawn(move || queued.iter().for_each(|job| report(&failures, job(&mut client))));
        thread::spawn(move || {
            loop {
                match follow(&socket, &id, &mut page, &news) {
                    Err(error) if error.code() != Some(ErrorCode::NotFound) => report(&news, Err(error)),
                    _ => {}
                }
                thread::sleep(RETRY_PAUSE);
            }
        });
        Ok(feed)
    }

    /// Calls a method on our page, after all that were sent before.
    pub fn send<M: Method + Send + 'static>(&self, params: impl FnOnce(Option<String>) -> M) {
        let params = params(Some(self.id.clone()));
        let _ = self.jobs.send(Box::new(move |client| client.call(&params).map(drop)));
    }

    /// For a navigation, which must be able to overtake one that hangs.
    pub fn send_now<M: Method + Send + 'static>(&self, params: impl FnOnce(Option<String>) -> M) {
        let (params, socket, news) = (params(Some(self.id.clone())), self.socket.clone(), self.news.clone());
        thread::spawn(move || report(&news, Client::connect(socket).and_then(|mut it| it.call(&params).map(drop))));
    }
}

/// Passes the page on as it changes, until the service has gone. A new service opens it again as `page` says.
fn follow(socket: &Path, id: &str, page: &mut Attach, news: &Sender<News>) -> Result<(), ClientError> {
    let (mut client, mut holder) = (Client::connect(socket)?, Client::connect(socket)?);
    client.call(page)?;
    let (hold, closing) = (Hold { surface_id: Some(id.to_owned()) }, news.clone());
    thread::spawn(move || holder.call(&hold).map(|_| drop(closing.send(News::Closed))));
    let _ = news.send(News::Attached);
    let mut after = 0;
    loop {
        let view = client.call(&Watch { surface_id: Some(id.to_owned()), after })?;
        let next = Instant::now() + if view.lines.is_some() { TEXT_INTERVAL } else { PICTURE_INTERVAL };
        (after, *page) = (view.version, Attach { url: Some(view.page.url.clone()), folder: view.folder.clone() });
        let (taken, wait) = mpsc::channel();
        let _ = news.send(News::View(Box::new(view), taken));
        let _ = wait.recv();
        thread::sleep(next.saturating_duration_since(Instant::now()));
    }
}
