//! Outcomes to marks. Nothing else decides what a student gets.

pub mod score;
