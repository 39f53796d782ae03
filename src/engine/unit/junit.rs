//! Finds the teacher's own installation of JUnit.

use std::path::{Path, PathBuf};

use crate::base::{fs, text};

const STANDALONE: &str = "junit-platform-console-standalone";
const LAUNCHER: &str = "junit-platform-launcher";
/// What else Debian's and Ubuntu's `junit5` puts into `/usr/share/java`.
const PACKAGED: &str = "junit-platform-engine junit-platform-commons junit-jupiter-api \
    junit-jupiter-engine junit-jupiter-params junit-vintage-engine junit4 hamcrest opentest4j \
    apiguardian-api univocity-parsers opentest4j-reporting-events opentest4j-reporting-schema";

pub const MISSING: &str = "JUnit is missing; install the package junit5, or put \
                           junit-platform-console-standalone.jar on CLASSPATH";

/// The jars on `CLASSPATH` if JUnit's launcher is among them, else Maven's copy, else the system's.
pub fn jars() -> Option<Vec<PathBuf>> {
    let has_launcher = |jars: &Vec<PathBuf>| {
        let mut names = jars.iter().flat_map(|jar| jar.file_name()).map(text::name);
        names.any(|name| name.starts_with(STANDALONE) || name.starts_with(LAUNCHER))
    };
    let packaged = [LAUNCHER].into_iter().chain(PACKAGED.split(' '));
    let packaged = packaged.map(|name| format!("/usr/share/java/{name}.jar").into());
    let places = [on_class_path(), Vec::from_iter(from_maven()), packaged.collect()];
    let real = |jars: Vec<PathBuf>| Vec::from_iter(jars.iter().flat_map(|jar| jar.canonicalize()));
    places.into_iter().map(real).find(has_launcher)
}

/// Where it was found, for `doctor`.
pub fn place() -> Result<String, String> {
    let first = jars().and_then(|jars| jars.into_iter().next());
    first.map(text::name).ok_or(MISSING.to_owned())
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = fs::list(folder).unwrap_or_default();
    files.retain(|file| fs::extension(file) == "jar");
    files
}

fn on_class_path() -> Vec<PathBuf> {
    let (entries, mut jars) = (std::env::var_os("CLASSPATH").unwrap_or_default(), Vec::new());
    for entry in std::env::split_paths(&entries) {
        if entry.ends_with("*") {
            jars.extend(jars_in(fs::parent(&entry)));
        } else if fs::extension(&entry) == "jar" {
            jars.push(entry);
        }
    }
    jars
}

fn from_maven() -> Option<PathBuf> {
    let versions = std::env::home_dir()?.join(".m2/repository/org/junit/platform").join(STANDALONE);
    fs::list(&versions).ok()?.iter().rev().find_map(|version| jars_in(version).pop())
}
