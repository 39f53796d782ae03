//! Tests through the real binary, with real programs.

mod browser;
mod cases;
mod checkers;
mod confinement;
mod grade;
mod intake;
mod languages;
mod limits;
mod machine;
mod manual;
mod packages;
mod page;
mod programs;
mod results;
mod run;
mod shards;
mod similar;
mod snapshots;
mod solve;
mod stress;
mod support;
