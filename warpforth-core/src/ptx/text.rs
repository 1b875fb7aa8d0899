//! Small pieces of PTX's text that several files write.

pub(super) const AXES: [char; 3] = ['x', 'y', 'z'];

/// Appends a formatted line to a `String`, which cannot fail.
macro_rules! line_to {
    ($text:expr, $($format:tt)*) => {{
        let _ = writeln!($text, $($format)*);
    }};
}
pub(super) use line_to;

/// Bytes as the numbers that initialise an array.
pub(super) fn byte_list(bytes: impl IntoIterator<Item = u8>) -> String {
    let numbers: Vec<String> = bytes.into_iter().map(|byte| byte.to_string()).collect();
    numbers.join(",")
}
