//! Answers to a program's questions. No answer repeats text that the program chose, such as its title: that would
//! let any file shown in a pane type at the shell.

use super::Terminal;
use crate::host::Host;
use crate::sgr_writer::write_sgr;
use crate::style::Style;

/// What XTGETTCAP tells: the abilities that `xterm-256color` leaves out. An empty value is a flag.
const CAPABILITIES: [(&str, &str); 12] = [
    ("TN", "xterm-256color"),
    ("name", "xterm-256color"),
    ("Co", "256"),
    ("colors", "256"),
    ("RGB", "8"),
    ("Tc", ""),
    ("Su", ""),
    ("Smulx", "\x1b[4:%p1%dm"),
    ("Setulc", "\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%dm"),
    ("Ss", "\x1b[%p1%d q"),
    ("Se", "\x1b[0 q"),
    ("Ms", "\x1b]52;%p1%s;%p2%s\x07"),
];

impl Terminal {
    /// Sets what colour and size queries answer, and tells a program that asked to hear of changes.
    pub fn set_host(&mut self, host: Host) {
        let old = std::mem::replace(&mut self.host, host);
        if self.modes.theme_reports
            && (Host { cell_pixels: host.cell_pixels, shows_images: host.shows_images, ..old }) != host
        {
            self.report_status(996, true);
        }
        if old.cell_pixels != host.cell_pixels {
            self.report_size_in_band();
        }
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    pub(super) fn report_attributes(&mut self, marker: u8) {
        self.outbox.reply(match marker {
            b'>' => format_args!("\x1b[>1;10;0c"),
            b'=' => format_args!("\x1bP!|00000000\x1b\\"),
            // A VT220 with colour and clipboard writes.
            _ => format_args!("\x1b[?62;22;52c"),
        });
    }

    pub(super) fn report_version(&mut self) {
        self.outbox.reply(format_args!("\x1bP>|tau {}\x1b\\", env!("CARGO_PKG_VERSION")));
    }

    pub(super) fn report_status(&mut self, what: u16, private: bool) {
        let area = self.addressable();
        let (row, col) = (self.caret.row.saturating_sub(area.top) + 1, self.caret.col.saturating_sub(area.left) + 1);
        match (what, private) {
            (5, false) => self.outbox.reply(format_args!("\x1b[0n")),
            (6, false) => self.outbox.reply(format_args!("\x1b[{row};{col}R")),
            (6, true) => self.outbox.reply(format_args!("\x1b[?{row};{col};1R")),
            // No printer, locked function keys and a North American keyboard.
            (15, true) => self.outbox.reply(format_args!("\x1b[?13n")),
            (25, true) => self.outbox.reply(format_args!("\x1b[?21n")),
            (26, true) => self.outbox.reply(format_args!("\x1b[?27;1n")),
            (996, true) => self.outbox.reply(format_args!("\x1b[?997;{}n", if self.host.dark { 1 } else { 2 })),
            _ => {}
        }
    }

    pub(super) fn report_mode(&mut self, mode: u16, private: bool) {
        let state = if private { self.private_mode(mode) } else { self.modes.ansi_switch(mode).copied() };
        let answer = match state {
            Some(true) => 1,
            Some(false) => 2,
            // Graphemes are always clustered.
            None if private && mode == 2027 => 3,
            None => 0,
        };
        self.outbox.reply(format_args!("\x1b[{}{mode};{answer}$y", if private { "?" } else { "" }));
    }

    pub(super) fn report_keyboard_flags(&mut self) {
        self.outbox.reply(format_args!("\x1b[?{}u", self.screen.keyboard_flags));
    }

    pub(super) fn report_modify_other_keys(&mut self) {
        self.outbox.reply(format_args!("\x1b[>4;{}m", self.modes.input.modify_other_keys));
    }

    pub(super) fn report_size_in_band(&mut self) {
        if self.modes.size_reports {
            let (width, height) = self.pixels();
            self.outbox.reply(format_args!("\x1b[48;{};{};{height};{width}t", self.rows, self.cols));
        }
    }

    pub(super) fn window_operation(&mut self, operation: u16, argument: u16) {
        const ICON_ONLY: u16 = 1;
        let (width, height) = self.pixels();
        let (cell_width, cell_height) = self.host.cell_pixels;
        match operation {
            11 => self.outbox.reply(format_args!("\x1b[1t")),
            13 => self.outbox.reply(format_args!("\x1b[3;0;0t")),
            14 | 15 => self.outbox.reply(format_args!("\x1b[{};{height};{width}t", operation - 10)),
            16 => self.outbox.reply(format_args!("\x1b[6;{cell_height};{cell_width}t")),
            18 | 19 => self.outbox.reply(format_args!("\x1b[{};{};{}t", operation - 10, self.rows, self.cols)),
            22 if argument != ICON_ONLY => self.push_title(),
            23 if argument != ICON_ONLY => self.pop_title(),
            _ => {}
        }
    }

    pub(super) fn device_control(&mut self, payload: &[u8]) {
        match payload {
            [b'$', b'q', setting @ ..] => match self.describe_setting(setting) {
                Some(text) => self.outbox.reply(format_args!("\x1bP1$r{text}\x1b\\")),
                None => self.outbox.reply(format_args!("\x1bP0$r\x1b\\")),
            },
            [b'+', b'q', names @ ..] => names.split(|&byte| byte == b';').for_each(|name| self.report_capability(name)),
            _ => {}
        }
    }

    /// DECRQSS: the sequence, without its introducer, that would restore a setting.
    fn describe_setting(&self, setting: &[u8]) -> Option<String> {
        Some(match setting {
            b"m" => {
                let mut sgr = Vec::new();
                write_sgr(&Style::default(), &self.caret.pen.style(), &mut sgr);
                sgr.get(2..).map_or("0m".into(), |params| format!("0;{}", String::from_utf8_lossy(params)))
            }
            b"r" => format!("{};{}r", self.margins.top + 1, self.margins.bottom),
            b"s" => format!("{};{}s", self.margins.left + 1, self.margins.right),
            b" q" => format!("{} q", self.cursor_shape),
            b"\"p" => "62;1\"p".into(),
            b"\"q" => "0\"q".into(),
            b"t" => format!("{}t", self.rows),
            b"*|" => format!("{}*|", self.rows),
            b"$|" => format!("{}$|", self.cols),
            _ => return None,
        })
    }

    fn report_capability(&mut self, asked: &[u8]) {
        match CAPABILITIES.iter().find(|(name, _)| hex(name).as_bytes().eq_ignore_ascii_case(asked)) {
            Some((name, "")) => self.outbox.reply(format_args!("\x1bP1+r{}\x1b\\", hex(name))),
            Some((name, value)) => self.outbox.reply(format_args!("\x1bP1+r{}={}\x1b\\", hex(name), hex(value))),
            None => self.outbox.reply(format_args!("\x1bP0+r\x1b\\")),
        }
    }

    fn pixels(&self) -> (usize, usize) {
        let (width, height) = self.host.cell_pixels;
        (self.cols * usize::from(width), self.rows * usize::from(height))
    }
}

fn hex(text: &str) -> String {
    text.bytes().map(|byte| format!("{byte:02X}")).collect()
}
