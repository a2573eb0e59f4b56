//! Gmail, Drive and OAuth. No other module names the Google crates.
