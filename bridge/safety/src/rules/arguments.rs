//! A program's arguments, sorted into options and operands whatever their order and spelling.

use super::Rules;

#[derive(Default)]
pub struct Arguments<'a> {
    pub options: Vec<Opt<'a>>,
    pub operands: Vec<Operand<'a>>,
}

pub struct Opt<'a> {
    /// Without dashes. `-rf` is kept as the word `rf` and as the letters `r` and `f`.
    pub name: &'a str,
    pub form: Form,
    pub value: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Letter,
    OneDash,
    TwoDashes,
}

pub struct Operand<'a> {
    pub text: &'a str,
    /// Its place among the arguments.
    pub index: usize,
    /// Follows an option that the rules do not list, and may be its value.
    pub may_be_value: bool,
}

impl<'a> Arguments<'a> {
    pub fn parse(words: &'a [String], rules: &Rules) -> Self {
        let mut arguments = Self::default();
        let (keyed, one_option) = (rules.has("keyed"), rules.has("one-option"));
        let (mut options_ended, mut may_be_value) = (false, false);
        let mut words = words.iter().map(String::as_str).enumerate();
        while let Some((index, word)) = words.next() {
            if word == "--" && arguments.options.last().is_none_or(|option| !option.name.is_empty()) {
                arguments.options.push(Opt { name: "", form: Form::TwoDashes, value: None });
                (options_ended, may_be_value) = (true, false);
            } else if !options_ended && (word.len() > 1 && word.starts_with('-') || keyed && word.contains('=')) {
                may_be_value = !arguments.add_option(word, rules, || words.next().map(|(_, value)| value));
                options_ended = one_option;
            } else {
                arguments.operands.push(Operand { text: word, index, may_be_value });
                may_be_value = false;
            }
        }
        arguments
    }

    /// Words that are all operands, such as those of an SQL statement.
    pub fn of_operands(words: impl IntoIterator<Item = &'a str>) -> Self {
        let operands = words.into_iter().enumerate().map(|(index, text)| Operand { text, index, may_be_value: false });
        Self { options: Vec::new(), operands: operands.collect() }
    }

    /// Says whether the option has its value.
    fn add_option(&mut self, word: &'a str, rules: &Rules, mut next_word: impl FnMut() -> Option<&'a str>) -> bool {
        let (spelled, mut value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let name = spelled.trim_start_matches('-');
        let form = if spelled.len() - name.len() == 1 { Form::OneDash } else { Form::TwoDashes };
        let takes_value = name.len() > 1 && rules.lists("values", spelled);
        if takes_value && value.is_none() {
            value = next_word();
        }
        self.options.push(Opt { name, form, value });
        if form == Form::OneDash && !takes_value {
            let mut seen = [false; 128];
            for (at, letter) in name.char_indices().filter(|(_, letter)| letter.is_ascii()) {
                if std::mem::replace(&mut seen[letter as usize], true) {
                    continue;
                }
                let (name, attached) = (&name[at..=at], &word[at + 2..]);
                if rules.lists("values", &format!("-{letter}")) {
                    let value = if attached.is_empty() { next_word() } else { Some(attached.trim_start_matches('=')) };
                    self.options.push(Opt { name, form: Form::Letter, value });
                    return true;
                }
                self.options.push(Opt { name, form: Form::Letter, value: None });
            }
        }
        value.is_some()
    }

    /// The options that are one of `spellings`, which are separated by `|`.
    pub fn named(&self, spellings: &str) -> impl Iterator<Item = &Opt<'a>> {
        self.options.iter().filter(move |option| spellings.split('|').any(|spelling| option.is(spelling)))
    }

    pub fn has(&self, spellings: &str) -> bool {
        self.named(spellings).next().is_some()
    }

    pub fn values(&self, spellings: &str) -> impl Iterator<Item = &'a str> {
        self.named(spellings).filter_map(|option| option.value)
    }

    /// `--help` alone among the options, or `--version` alone among the arguments.
    pub fn only_ask_for_help(&self) -> bool {
        match self.options.as_slice() {
            [only] => only.is("--help") || only.is("--version") && self.operands.is_empty(),
            _ => false,
        }
    }
}

impl Opt<'_> {
    pub fn is(&self, spelling: &str) -> bool {
        let name = spelling.trim_start_matches('-');
        name == self.name && (spelling.len() == 2 && !name.is_empty()) == (self.form == Form::Letter)
    }

    /// GNU programs and git accept any unambiguous start of a long option.
    pub fn abbreviates(&self, spelling: &str) -> bool {
        self.form == Form::TwoDashes
            && !self.name.is_empty()
            && spelling.strip_prefix("--").is_some_and(|name| name.starts_with(self.name))
    }
}
