//! Real programs get the same keys on a bare terminal, in tau, and in tau inside tmux. After each step the three must
//! agree on every cell, its style, and the cursor.

use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::Color;

use crate::support::*;

/// A pane's size on a terminal of 80x24, between its title line and the bar.
const PANE: (u16, u16) = (80, 22);
const OUTER_TMUX: &str =
    "set -g status off; set -g prefix None; set -g exit-unattached on; set -as terminal-features ,*:RGB:usstyle";

/// What a cell shows. A space has no text colour or weight to see.
fn look(terminal: &Terminal, col: usize, row: usize) -> String {
    let cell = terminal.cell(col, row);
    let color = |color| match color {
        Color::Named(named) if (named as usize) < 16 => Color::Indexed(named as u8),
        other => other,
    };
    let flags = cell.flags - Flags::WRAPLINE - Flags::LEADING_WIDE_CHAR_SPACER;
    if flags.contains(Flags::WIDE_CHAR_SPACER) {
        String::new()
    } else if cell.c.is_whitespace() && !flags.intersects(Flags::INVERSE | Flags::ALL_UNDERLINES | Flags::STRIKEOUT) {
        format!("{:?}", color(cell.bg))
    } else {
        format!("{:?} {:?} {:?} {:?} {flags:?}", cell.c, cell.zerowidth(), color(cell.fg), color(cell.bg))
    }
}

/// The first thing that differs between the bare terminal and the pane, which starts a row lower.
fn difference(bare: &Terminal, tau: &Terminal) -> Option<String> {
    let mut cells = (0..PANE.1.into()).flat_map(|row| (0..PANE.0.into()).map(move |col| (col, row)));
    let cell = cells.find_map(|(col, row)| {
        let (wanted, found) = (look(bare, col, row), look(tau, col, row + 1));
        (wanted != found).then(|| format!("at {col},{row}: {wanted}, but {found}"))
    });
    let (wanted, found) = (bare.cursor().map(|(col, row)| (col, row + 1)), tau.cursor());
    cell.or_else(|| (wanted != found).then(|| format!("the cursor: {wanted:?}, but {found:?}")))
}

/// Each step is keys, and text that then shows. With `!` before it, the text must be gone.
#[track_caller]
fn same_everywhere(command: &str, files: &[(&str, &str)], steps: &[(&str, &str)]) {
    let program = command.split(' ').next().unwrap();
    let lines = (1..=200).map(|number| format!("line {number}\t日本語 e\u{301} \x1b[3{}mword\x1b[m\n", number % 8));
    let (coloured, places) = (lines.collect::<String>(), ["sh -i", "tau", "tmux -S outer -f outer.conf new tau"]);
    let runs = places.map(|place| {
        let mut tau = Sandbox::new();
        tau.set_env("COLORTERM", "truecolor");
        tau.use_program(program);
        if program != "tmux" {
            tau.use_program("tmux");
        }
        for (name, contents) in files.iter().chain(&[("outer.conf", OUTER_TMUX), ("lines", &coloured)]) {
            tau.write(name, contents);
        }
        let size = if place == places[0] { PANE } else { (80, 24) };
        let terminal =
            tau.terminal(TerminalOptions { command: place, size, kitty_keyboard: false, ..Default::default() });
        terminal.wait_for(PROMPT);
        terminal.enter(&format!("printf '\\033[H\\033[J'; exec {command}"));
        terminal.wait_for_no("printf");
        (terminal, tau)
    });
    let [(bare, _), nested @ ..] = &runs;
    for (keys, sign) in steps {
        bare.send(keys);
        match sign.strip_prefix('!') {
            Some(gone) => bare.wait_for_no(gone),
            None => bare.wait_for(sign),
        };
        for ((terminal, _), place) in nested.iter().zip(&places[1..]) {
            terminal.send(keys.replace('\x02', "\x02\x02"));
            until(
                || (difference(bare, terminal), place, keys, bare.screen(), terminal.screen()),
                |seen| seen.0.is_none(),
            );
        }
    }
}

#[test]
#[ignore = "second tier"]
fn vim_looks_the_same() {
    let source = "/* 日本語 */\nint main(void) {\n\treturn \"text\"[0] + 42;\n}\n".repeat(30);
    let steps = [
        ("", "int main"),
        (":set number cursorline hlsearch background=dark | colorscheme desert\r", "  4 }"),
        ("\x06\x05\x05", " 40 }"),
        ("/text\r\x1bOB\x1bOA", "/text"),
        ("Onew 界\x1b[200~ pasted\x1b[201~", "界 pasted"),
        ("\x1b", "!INSERT"),
        (":vsplit\r\x16jjl", "VISUAL BLOCK"),
        ("d:set termguicolors\r\x1b[6~\x1b[6~\x02G", "121 }"),
    ];
    same_everywhere("vim --clean main.c", &[("main.c", &source)], &steps);
}

