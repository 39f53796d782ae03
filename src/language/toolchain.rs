//! Finds the user's own compilers and interpreters, behind any version manager's shim.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Language;
use crate::store::{Hasher, Key};
use crate::{fs, text};

#[derive(Debug)]
pub struct Toolchain {
    /// The real file for the first word of each command.
    pub tools: BTreeMap<String, PathBuf>,
    /// What its programs need to read.
    pub folders: Vec<PathBuf>,
    /// Changes when the toolchain does.
    pub identity: Key,
}

impl Toolchain {
    pub(super) fn find(language: &Language) -> Result<Self, String> {
        let firsts = [language.compile.first(), language.run.first()]
            .into_iter()
            .flatten();
        let mut tools = BTreeMap::new();
        for word in firsts.filter(|word| !word.starts_with('{')) {
            let found = which::which(word)
                .ok()
                .and_then(|path| std::path::absolute(path).ok());
            let missing = || {
                format!(
                    "{word} is not installed or not on PATH; install it, or name another in config.toml"
                )
            };
            tools.insert(word.clone(), found.ok_or_else(missing)?);
        }
        let homes = ask(&language.home).unwrap_or_default();
        let homes = homes
            .lines()
            .map(Path::new)
            .filter(|home| home.is_absolute());
        let mut roots: Vec<PathBuf> = homes.flat_map(Path::canonicalize).collect();
        let home = roots.first().cloned();
        let (mut identity, mut folders) = (Hasher::new("toolchain"), Vec::new());
        for (word, tool) in &mut tools {
            let at_home = home.as_ref().map(|home| home.join("bin").join(word));
            if let Some(real) = at_home.filter(|real| real.is_file()) {
                *tool = real;
            }
            // The last name is kept, since programs such as `clang++` act on it.
            let folder = fs::parent(tool)
                .canonicalize()
                .map_err(|error| error.to_string())?;
            *tool = folder.join(tool.file_name().unwrap_or_default());
            let real = tool
                .canonicalize()
                .map_err(|error| format!("cannot read {word}: {error}"))?;
            identity.stamps(&real);
            if fs::parent(&real).ends_with("bin") {
                roots.extend(real.ancestors().nth(2).map(Path::to_owned));
            }
            if !roots.iter().any(|root| tool.starts_with(root)) {
                // The link to a tool has to be there too.
                folders.extend([folder].into_iter().filter(|folder| !is_broad(folder)));
            }
            folders.push(real);
        }
        if !language.slow_version && !language.version.is_empty() {
            let version = ask(&with_tools(&language.version, &tools));
            identity.bytes(version.map_err(|cause| format!("{cause}; repair or reinstall it"))?);
        }
        for root in roots {
            match is_broad(&root) {
                true => folders.extend(
                    ["bin", "lib", "libexec", "include"]
                        .iter()
                        .flat_map(|part| root.join(part).canonicalize()),
                ),
                false => folders.push(root),
            }
        }
        folders.sort();
        folders.dedup();
        Ok(Self {
            tools,
            folders,
            identity: identity.finish(),
        })
    }

    /// `PATH` for its programs.
    pub fn search_path(&self) -> String {
        let own = self.tools.values().map(|tool| text::name(fs::parent(tool)));
        let mut folders: Vec<String> = own
            .chain(["/usr/local/bin:/usr/bin:/bin".to_owned()])
            .collect();
        folders.dedup();
        folders.join(":")
    }

    /// The first line of what the toolchain says of its version.
    pub fn version(&self, language: &Language) -> Result<String, String> {
        let answer = ask(&with_tools(&language.version, &self.tools))?;
        let line = answer.lines().find(|line| !line.contains("warning"));
        Ok(line
            .unwrap_or_default()
            .trim_start_matches("info: ")
            .to_owned())
    }
}

fn with_tools(words: &[String], tools: &BTreeMap<String, PathBuf>) -> Vec<PathBuf> {
    words
        .iter()
        .map(|word| tools.get(word).cloned().unwrap_or(word.into()))
        .collect()
}

/// Whether a folder holds the user's own files as well as a toolchain.
fn is_broad(folder: &Path) -> bool {
    let home = std::env::home_dir().unwrap_or_default();
    let shared = ["/usr/local", "/opt", "/dev/shm"].map(PathBuf::from);
    let own = [
        home.join(".local"),
        home.join(".cargo"),
        std::env::temp_dir(),
        std::env::current_dir().unwrap_or_default(),
    ];
    shared
        .iter()
        .chain(&own)
        .any(|inner| inner.starts_with(folder))
}

/// What one of the user's own tools prints. Shims choose by the user's folder and environment.
fn ask(words: &[impl AsRef<std::ffi::OsStr>]) -> Result<String, String> {
    let Some((program, arguments)) = words.split_first() else {
        return Ok(String::new());
    };
    let output = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .output();
    let output =
        output.map_err(|error| format!("{} does not start: {error}", text::name(program)))?;
    let said = text::lossy(if output.stdout.is_empty() {
        &output.stderr
    } else {
        &output.stdout
    });
    match output.status.success() {
        true => Ok(said),
        false => Err(format!(
            "{} does not work: {}",
            text::name(program),
            said.lines().next().unwrap_or_default()
        )),
    }
}
