//! Tests through the real binary, with real programs.

mod cases;
mod confinement;
mod languages;
mod limits;
mod run;
mod solve;
mod support;
