//! Tests through the real binary, in one executable so that it links once.

mod solve;
mod support;
