//! Smaller versions of an input whose format is unknown. The problem's validator sorts them out.

type Words = Vec<Vec<String>>;

/// How many earlier numbers are tried as the count of what was removed.
const COUNTS: usize = 4;

/// Boldest first: fewer lines, then fewer words, then smaller values. Each is shorter, or as long
/// with a lower number, so no chain of them loops.
pub fn candidates(lines: &Words) -> impl Iterator<Item = Vec<u8>> {
    let without_lines = spans(lines.len()).flat_map(|span| {
        let mut rest = lines.clone();
        rest.drain(span.clone());
        recounted(rest, (span.start, 0), span.len())
    });
    let word_spans =
        (0..lines.len()).flat_map(|at| spans(lines[at].len()).map(move |span| (at, span)));
    let without_words = word_spans.flat_map(|(at, span)| {
        let mut rest = lines.clone();
        rest[at].drain(span.clone());
        recounted(rest, (at, span.start), span.len())
    });
    let simpler_words = places(lines).flat_map(move |(at, word)| {
        simpler(&lines[at][word]).into_iter().flat_map(move |(value, removed)| {
            let mut lines = lines.clone();
            lines[at][word] = value;
            recounted(lines, (at, word), removed)
        })
    });
    let render = |lines: Words| {
        lines.iter().flat_map(|words| (words.join(" ") + "\n").into_bytes()).collect()
    };
    without_lines.chain(without_words).chain(simpler_words).map(render)
}

pub fn words(input: &[u8]) -> Words {
    let lines = str::from_utf8(input).unwrap_or_default().lines();
    lines.map(|line| line.split_whitespace().map(str::to_owned).collect()).collect()
}

/// Each word's line, and its place there.
fn places(lines: &Words) -> impl Iterator<Item = (usize, usize)> {
    (0..lines.len()).flat_map(|at| (0..lines[at].len()).map(move |word| (at, word)))
}

/// Halves, then quarters, and so on down to single items.
fn spans(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let sizes = std::iter::successors(Some(length.div_ceil(2).max(1)), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    });
    sizes.flat_map(move |size| {
        (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
    })
}

/// Formats say how many things follow. So after a removal, the nearest and the first numbers
/// before that place are each tried that much lower, and then the input as it is.
fn recounted(lines: Words, place: (usize, usize), removed: usize) -> Vec<Words> {
    let count = |&(at, word): &(usize, usize)| {
        lines[at][word].parse::<usize>().ok()?.checked_sub(removed).filter(|_| removed > 0)
    };
    let before = places(&lines).take_while(|spot| *spot < place);
    let counts = Vec::from_iter(before.filter(|spot| count(spot).is_some()));
    let mut tried: Vec<_> = counts
        .iter()
        .take(COUNTS)
        .chain(counts.iter().rev().filter(|spot| spot.0 + 1 == place.0 || spot.1 == 0).take(2))
        .collect();
    tried.sort();
    tried.dedup();
    let lowered = tried.into_iter().filter_map(|spot| {
        let mut lines = lines.clone();
        lines[spot.0][spot.1] = count(spot)?.to_string();
        Some(lines)
    });
    lowered.chain([lines.clone()]).collect()
}

/// Each with the number of characters that it takes off a word.
fn simpler(word: &str) -> Vec<(String, usize)> {
    if let Ok(number) = word.parse::<i64>()
        && number.to_string() == word
    {
        let mut lower = vec![
            0,
            number.signum(),
            number / 10,
            number / 2,
            number - number / 4,
            number - number.signum(),
        ];
        lower.retain(|other| other.unsigned_abs() < number.unsigned_abs());
        lower.dedup();
        return lower.into_iter().map(|other| (other.to_string(), 0)).collect();
    }
    let letters: Vec<char> = word.chars().collect();
    let without = |span: std::ops::Range<usize>| {
        (letters[..span.start].iter().chain(&letters[span.end..]).collect(), span.len())
    };
    spans(letters.len()).filter(|span| span.len() < letters.len()).take(64).map(without).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_goes_down_with_what_it_counts() {
        for (input, smaller) in
            [("3\n5 6 7\n", "2\n5 7\n"), ("2 9\na\nb\n", "1 9\na\n"), ("4\nabcd\n", "2\nab\n")]
        {
            assert!(
                candidates(&words(input.as_bytes()))
                    .any(|candidate| candidate == smaller.as_bytes()),
                "{input:?}"
            );
        }
    }
}
