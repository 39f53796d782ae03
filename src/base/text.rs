//! Bytes to text: files as people save them, and programs' output made safe to show.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt::Write;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// The encoding that a file's byte-order mark announces, and the length of that mark.
pub fn sniff(start: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(start)
}

/// The encoding of a text file, or of its start. Unless it is Unicode, this is a guess.
pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some((announced, _)) = sniff(bytes) {
        return announced;
    }
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}

/// The name of an encoding that had to be guessed, which the user should be told.
pub fn guessed(encoding: &'static Encoding) -> Option<&'static str> {
    (encoding.output_encoding() != UTF_8).then(|| encoding.name())
}

/// Reads a text file in any encoding, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

/// A file as people save it, with plain line ends, and without a UTF-8 mark or DOS's closing Ctrl-Z.
/// A lone `\r` is a line end only where there is no other kind.
pub fn plain_lines(bytes: &[u8]) -> Vec<u8> {
    let mut rest = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    while let [shorter @ .., 0x1a] = rest {
        rest = shorter;
    }
    if !rest.contains(&b'\n') {
        return rest.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
    }
    let lines = rest.split_inclusive(|&byte| byte == b'\n');
    let plain =
        lines.flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |text| [text, b"\n"]));
    Vec::from_iter(plain).concat()
}

/// [`decode`], with [`plain_lines`].
pub fn plain_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&plain_lines(decode(bytes).as_bytes())).into_owned()
}

/// Bytes as text, with `\xNN` for each byte that is not UTF-8. Control characters stay.
pub fn lossy(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// A file name or path as text; distinct names stay distinct.
pub fn name(name: impl AsRef<OsStr>) -> String {
    crate::system::with_slashes(lossy(name.as_ref().as_encoded_bytes()))
}

/// The last part of a path.
pub fn file_name(path: &Path) -> String {
    name(path.file_name().unwrap_or_default())
}

/// A path from `folder`, or as it is if it lies elsewhere.
pub fn name_below(path: &Path, folder: &Path) -> String {
    name(path.strip_prefix(folder).unwrap_or(path))
}

pub fn serialize_name<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&name(path))
}

/// Whether a character would be unseen, or would steer a terminal or the direction of text.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// One line of someone's text with every invisible character spelt out, line ends included.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\t' | '\r' | '\n' => shown.extend(c.escape_default()),
            c if c.is_ascii_control() => shown.push_str(&format!("\\x{:02x}", c as u32)),
            c if is_invisible(c) => shown.extend(c.escape_unicode()),
            c => shown.push(c),
        }
    }
    shown.into()
}

/// Several lines of someone's text, safe to show: line ends stay, and tabs become spaces.
pub fn visible_lines(text: &str) -> String {
    let lines = text.lines().map(|line| line.replace('\t', "    "));
    Vec::from_iter(lines.map(|line| visible(&line).into_owned())).join("\n")
}

/// The first `limit` bytes as text, ending in `…` when there were more.
pub fn excerpt(bytes: &[u8], limit: usize) -> String {
    if bytes.len() <= limit {
        return lossy(bytes);
    }
    let inside_character = |at: usize| bytes[at] & 0xc0 == 0x80;
    let mut ends = (limit.saturating_sub(3)..=limit).rev();
    let end = ends.find(|&at| !inside_character(at)).unwrap_or(limit);
    lossy(&bytes[..end]) + "…"
}

/// One word of a command that can be pasted into a shell, whatever it holds.
pub fn shell_word(word: impl AsRef<OsStr>) -> String {
    let bytes = word.as_ref().as_encoded_bytes();
    let plain = |c: char| c.is_alphanumeric() || "-_./:=+,@%".contains(c);
    match str::from_utf8(bytes) {
        Ok(text) if !text.is_empty() && text.chars().all(plain) => text.to_owned(),
        Ok(text) if !text.contains(is_invisible) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => format!("$'{}'", bytes.escape_ascii()),
    }
}

/// A path as [`shell_word`] writes it, which no command can take for a flag.
pub fn shell_path(path: &Path) -> String {
    match path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        true => shell_word(Path::new(".").join(path)),
        false => shell_word(path),
    }
}

/// Whether a word is in a list that has white space between its words.
pub fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

/// `a, b, c`; of a long list, the first few and how many more.
pub fn listed(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(8).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_files_decode() {
        assert_eq!(decode(b"\xef\xbb\xbfa"), "a");
        assert_eq!(decode(b"\xff\xfea\0b\0"), "ab");
        assert_eq!(decode(b"1,\xc8\xe2\xe0\xed\xee\xe2\n"), "1,Иванов\n");
        assert_eq!(decode(b"1,\xb1\xe8\xb9\xce\xc1\xd8\n"), "1,김민준\n");
        assert_eq!(decode(b"M\xfcller \xc4rger"), "Müller Ärger");
    }

    #[test]
    fn every_systems_line_ends_read_alike() {
        for saved in [
            &b"a\nb\n"[..],
            b"\xef\xbb\xbfa\r\nb\r\n\x1a",
            b"a\rb\r",
            b"\xff\xfea\0\r\0\n\0b\0\n\0",
        ] {
            assert_eq!(plain_text(saved), "a\nb\n");
        }
        assert_eq!(plain_lines(b"\xb5\r1\r\n"), b"\xb5\r1\n");
    }

    #[test]
    fn output_is_shown_escaped() {
        let shown = visible(&lossy(b"a\x1b[1m\t\xff\xc2\xa0")).into_owned();
        assert_eq!(shown, r"a\x1b[1m\t\xff\u{a0}");
        assert_eq!(excerpt("한글".as_bytes(), 4), "한…");
    }

    #[test]
    fn shell_words_are_quoted_only_when_needed() {
        assert_eq!(shell_word("cases/1.in"), "cases/1.in");
        assert_eq!(shell_word("it's $x"), r"'it'\''s $x'");
        assert_eq!(shell_word("a\nb"), r"$'a\nb'");
    }
}
