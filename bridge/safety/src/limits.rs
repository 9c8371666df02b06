//! The bounds that keep judging linear and its stack shallow. A command past any of them is asked about.

/// Room for a source file written through a here-document.
pub const MAX_BYTES: usize = 1 << 20;
/// Levels of groups, substitutions, wrappers, function calls and shells within one another.
pub const MAX_DEPTH: usize = 64;

/// Variables, braces and functions can multiply a short line, so the work that a line may cause is counted, in bytes
/// handled: this much for each of its own, and `BASE_WORK` besides.
const WORK_PER_BYTE: usize = 64;
const BASE_WORK: usize = 1 << 20;
/// What a step counts for beside its bytes.
const STEP_WORK: usize = 8;

/// Why a command could not be judged to its end.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Syntax(String),
    TooDeep,
    TooMuchWork,
}

pub type Result<T> = std::result::Result<T, Stop>;

impl Stop {
    pub fn why(&self) -> String {
        match self {
            Self::Syntax(fault) => format!("cannot be read as shell: {fault}"),
            Self::TooDeep => format!("nests more than {MAX_DEPTH} levels deep"),
            Self::TooMuchWork => "expands to too much to judge".to_owned(),
        }
    }
}

/// What is left of one judgement's depth and work.
pub struct Budget {
    depth: usize,
    work: usize,
}

impl Budget {
    pub fn for_bytes(bytes: usize) -> Self {
        Self { depth: MAX_DEPTH, work: BASE_WORK + bytes * WORK_PER_BYTE }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.work = self.work.checked_sub(bytes + STEP_WORK).ok_or(Stop::TooMuchWork)?;
        Ok(())
    }

    pub fn descend(&mut self) -> Result<()> {
        self.depth = self.depth.checked_sub(1).ok_or(Stop::TooDeep)?;
        self.spend(0)
    }

    pub fn ascend(&mut self) {
        self.depth += 1;
    }
}
