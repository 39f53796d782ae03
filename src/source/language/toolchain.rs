//! Finds the user's own compilers and interpreters, behind any version manager's shim.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use super::Language;
use super::probe::{Answer, Question, Trust};
use crate::base::store::{Hasher, Key};
use crate::base::{fs, text};
use crate::system;

/// A tool that lies in `HOME/bin`, with this in `HOME`, is no shim. These are slow to ask.
const LANDMARKS: [(&str, &str); 3] =
    [("java", "release"), ("node", "include/node"), ("go", "VERSION")];

#[derive(Clone, Debug)]
pub struct Toolchain {
    /// The real file for each word that names a tool.
    pub tools: BTreeMap<String, PathBuf>,
    pub(super) home: Option<PathBuf>,
    /// What its programs need to read.
    pub folders: Vec<PathBuf>,
    /// Variables that its programs need in order to find their libraries.
    pub env: BTreeMap<String, String>,
    /// `PATH` for its programs.
    pub search_path: String,
    /// Changes when the toolchain does.
    pub(super) identity: Key,
}

/// What the `home` commands printed.
#[derive(Default)]
struct Homes {
    /// The first holds the tools.
    folders: Vec<PathBuf>,
    env: BTreeMap<String, String>,
}

impl Toolchain {
    pub(super) fn find(language: &Language) -> Result<Self, String> {
        let mut tools = tools_on_path(language)?;
        let homes = homes(language, &tools)?;
        let mut identity = Hasher::new("toolchain");
        for home in &homes.folders {
            // Installing a package changes the time of the folder that holds it.
            identity.value(home.metadata().and_then(|meta| meta.modified()).ok());
        }
        let (mut roots, mut folders) = (homes.folders.clone(), Vec::new());
        for (word, tool) in &mut tools {
            let cannot_read = |error| format!("cannot read {word}: {error}");
            *tool = behind_shim(word, tool, homes.folders.first()).map_err(cannot_read)?;
            let real = tool.canonicalize().map_err(cannot_read)?;
            identity.stamps(&real);
            roots.extend(installations_of(&real));
            let folder = fs::parent(tool);
            if !roots.iter().any(|root| tool.starts_with(root)) && !is_broad(folder) {
                // The link to a tool has to be there too.
                folders.push(folder.to_owned());
            }
            folders.push(real);
        }
        folders.extend(roots.into_iter().flat_map(toolchains_part));
        folders.sort();
        folders.dedup();
        let search_path = search_path(&tools);
        let tools = BTreeMap::from_iter(tools);
        let home = homes.folders.first().cloned();
        // A wrapper's own file stays the same when the compiler behind it changes.
        let may_be_wrapped = |question: &&Question| {
            let place = tools.get(&question.words[0]).zip(home.as_ref());
            question.trust != Trust::BuiltIn
                || !place.is_some_and(|(tool, home)| tool.starts_with(home))
        };
        if let Some(question) = language.version.as_ref().filter(may_be_wrapped)
            && !language.slow_version
        {
            match ask(language, question, &tools)? {
                Answer::Said(version) => _ = identity.bytes(version),
                Answer::Refused(_) if question.is_optional => {}
                Answer::Refused(cause) => return Err(with_remedy(language, question, &cause)),
            }
        }
        identity.value((&tools, &folders, &homes.env));
        Ok(Self { tools, home, folders, env: homes.env, search_path, identity: identity.finish() })
    }

    /// The first line of what the toolchain says of its version.
    pub fn version(&self, language: &Language) -> Result<String, String> {
        // An optional question is put to a tool that the language may not use at all.
        let Some(question) = language.version.as_ref().filter(|q| !q.is_optional) else {
            return Ok(String::new());
        };
        match ask(language, question, &self.tools)? {
            Answer::Said(said) => {
                let line = said.lines().find(|line| !line.contains("warning"));
                Ok(line.unwrap_or_default().trim_start_matches("info: ").into())
            }
            Answer::Refused(cause) => Err(with_remedy(language, question, &cause)),
        }
    }
}

pub(super) fn ask(
    language: &Language,
    question: &Question,
    tools: &BTreeMap<String, PathBuf>,
) -> Result<Answer, String> {
    let Some(prober) = &language.prober else {
        return Err(format!("{} has no toolchain to ask", language.title));
    };
    // A `home` from a settings file can lead to any file as the tool, so that is not trusted either.
    let mut question = question.clone();
    if !tools.is_empty() && language.homes.iter().any(|home| home.trust == Trust::Confined) {
        question.trust = Trust::Confined;
    }
    prober.ask(&question, tools.get(&question.words[0]))
}

fn with_remedy(language: &Language, question: &Question, cause: &str) -> String {
    match question.trust {
        Trust::BuiltIn => format!("{cause}; repair or reinstall it"),
        Trust::Confined => format!(
            "{cause}; it was asked for its version, confined, because of [languages.{}] in {}",
            language.name,
            language.origins.join(" and ")
        ),
    }
}

