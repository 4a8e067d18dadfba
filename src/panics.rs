//! Turns a panic into a message, so that a bug met by one DAG costs only that DAG.
//!
//! The first call sets the process's panic hook. Any other panic still goes to the hook that was there before.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Within [`caught`], the report of the last panic.
    static REPORT: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs the work. A panic prints nothing: its place and message are the error.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match REPORT.take() {
            Some(_) => REPORT.set(Some(panic.to_string().replace('\n', " "))),
            None => usual(panic),
        }));
    });
    // A thread of a pool may take up other work while this waits, so calls can nest.
    let outer = REPORT.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let report = REPORT.replace(outer);
    outcome.map_err(|_| report.unwrap_or_default())
}

/// The same, where a panic is to be reported in the place of one DAG's result.
pub fn as_internal_error<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    caught(work).map_err(|panic| format!("internal error: {panic}"))
}
