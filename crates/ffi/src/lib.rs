//! Scanlore for C and C++. `include/scanlore.h` is generated from this crate, and docs/c.md has its rules.
//!
//! # Safety
//! A pointer is null, or points to as much as its type and count say, which nothing changes during the call. A handle
//! is one that this library made and has not freed.

#![allow(unsafe_code, reason = "this is the boundary to C")]
#![allow(clippy::missing_safety_doc, reason = "one contract holds for all functions")]
#![allow(unreachable_pub, reason = "the symbols are exported by name")]

mod arguments;
mod catalogue;
mod discovery;
mod frame;
mod model;
mod points;
mod search;
mod status;
mod tracker;
