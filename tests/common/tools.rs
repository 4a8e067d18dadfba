//! Outside programs that some tests need.

use std::fmt::Display;
use std::io::Write;

/// The tool, if it started. Otherwise the test says that it is skipped, or fails if `GCNSAT_REQUIRE_TOOLS` is set.
pub fn or_skip<T>(name: &str, tool: Result<T, impl Display>) -> Option<T> {
    let skip = |error| {
        assert!(std::env::var_os("GCNSAT_REQUIRE_TOOLS").is_none(), "{name} is required: {error}");
        // Unlike `eprintln!`, this is not captured by the test harness.
        let _ = writeln!(std::io::stderr(), "skipped a test that needs {name}: {error}");
    };
    tool.map_err(skip).ok()
}
