//! One reader for each way of laying out a problem. Each yields the same `Problem`.

pub mod built_in;
pub mod kattis;
pub mod layout;
pub mod plain;
