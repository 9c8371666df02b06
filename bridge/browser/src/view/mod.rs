//! The viewer: the program in a browser pane. It keeps only the address, so it outlives the service and the browser.

mod draw;
mod feed;
mod input;
mod text;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use crossterm::{event, terminal};
use tau_protocol::methods::browser::{PageView, Show, Viewport};

use feed::{Feed, News};
use text::Text;

/// The alternate screen without wrapping, with clicks, drags, focus reports and bracketed paste.
const MODES: &str = "\x1b[?1049h\x1b[?7l\x1b[?1002h\x1b[?1006h\x1b[?1004h\x1b[?2004h";
const RESTORE: &str =
    "\x1b_Ga=d,d=I,i=1,q=2\x1b\\\x1b[?2004l\x1b[?1004l\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?7h\x1b[?25h\x1b[?1049l";
/// tau answers OK while the terminal that was used last shows images.
const IMAGE_QUERY: &str = "\x1b_Ga=q,i=2,s=1,v=1,f=24;AAAA\x1b\\";
/// A cell is taken to be this many CSS pixels high, so that a page's text is about as large as the terminal's.
const CSS_CELL_HEIGHT: f64 = 18.0;

#[derive(Clone, Copy, PartialEq)]
enum Prompt {
    Address,
    Find,
}

struct Viewer {
    feed: Feed,
    view: PageView,
    text: Text,
    cols: usize,
    rows: usize,
    cell_aspect: f64,
    has_images: bool,
    prefers_text: bool,
    /// What the service was last asked for.
    viewport: Option<Viewport>,
    /// What the bar is asking for, and the text so far.
    prompt: Option<(Prompt, String)>,
    /// Whether the next character replaces the prompt's text.
    is_selected: bool,
    /// In the text, whether keys go to the page.
    is_typing: bool,
    /// When and in which cell the mouse last went down, and how many times in a row.
    last_click: Option<(Instant, (u16, u16), u8)>,
    notice: String,
    /// The answer to [`IMAGE_QUERY`] while it arrives, which crossterm gives as keys.
    answer: Option<String>,
    output: String,
    /// The rows as they were last drawn.
    drawn: Vec<String>,
    is_over: bool,
}

/// Shows the caller's pane's page until it is closed.
pub fn view(socket: PathBuf, url: Option<String>) -> io::Result<()> {
    let (sender, news) = mpsc::channel();
    let feed = Feed::start(socket, url, sender.clone())?;
    terminal::enable_raw_mode()?;
    thread::spawn(move || {
        while event::read().is_ok_and(|event| sender.send(News::Input(event)).is_ok()) {}
        sender.send(News::Closed)
    });
    let mut viewer = Viewer::new(feed);
    viewer.measure();
    let mut outcome = Ok(());
    while outcome.is_ok() && !viewer.is_over {
        viewer.draw();
        outcome = write(&std::mem::take(&mut viewer.output));
        let Ok(first) = news.recv() else { break };
        [first].into_iter().chain(news.try_iter()).for_each(|news| viewer.hear(news));
        viewer.ask_for_viewport();
    }
    outcome.and(write(RESTORE)).and(terminal::disable_raw_mode())
}

fn write(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
}

impl Viewer {
    fn new(feed: Feed) -> Self {
        Self {
            feed,
            view: PageView::default(),
            text: Text::default(),
            cols: 80,
            rows: 24,
            cell_aspect: 0.5,
            has_images: false,
            prefers_text: false,
            viewport: None,
            prompt: None,
            is_selected: false,
            is_typing: false,
            last_click: None,
            notice: String::new(),
            answer: None,
            output: MODES.to_owned(),
            drawn: Vec::new(),
            is_over: false,
        }
    }

    fn measure(&mut self) {
        if let Ok(size) = terminal::window_size() {
            (self.cols, self.rows) = (usize::from(size.columns.max(1)), usize::from(size.rows.max(3)));
            if size.width > 0 && size.height > 0 {
                let cell_height = f64::from(size.height) / self.rows as f64;
                self.cell_aspect = f64::from(size.width) / self.cols as f64 / cell_height;
            }
        }
        self.text.wrap(self.cols);
        self.drawn.clear();
        self.output += IMAGE_QUERY;
    }

    fn console_rows(&self) -> usize {
        if self.view.console.is_some() { (self.rows - 2) / 3 } else { 0 }
    }

    /// The rows between the bar and the console or the hints.
    fn page_rows(&self) -> usize {
        self.rows - 2 - self.console_rows()
    }

    fn ask_for_viewport(&mut self) {
        let wanted = (self.has_images && !self.prefers_text).then(|| Viewport {
            width: (self.cols as f64 * self.cell_aspect * CSS_CELL_HEIGHT) as u32,
            height: (self.page_rows() as f64 * CSS_CELL_HEIGHT) as u32,
        });
        if wanted != self.viewport {
            // Only a picture has a use for every move of the mouse.
            self.output += if wanted.is_some() { "\x1b[?1003h" } else { "\x1b[?1003l\x1b[?1002h" };
            self.viewport = wanted;
            self.remove_picture();
            self.send_viewport();
        }
    }

    fn send_viewport(&self) {
        self.feed.send(|surface_id| Show { surface_id, viewport: self.viewport.clone() });
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Input(event) => self.input(event),
            News::View(view, taken) => {
                self.update(*view);
                drop(taken);
            }
            News::Attached => {
                self.notice.clear();
                self.send_viewport();
            }
            News::Failure(cause) => self.notice = cause,
            News::Closed => self.is_over = true,
        }
    }

    fn update(&mut self, mut view: PageView) {
        let page = |url: &str| url.split('#').next().map(str::to_owned);
        if page(&view.page.url) != page(&self.view.page.url) {
            (self.text, self.is_typing) = (Text::default(), false);
        }
        if let Some(lines) = view.lines.take() {
            self.text.set(lines, self.cols);
        }
        if view.searches != self.view.searches {
            self.text.find(&view.query, self.page_rows());
        }
        if view.page.title != self.view.page.title {
            self.output += &format!("\x1b]2;{}\x07", draw::fit(&view.page.title, 200));
        }
        if view.dialog != self.view.dialog && !view.dialog.is_empty() {
            let advice = if view.dialog.contains(" dismissed: ") { "Alt+Y accepts the next. " } else { "" };
            self.notice = format!("{advice}{}", view.dialog);
        }
        let png = view.png.take();
        self.view = view;
        match png {
            _ if self.view.page.crashed => self.remove_picture(),
            Some(png) if self.viewport.is_some() => self.draw_picture(&png),
            _ => {}
        }
    }
}
