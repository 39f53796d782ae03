//! Whether two spellings are one person's name.

use unicode_normalization::UnicodeNormalization;

use crate::class::sheet::{exact_key, key, words};

/// The same for `Ann Lee` and `Lee, Ann`, but not for `Lee Ann` or `Ánn Lee`.
pub fn as_written(name: &str) -> String {
    match name.split_once(',') {
        Some((family, given)) => exact_key(given) + &exact_key(family),
        None => exact_key(name),
    }
}

/// `Müller` as it is typed without its dots.
pub fn spelt_out(name: &str) -> String {
    let composed = name.to_lowercase().nfc().collect::<String>();
    composed.replace('ä', "ae").replace(['ö', 'ø'], "oe").replace('ü', "ue").replace('ß', "ss")
}

/// Whether a label names the work and not its author, as `hw1_final` does.
pub fn is_anonymous(label: &str) -> bool {
    const WORDS: &str = "hw homework lab main final solution assignment submission untitled new \
        copy program project code task exercise ex problem src v my";
    let label = label.to_lowercase();
    let mut words =
        label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).peekable();
    words.peek().is_some() && words.all(|word| WORDS.split(' ').any(|usual| usual == word))
}

/// The keys of the name without accents, beginning at each of its words in turn.
pub fn rotations(name: &str) -> Vec<String> {
    let mut words = words(name);
    let rotate = |_| {
        words.rotate_left(1);
        words.concat()
    };
    (0..self::words(name).len().min(8)).map(rotate).collect()
}

/// Whether `short` is made only of words of `name`, as Canvas's `leeann` is of `Ann Marie Lee`.
pub fn is_made_of(short: &str, name: &str) -> bool {
    let (mut rest, mut words) = (key(short), words(name));
    if rotations(name).contains(&rest) {
        return true;
    }
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    while let Some(at) = words.iter().position(|word| rest.starts_with(word)) {
        rest.drain(..words.remove(at).len());
    }
    rest.is_empty()
}

/// Whether a word of one name is found in the other.
pub fn overlap(one: &str, other: &str) -> bool {
    let holds_a_word = |text: &str, name: &str| {
        words(name).iter().any(|word| word.len() >= 3 && key(text).contains(word))
    };
    key(one) == key(other) || holds_a_word(one, other) || holds_a_word(other, one)
}

/// Whether two ids differ by no more than a slip of the finger.
pub fn is_near(one: &str, other: &str) -> bool {
    let (one, other) = (key(one), key(other));
    one.len() >= 5
        && one.len().abs_diff(other.len()) <= 1
        && strsim::osa_distance(&one, &other) <= 1
}
