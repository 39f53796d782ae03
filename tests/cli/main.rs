//! Tests through the real binary, with real programs.

mod assignments;
mod beside;
mod browser;
mod cases;
mod causes;
mod checkers;
mod confinement;
mod extras;
mod grade;
mod intake;
mod languages;
mod limits;
mod machine;
mod manual;
mod packages;
mod page;
mod programs;
mod proof;
mod results;
mod run;
mod shards;
mod similar;
mod snapshots;
mod solve;
mod stress;
mod support;
