//! Agents: their states, prompting them, and the real programs.

mod offline;