#[test]
#[ignore = "second tier"]
fn less_looks_the_same() {
    let steps = [
        ("", "line 21"),
        (" \x1bOB", "line 43"),
        ("kk\x1b[5~", "line 15"),
        ("/line 15[0-9]\r", "line 160"),
        ("G", "(END)"),
        ("h", "SUMMARY"),
        ("q", "line 200"),
    ];
    same_everywhere("less -R lines", &[], &steps);
}

#[test]
#[ignore = "second tier"]
fn htop_looks_the_same() {
    // No meters, and one process that holds still.
    let settings = "config_reader_min_version=3\nfields=0 1\nheader_layout=two_50_50\ncolumn_meters_0=Blank\n\
                    column_meter_modes_0=2\ncolumn_meters_1=Blank\ncolumn_meter_modes_1=2\nhide_userland_threads=1\nsort_key=0\n";
    let steps = [
        ("", "F10Quit"),
        ("\x1bOQ", "Categories"),
        ("\x1bOB\x1bOB\x1bOB\x1bOB", "Monochromatic"),
        ("\x1b[21~", "!Categories"),
        ("\x1b[17~", "Sort by"),
        ("\x1b", "!Sort by"),
        ("\x1bOP", "Released under"),
    ];
    let owner = Sandbox::new();
    let idle = owner.launch("sleep 600");
    same_everywhere(&format!("htop -p {}", idle.pid()), &[(".config/htop/htoprc", settings)], &steps);
}

#[test]
#[ignore = "second tier"]
fn fzf_looks_the_same() {
    let steps = [
        ("", "200/200"),
        ("19", "20/200"),
        ("9", " 1/200"),
        ("\x7f", "20/200"),
        ("\x1b[A\t", "(1)"),
        ("\x15日本", "> 日本"),
    ];
    for layout in ["--border --preview 'echo {}'", "--height 12 --reverse"] {
        same_everywhere(&format!("fzf --ansi --multi {layout} < lines"), &[], &steps);
    }
}

const LONG_LINE: &str = "echo a line that is long enough to wrap round the edge of an eighty-column screen 日本語 end";

#[test]
#[ignore = "second tier"]
fn zsh_looks_the_same() {
    let settings = "PROMPT='%F{green}%Bzsh%b%f %? > ' RPROMPT='%Sright%s'; bindkey -e; zmodload zsh/complist
                    autoload -U compinit; compinit -u; zstyle ':completion:*' menu select";
    let steps = [
        ("", "zsh 0 >"),
        (LONG_LINE, "end"),
        ("\x01\x1bf more\x05\x02\x02\r", "morea line"),
        ("printf partial; false\r", "zsh 1 >"),
        ("ls file-\t\t", "file-two"),
        ("\r\x15\x12wrap", "bck-i-search: wrap"),
        ("\x07\x0c", "!partial"),
    ];
    same_everywhere("zsh", &[(".zshrc", settings), ("file-one", ""), ("file-two", "")], &steps);
}

#[test]
#[ignore = "second tier"]
fn fish_looks_the_same() {
    // A prompt that leaves its colour on tints whatever fish happens to repaint next.
    let settings = "set fish_greeting; function fish_prompt; echo \"fish $status > \"; end
                    function fish_right_prompt; set_color -r ff8800; echo right; set_color normal; end";
    let steps = [
        ("", "fish 0 >"),
        (LONG_LINE, "end"),
        ("\x01\x1bf more\x05\x02\x02\r", "more a line"),
        ("printf partial; false\r", "fish 1 >"),
        ("cat file-\t", "file-two"),
        ("\t\r\x15print", "> printf partial"),
        ("\x15\x0c", "!partial"),
    ];
    let files = [(".config/fish/config.fish", settings), ("file-one", ""), ("file-two", "")];
    same_everywhere("fish", &files, &steps);
}

#[test]
#[ignore = "second tier"]
fn a_nested_tmux_looks_the_same() {
    let settings = "set -g status-right ''; set -g automatic-rename off; set -g exit-unattached on
                    set -g assume-paste-time 0; set -g default-command 'PS1=in: sh'; set -g copy-mode-position-format back";
    let steps = [
        ("", "in:"),
        ("cat lines\r", "line 200"),
        ("\x02%", "│in:"),
        ("head -40 lines\r", "│line 40"),
        ("\x02oecho left\r", "in:echo left"),
        ("\x02[\x1b[5~", "line 170"),
        ("q", "line 200"),
        ("\x02z", "!│"),
    ];
    same_everywhere("tmux -S inner -f inner.conf new -n work", &[("inner.conf", settings)], &steps);
}
