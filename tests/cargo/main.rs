//! What a user sees from cargo and rustc. Each test builds a small crate of its own.

mod clean_code;
mod features;
mod libraries;
mod mistakes;
mod no_driver;
mod project;
mod rebuilds;
mod surface;

#[path = "../support/listing.rs"]
mod listing;
