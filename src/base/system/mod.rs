//! The few things about files that differ between systems.
