//! What the integration tests share. Each test binary uses only part of it.
#![allow(dead_code)]

pub mod evaluate;
pub mod random;
pub mod shapes;
pub mod tools;
