//! What a file's place and name say about its being the program.

use std::path::Path;

use crate::base::text::{self, among};

/// The likelier to be the program, the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    Plain,
    /// Another file uses it, or it seems to start nothing.
    Part,
    /// An old version, a copy or an example.
    Copy,
    Test,
    /// It builds or starts the program.
    Tooling,
}

/// Candidates that do equally well are taken in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub standing: Likelihood,
    pub depth: usize,
    /// Its name is not the language's usual one, such as `main.py`.
    pub is_unusual: bool,
}

impl Rank {
    pub const PLAIN: Self = Self { standing: Likelihood::Plain, depth: 0, is_unusual: true };

    /// No likelier than `standing`.
    pub fn at_best(self, standing: Likelihood) -> Self {
        Self { standing: self.standing.max(standing), ..self }
    }
}

const TESTS: &str = "test tests testing tester unittest unittests spec specs conftest benches";
const COPIES: &str = "old older backup backups bak previous prev draft drafts orig original \
                      unused copy copie copia cópia kopie kopia копия 사본 복사본 副本 コピー";
/// These mark only a folder. A file may well be called `temp.c`.
const SIDE_FOLDERS: &str = "archive archived deprecated scratch temp tmp examples samples doc \
                            docs starter template templates skeleton vendor";
/// Folders that every project of some shape has, and that so say nothing about depth.
const SHAPE_FOLDERS: &str = "src source sources main java kotlin app cmd bin";
const TOOLING: &str =
    "gradlew mvnw configure setup.py noxfile.py build.rs gulpfile.js mavenwrapperdownloader.java";
const SCRIPT_JOBS: &str = "build run compile make setup install clean submit start";

/// `oldMain_v2` is `old`, `main` and `v`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut was_lower) = (String::new(), false);
    for c in name.chars() {
        if was_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
        was_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

pub fn of_folders(name: &Path) -> Likelihood {
    let of_folder = |folder| {
        let words = words(&text::name(folder));
        if words.iter().any(|word| among(TESTS, word)) {
            Likelihood::Test
        } else if words.iter().any(|word| among(COPIES, word) || among(SIDE_FOLDERS, word)) {
            Likelihood::Copy
        } else {
            Likelihood::Plain
        }
    };
    let folders = name.parent().into_iter().flatten();
    folders.map(of_folder).max().unwrap_or(Likelihood::Plain)
}

fn of_file(name: &Path) -> Likelihood {
    let file = text::name(name.file_name().unwrap_or_default()).to_lowercase();
    let stem = text::name(name.file_stem().unwrap_or_default());
    let words = words(&stem);
    let at_an_end =
        |list| words.first().into_iter().chain(words.last()).any(|word| among(list, word));
    if among(TOOLING, &file)
        || stem.ends_with(".config")
        || (file.ends_with(".sh") && at_an_end(SCRIPT_JOBS))
    {
        Likelihood::Tooling
    } else if at_an_end(TESTS) {
        Likelihood::Test
    } else if at_an_end(COPIES) || unnumbered(&stem).is_some() {
        Likelihood::Copy
    } else {
        Likelihood::Plain
    }
}

/// `hw` for `hw (1)`.
pub fn unnumbered(stem: &str) -> Option<&str> {
    let (plain, count) = stem.strip_suffix(')')?.rsplit_once('(')?;
    count.parse::<u8>().ok().map(|_| plain.trim_end()).filter(|plain| !plain.is_empty())
}

pub fn of(name: &Path) -> Likelihood {
    of_file(name).max(of_folders(name))
}

pub fn depth(name: &Path) -> usize {
    let folders = name.parent().into_iter().flatten();
    folders.filter(|folder| !among(SHAPE_FOLDERS, &text::name(folder))).count()
}

/// How many folders two files share, and the rest of the second's name.
pub fn beyond<'a>(from: &Path, name: &'a Path) -> (usize, &'a Path) {
    let [own, other] = [from, name].map(|path| path.parent().into_iter().flatten());
    let shared = own.zip(other).take_while(|(a, b)| a == b).count();
    let mut rest = name.iter();
    rest.by_ref().take(shared).for_each(drop);
    (shared, rest.as_path())
}

#[cfg(test)]
mod tests {
    use super::Likelihood::*;
    use super::*;

    #[test]
    fn names_are_read_by_whole_words() {
        for (standing, names) in [
            (Plain, "hw.py|contest.c|latest/gold.c|temp.c|src/com/example/demo/App.java|hw2.sh"),
            (
                Copy,
                "hw (1).py|hw - Copy.c|Copy of hw.py|old/hw.py|hw_old2.py|hw 복사본.c|docs/a.js",
            ),
            (Test, "test_hw.py|AppTest.java|src/test/java/A.java|a_test.go|a.spec.js"),
            (Tooling, "setup.py|build.sh|run_all.sh|jest.config.js"),
        ] {
            for name in names.split('|') {
                assert_eq!(of(Path::new(name)), standing, "{name}");
            }
        }
    }
}
