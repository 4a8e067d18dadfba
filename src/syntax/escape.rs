//! Names of any characters, written as LLVM writes them: a backslash and two hexadecimal digits stand for a byte.

/// Escapes each character that is not plain. The test also gets the character's offset.
pub fn escape(name: &str, is_plain: impl Fn(usize, char) -> bool) -> String {
    let mut text = String::with_capacity(name.len());
    for (at, character) in name.char_indices() {
        if character != '\\' && is_plain(at, character) {
            text.push(character);
        } else {
            text.extend(character.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("\\{byte:02X}")));
        }
    }
    text
}

/// How many characters of a name a message shows.
const LONGEST_IN_MESSAGE: usize = 100;

/// A name from the input as a message has it: in backquotes, cut if it is long, and with control characters escaped.
pub fn quoted(name: &str) -> String {
    let shown: String = name.chars().take(LONGEST_IN_MESSAGE).collect();
    format!("`{}`", escape(&shown, |_, character| !character.is_control()))
}

pub fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let digits = escaped.get(..2).filter(|digits| !digits.starts_with('+'));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([byte.unwrap_or(b'\\')]));
        rest = if byte.is_some() { &escaped[2..] } else { escaped.strip_prefix('\\').unwrap_or(escaped) };
    }
    String::from_utf8_lossy(&bytes).into_owned() + rest
}
