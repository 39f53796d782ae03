//! Spellings of one name or heading, reduced to one key.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Letters, their marks and digits, in lower case.
pub fn exact_key(text: &str) -> String {
    let kept = text.nfkd().filter(|&c| c.is_alphanumeric() || is_combining_mark(c));
    kept.flat_map(char::to_lowercase).collect()
}

/// As [`exact_key`], without the accents that people leave off. The vowel signs of other scripts stay.
pub fn key(text: &str) -> String {
    let mut key = exact_key(text);
    key.retain(|c| !('\u{300}'..='\u{36f}').contains(&c));
    key
}

/// The [`key`] of each word.
pub fn words(text: &str) -> Vec<String> {
    let parts = text.split(|c: char| c.is_whitespace() || ",._-".contains(c));
    parts.map(key).filter(|word| !word.is_empty()).collect()
}

/// An id in any letter case. Spreadsheets drop the leading zeros of a number.
pub fn id_key(id: &str) -> String {
    let id = id.trim().nfc().collect::<String>().to_lowercase();
    match id.bytes().all(|byte| byte.is_ascii_digit()) {
        true => format!("0{}", id.trim_start_matches('0')),
        false => id,
    }
}