/// The compiler and the interpreter, and then any wrappers that the commands begin with.
fn tools_on_path(language: &Language) -> Result<Vec<(String, PathBuf)>, String> {
    let commands = [&language.compile, &language.run];
    let firsts = commands.into_iter().filter_map(|words| words.first());
    let mut tools: Vec<(String, PathBuf)> = Vec::new();
    for word in language.tools.iter().chain(firsts) {
        if word.starts_with('{') || tools.iter().any(|(known, _)| known == word) {
            continue;
        }
        let stand_in = language.fixed.stand_in.as_ref().filter(|_| !language.has_own_commands());
        match system::find_tool(word).or_else(|| system::find_tool(&stand_in?[0])) {
            Some(file) => tools.push((word.clone(), file)),
            None if commands.iter().any(|words| words.contains(word)) => {
                let remedy = stand_in
                    .map_or("install it, or name another in config.toml", |[_, remedy]| remedy);
                return Err(format!("{word} is not installed or not on PATH; {remedy}"));
            }
            None => {}
        }
    }
    Ok(tools)
}

fn homes(language: &Language, tools: &[(String, PathBuf)]) -> Result<Homes, String> {
    let mut homes = Homes::default();
    for question in &language.homes {
        // A script of several lines asks for more than the tool's home.
        if question.trust == Trust::BuiltIn
            && !question.words.iter().any(|word| word.contains("\n"))
            && let Some(home) = tools.first().and_then(home_by_landmark)
        {
            homes.folders.push(home);
            continue;
        }
        // If the tool is broken, the question of its version says so.
        let Answer::Said(said) = ask(language, question, &BTreeMap::new())? else {
            continue;
        };
        if let Some(pattern) = &language.fixed.home_is {
            let found =
                regex::Regex::new(pattern).expect("a fixed pattern").captures_iter(&said).last();
            let real = found.and_then(|found| Path::new(found[1].trim()).canonicalize().ok());
            homes.folders.extend(
                real.map(|real| if real.is_file() { fs::parent(&real).into() } else { real }),
            );
            continue;
        }
        for line in said.lines() {
            if Path::new(line).is_absolute() {
                homes.folders.extend(Path::new(line).canonicalize());
            } else if let Some((name, value)) = line.split_once('=') {
                homes.env.insert(name.to_owned(), value.to_owned());
            }
        }
    }
    Ok(homes)
}

fn home_by_landmark((word, file): &(String, PathBuf)) -> Option<PathBuf> {
    let (tool, landmark) = LANDMARKS.iter().find(|(tool, _)| tool == word)?;
    let real = file.canonicalize().ok()?;
    let home = real.ancestors().nth(2)?;
    let is_home = real == home.join("bin").join(format!("{tool}{EXE_SUFFIX}"))
        && home.join(landmark).exists();
    is_home.then(|| home.to_owned())
}

/// The tool in the toolchain's own `bin`, or else where it was found.
fn behind_shim(word: &str, found: &Path, home: Option<&PathBuf>) -> std::io::Result<PathBuf> {
    let at_home = home.map(|home| home.join("bin").join(format!("{word}{EXE_SUFFIX}")));
    let tool = at_home.as_deref().filter(|tool| tool.is_file());
    let tool = tool.unwrap_or(found);
    // The last name is kept, since programs such as `clang++` act on it.
    let folder = fs::parent(tool).canonicalize()?;
    Ok(folder.join(tool.file_name().unwrap_or_default()))
}

/// The folder whose `bin` holds a tool, and a conda environment around it, whose libraries it loads.
fn installations_of(real: &Path) -> Vec<PathBuf> {
    let own = real.ancestors().nth(2);
    let own = own.filter(|_| fs::parent(real).ends_with("bin"));
    let conda = real.ancestors().find(|at| at.join("conda-meta").is_dir());
    own.into_iter().chain(conda).map(Path::to_owned).collect()
}

/// All of a folder, unless that holds the user's own files too.
fn toolchains_part(root: PathBuf) -> Vec<PathBuf> {
    // A virtual environment is often made in a course's own folder.
    let is_virtual = root.join("pyvenv.cfg").is_file();
    if !is_virtual && !is_broad(&root) {
        return vec![root];
    }
    let parts = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"].iter();
    let mut parts = Vec::from_iter(parts.flat_map(|part| root.join(part).canonicalize()));
    // On some systems Python reaches `lib` through this link.
    let link = root.join("lib64");
    parts.extend(link.read_link().is_ok_and(|to| to == Path::new("lib")).then_some(link));
    parts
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
    shared.iter().chain(&own).any(|inner| inner.starts_with(folder))
}

/// In the tools' order, so that a wrapper finds the user's compiler before the system's.
fn search_path(tools: &[(String, PathBuf)]) -> String {
    let own = tools.iter().map(|(_, tool)| text::name(fs::parent(tool)));
    let fits_a_list = |folder: &String| std::env::join_paths([folder]).is_ok();
    let mut folders: Vec<String> = own.filter(fits_a_list).collect();
    folders.extend(system::program_folders());
    folders.dedup();
    std::env::join_paths(folders).map(|list| list.to_string_lossy().into()).unwrap_or_default()
}
