//! The headers, libraries and packages on this machine that a program may use, as part of its key.
//!
//! To look at every installed file takes longer than a regrade. So a set of folders is looked
//! through only when some source names one of their entries. Otherwise only their own times count,
//! which change when something is installed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use crate::base::store::{Hasher, Key};
use crate::base::{caps, fs, text};
use crate::source::reading::Recipe;
use crate::system;

/// The headers of C and POSIX, which change only when the system's library is replaced.
const STANDARD: &str = "assert bits ctype errno fcntl float inttypes limits locale math memory \
    pthread signal stdint stdio stdlib string strings sys time unistd wchar";
const PACKAGE_FOLDERS: [&str; 3] = ["site-packages", "dist-packages", "node_modules"];

#[derive(Default)]
pub struct Installed(Mutex<HashMap<Vec<PathBuf>, Arc<Shelf>>>);

/// Folders whose contents may use each other.
struct Shelf {
    folders: Vec<PathBuf>,
    /// Of the entries, up to the first dot.
    names: HashSet<String>,
    outline: Key,
    whole: OnceLock<Key>,
}

impl Installed {
    pub fn stamp(&self, recipe: &Recipe) -> Key {
        let language = &recipe.language;
        let roots = language.toolchain().map_or(&[][..], |toolchain| &toolchain.folders);
        let named = language.compile.iter().chain(&language.run).chain(language.env.values());
        let is_for_packages =
            |root: &&PathBuf| PACKAGE_FOLDERS.iter().any(|name| root.ends_with(name));
        let packages =
            roots.iter().filter(is_for_packages).cloned().chain(system::package_folders());
        let headers = roots.iter().map(|root| root.join("include")).chain(system::header_folders());
        let libraries = roots.iter().map(|root| root.join("lib")).chain(system::library_folders());
        let [packages, headers, libraries] =
            [packages.collect(), headers.collect(), libraries.collect()].map(|all| self.shelf(all));
        let mut hasher = Hasher::new("installed");
        hasher.bytes(packages.outline).bytes(headers.outline).bytes(libraries.outline);
        let (included, imported) = words_of(recipe);
        if !imported.is_disjoint(&packages.names) {
            hasher.bytes(packages.whole(usize::MAX));
        }
        let is_foreign = |word: &String| !STANDARD.split(' ').any(|standard| standard == word);
        let links = language.compile.iter().any(|word| word.starts_with("-l") && word != "-lm");
        if links || included.intersection(&headers.names).any(is_foreign) {
            hasher.bytes(headers.whole(usize::MAX)).bytes(libraries.whole(1));
        }
        // What a command or a variable names outright, such as a jar or the folder of `-I`.
        let paths =
            named.flat_map(|word| std::env::split_paths(word.trim_start_matches(['-', 'I', 'L'])));
        for path in paths.filter(|path| path.is_absolute() && path.iter().count() > 2) {
            hasher.bytes(self.shelf(vec![path]).whole(usize::MAX));
        }
        hasher.finish()
    }

    fn shelf(&self, folders: Vec<PathBuf>) -> Arc<Shelf> {
        let mut shelves = self.0.lock().unwrap();
        Arc::clone(
            shelves.entry(folders).or_insert_with_key(|folders| Arc::new(Shelf::of(folders))),
        )
    }
}

impl Shelf {
    fn of(folders: &[PathBuf]) -> Self {
        let (mut names, mut outline) = (HashSet::new(), Hasher::new("outline"));
        for folder in folders {
            outline.value(folder.metadata().and_then(|folder| folder.modified()).ok());
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let stem = |name: String| name.split('.').next().map(str::to_owned);
            names.extend(entries.filter_map(|entry| stem(text::name(entry.file_name()))));
        }
        Self { folders: folders.to_vec(), names, outline: outline.finish(), whole: OnceLock::new() }
    }

    fn whole(&self, depth: usize) -> Key {
        *self.whole.get_or_init(|| {
            let mut hasher = Hasher::new("whole");
            self.folders.iter().for_each(|folder| _ = hasher.stamps_down_to(folder, depth));
            hasher.finish()
        })
    }
}

/// The words on the lines that include something, and on those that import something.
fn words_of(recipe: &Recipe) -> (HashSet<String>, HashSet<String>) {
    let (mut included, mut imported) = (HashSet::new(), HashSet::new());
    let read = |path: &Path| fs::read_start(path, caps::SOURCE_TEXT_BYTES as usize);
    for source in
        recipe.files.iter().filter(|file| file.is_code).flat_map(|code| read(&code.file.path))
    {
        for line in text::lossy(&source).lines() {
            let words =
                line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).map(str::to_owned);
            if line.contains("include") {
                included.extend(words);
            } else if line.contains("import") || line.contains("require") {
                imported.extend(words);
            }
        }
    }
    included.remove("");
    imported.remove("");
    (included, imported)
}
