//! Names of any characters, written as LLVM writes them: a backslash and two hexadecimal digits stand for a byte.

pub fn unescape(text: &str) -> String {
    let Some((plain, mut rest)) = text.split_once('\\') else { return text.to_owned() };
    let mut bytes = plain.as_bytes().to_vec();
    loop {
        let digits = rest.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'\\'));
        rest = if byte.is_some() { &rest[2..] } else { rest.strip_prefix('\\').unwrap_or(rest) };
        let (plain, more) = rest.split_once('\\').map_or((rest, None), |(plain, more)| (plain, Some(more)));
        bytes.extend(plain.bytes());
        match more {
            Some(more) => rest = more,
            None => return String::from_utf8_lossy(&bytes).into_owned(),
        }
    }
}
