//! Which code of a program can run.
