//! Runs a solution on a case, and turns what happened into a verdict.

mod action;
mod call;
mod dialogue;
mod facts;
mod files;
mod interact;
mod judged;
mod protocol;
mod rule_on;
mod tool_folder;
mod tools;
mod trial;
mod worker;

pub use action::{Action, Ready};
use files::open;
use judged::Judged;
use rule_on::judge;
pub use tools::{Built, Interrupted, Tools};
pub use trial::OVERRUN;
use trial::Trial;
pub use worker::Worker;
