//! One man page, as it is being written.

use roff::{Inline, Roff, bold, roman};

pub struct Page {
    pub name: String,
    section: u8,
    roff: Roff,
}

impl Page {
    pub(crate) fn new(name: &str, section: u8, summary: &str) -> Self {
        let mut page = Self { name: name.to_owned(), section, roff: Roff::new() };
        let source = format!("tau {}", tau_protocol::VERSION);
        // The space stands for the date, which would make every build's page differ.
        page.roff.control("TH", [&*name.to_uppercase(), &section.to_string(), " ", &source]);
        page.heading("NAME").roff.text([roman(format!("{name} - {summary}"))]);
        page
    }

    /// Such as `tau.1`.
    pub fn file_name(&self) -> String {
        format!("{}.{}", self.name, self.section)
    }

    pub(crate) fn folder(&self) -> String {
        format!("man{}", self.section)
    }

    pub fn render(&self) -> String {
        // Written as escapes, other characters also reach a formatter that expects ASCII.
        let escape = |c: char| if c.is_ascii() { c.to_string() } else { format!("\\[u{:04X}]", u32::from(c)) };
        self.roff.render().chars().map(escape).collect()
    }

    pub(crate) fn heading(&mut self, title: &str) -> &mut Self {
        self.roff.control("SH", [title]);
        self
    }

    pub(crate) fn subheading(&mut self, title: &str) -> &mut Self {
        self.roff.control("SS", [title]);
        self
    }

    /// Paragraphs, of which one with indented lines keeps its line breaks.
    pub(crate) fn prose(&mut self, text: &str) -> &mut Self {
        for paragraph in text.split("\n\n").filter(|paragraph| !paragraph.is_empty()) {
            self.roff.control("PP", []);
            if paragraph.contains("\n ") {
                self.roff.control("nf", []).text([roman(paragraph)]).control("fi", []);
            } else {
                self.roff.text(marked(paragraph));
            }
        }
        self
    }

    pub(crate) fn item(&mut self, term: &str, meaning: &str) -> &mut Self {
        self.roff.control("TP", []).text([bold(term)]).text(marked(meaning));
        self
    }

    /// The closing sections, which all the pages share.
    pub(crate) fn finish(mut self) -> Self {
        self.heading("ENVIRONMENT")
            .item("HT_SOCKET_PATH", "The server's socket, unless `-L` is given. It is set in every pane.")
            .item("HT_SURFACE", "In a pane, the id of its surface.");
        self.heading("FILES")
            .item("~/.config/tau/", "`config.toml`, `themes/` and `layouts/`. It follows `XDG_CONFIG_HOME`.")
            .item("~/.local/state/tau/", "Each server's log and saved layout. It follows `XDG_STATE_HOME`.");
        let own = format!("{}({})", self.name, self.section);
        let others = Vec::from_iter(["tau(1)", "ht(1)", "tau-config(5)"].into_iter().filter(|page| *page != own));
        self.heading("SEE ALSO").prose(&others.join(", "));
        self
    }
}

/// One line, in which what stands between backticks is bold.
fn marked(text: &str) -> Vec<Inline> {
    let line = text.replace('\n', " ");
    let parts = line.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    parts.map(|(index, part)| if index % 2 == 1 { bold(part) } else { roman(part) }).collect()
}
