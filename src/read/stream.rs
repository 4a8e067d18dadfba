//! Units from a stream of bytes, a piece at a time, so that memory does not grow with the batch.

use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

use super::unit::{Language, Start, TextEnd, Units};
use super::{InputFormat, Unit, llvm};
use crate::syntax::next_token;

/// How many bytes are read at a time, unless one unit needs more.
const PIECE: usize = 1 << 16;

/// How much LLVM IR waits in memory for its second pass. More than this goes to a temporary file.
const SPOOL: usize = 4 << 20;

/// The units of UTF-8 text, or of UTF-16 with a byte-order mark. Without a format, the first line of code decides.
///
/// An error ends the stream.
pub fn stream(
    bytes: impl Read + 'static,
    format: Option<InputFormat>,
) -> io::Result<impl Iterator<Item = io::Result<Unit<'static>>>> {
    let (mut source, mut text) = (Decoded::new(bytes), String::new());
    // Read past any opening comments, and far enough to hold the first line of code.
    while source.read_more(&mut text)? && next_token(&text, 0).is_none_or(|first| text.len() - first.start < PIECE / 2)
    {
    }
    let language = match format.or_else(|| InputFormat::of_text(&text)) {
        Some(InputFormat::Llvm) => {
            let (declarations, copy) = gather_declarations(source, std::mem::take(&mut text))?;
            source = Decoded::new(copy);
            Language::Llvm(Arc::new(declarations))
        }
        Some(InputFormat::Dump) => Language::Dump,
        _ => Language::Sexpr,
    };
    let mut units = Some(Units::new(text.into(), language.clone(), Start::OF_TEXT, TextEnd::Later));
    Ok(std::iter::from_fn(move || {
        loop {
            if let Some(unit) = units.as_mut()?.next() {
                return Some(Ok(unit));
            }
            let spent = units.take().filter(|units| units.text_end == TextEnd::Later)?;
            let (mut text, start) = (spent.rest().0.to_owned(), spent.rest().1);
            match source.read_more(&mut text) {
                Ok(has_more) => {
                    let text_end = if has_more { TextEnd::Later } else { TextEnd::Here };
                    units = Some(Units::new(text.into(), language.clone(), start, text_end));
                }
                Err(error) => return Some(Err(error)),
            }
        }
    }))
}

/// A whole text, decoded as [`stream`] decodes it.
pub fn text(bytes: impl Read + 'static) -> io::Result<String> {
    let (mut source, mut text) = (Decoded::new(bytes), String::new());
    while source.read_more(&mut text)? {}
    Ok(text)
}

/// Reads a module to its end, where LLVM prints the attribute groups, and keeps a copy to read again.
fn gather_declarations(mut source: Decoded, mut text: String) -> io::Result<(llvm::Modules, impl Read)> {
    let (mut declarations, mut copy) = (llvm::Modules::default(), tempfile::spooled_tempfile(SPOOL));
    let mut has_more = true;
    while has_more {
        has_more = source.read_more(&mut text)?;
        let whole = if has_more { llvm::Declarations::whole_part(&text) } else { text.len() };
        declarations.scan(&text[..whole]);
        copy.write_all(&text.as_bytes()[..whole])?;
        text.drain(..whole);
    }
    copy.rewind()?;
    Ok((declarations, copy))
}

struct Decoded {
    bytes: Box<dyn Read>,
    /// `None` after the end.
    decoder: Option<encoding_rs::Decoder>,
    is_at_start: bool,
}

impl Decoded {
    fn new(bytes: impl Read + 'static) -> Self {
        Self { bytes: Box::new(bytes), decoder: Some(encoding_rs::UTF_8.new_decoder()), is_at_start: true }
    }

    /// Adds a piece to the text, or doubles a long text, and says whether more may follow.
    fn read_more(&mut self, text: &mut String) -> io::Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        let wanted = PIECE.max(text.len());
        let mut bytes = Vec::with_capacity(wanted);
        let has_more = self.bytes.by_ref().take(wanted as u64).read_to_end(&mut bytes)? == wanted;
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).ok_or(io::ErrorKind::OutOfMemory)?);
        // The text has room for all of it, and malformed bytes become U+FFFD.
        let _ = decoder.decode_to_string(&bytes, text, !has_more);
        if !has_more {
            self.decoder = None;
        }
        if std::mem::take(&mut self.is_at_start) {
            refuse_binary(&bytes, text)?;
        }
        Ok(has_more)
    }
}

fn refuse_binary(bytes: &[u8], text: &str) -> io::Result<()> {
    let message = match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            "this is LLVM bitcode, not text: convert it with `llvm-dis`, or compile with `-S -emit-llvm`"
        }
        _ if text.contains('\0') => "this is not text in UTF-8, or in UTF-16 with a byte-order mark",
        _ => return Ok(()),
    };
    Err(io::Error::new(io::ErrorKind::InvalidData, message))
}
