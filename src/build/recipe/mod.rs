//! Works out a program's language and entry point from its files. It never chooses in silence.

mod working;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Failure, gather, scan};
use crate::language::{Language, Languages};
use crate::model::{Hold, HoldKind, SourceFile};
use crate::{fs, text};

#[derive(Debug, Serialize)]
pub struct Recipe {
    /// A spec holds its identity in place of this.
    #[serde(skip)]
    pub language: Arc<Language>,
    pub files: Vec<Placed>,
    #[serde(serialize_with = "as_text")]
    pub main: PathBuf,
    /// The class that Java starts; otherwise the entry file's stem.
    pub class: String,
    /// The language's warm-up serves this program.
    pub warms: bool,
}

#[derive(Debug, Serialize)]
pub struct Placed {
    #[serde(serialize_with = "name_and_content")]
    pub file: SourceFile,
    /// The name that the compiler sees.
    #[serde(serialize_with = "as_text")]
    pub name: PathBuf,
    pub is_code: bool,
    /// It is among `{sources}`, and not just included by one of them.
    pub is_unit: bool,
}

fn as_text<S: Serializer>(name: &Path, to: S) -> Result<S::Ok, S::Error> {
    text::name(name).serialize(to)
}

fn name_and_content<S: Serializer>(file: &SourceFile, to: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Content<'a>(#[serde(serialize_with = "crate::store::by_content")] &'a Path);
    (text::name(&file.name), Content(&file.path)).serialize(to)
}

#[derive(Default)]
pub struct Choices<'a> {
    pub language: Option<&'a Arc<Language>>,
    /// A file's name, or a Java class.
    pub entry: Option<&'a str>,
    /// `build` and `run` scripts are obeyed.
    pub scripts: bool,
}

/// The language of the program that these files make, and the one file that is it, if there is one.
pub fn language_of<'f>(
    files: &'f [SourceFile],
    languages: &Languages,
    choices: &Choices,
) -> Result<(Arc<Language>, Option<&'f SourceFile>), Failure> {
    let named = |name: &str| files.iter().find(|file| file.name == Path::new(name));
    if choices.scripts
        && let Some(script) = named("build").or(named("run"))
    {
        let compile = Vec::from_iter(named("build").map(|_| "{folder}/build".to_owned()));
        return Ok((
            Language::improvised("script", compile, vec!["{folder}/run".into()]),
            Some(script),
        ));
    }
    let entry = choices
        .entry
        .and_then(named)
        .or(files.first().filter(|_| files.len() == 1));
    if let Some(language) = choices.language {
        return Ok((Arc::clone(language), entry));
    }
    if let Some(file) = entry
        && let Some(language) = by_content(file, languages)?
    {
        return Ok((language, entry));
    }
    let candidates = entry.map_or(files, std::slice::from_ref);
    let mut known: Vec<_> = candidates
        .iter()
        .filter_map(|file| Some((languages.of_file(&file.name)?, file)))
        .collect();
    if known.iter().any(|(language, _)| language.name != "shell") {
        // A shell script beside other sources is how its author built them.
        known.retain(|(language, _)| language.name != "shell");
    }
    match known.first() {
        Some((first, _))
            if known
                .iter()
                .all(|(language, _)| language.name == first.name) =>
        {
            Ok((Arc::clone(first), entry))
        }
        Some(_) => Err(unclear(
            HoldKind::SeveralPrograms,
            "there are sources in more than one language",
            known.iter().map(|(_, file)| &*file.name),
        )),
        None => {
            let mut runnable = files
                .iter()
                .filter_map(|file| Some((by_content(file, languages).transpose()?, file)));
            match (runnable.next(), runnable.next()) {
                (Some((language, file)), None) => Ok((language?, Some(file))),
                _ if files.is_empty() => Err(Failure::Unclear(Hold::new(
                    HoldKind::NoProgram,
                    "there are no files in it",
                ))),
                _ => Err(unclear(
                    HoldKind::NoProgram,
                    "there is no source file in a known language (config.toml can add one), and no single executable",
                    files.iter().map(|file| &*file.name),
                )),
            }
        }
    }
}

/// An executable, or a script with a `#!` line.
pub fn by_content(
    file: &SourceFile,
    languages: &Languages,
) -> Result<Option<Arc<Language>>, Failure> {
    let name = text::name(&file.name);
    let start = fs::read_start(&file.path, 256)
        .map_err(|error| Failure::Judge(format!("cannot read {name}: {error}")))?;
    let foreign = |system: &str| {
        Err(Failure::Unclear(Hold::new(
            HoldKind::NoProgram,
            format!("{name} was built for {system} and cannot run here; give its source instead"),
        )))
    };
    let own_machine: u8 = if cfg!(target_arch = "aarch64") {
        183
    } else {
        62
    };
    let by_name = languages.of_file(&file.name);
    let executable = || {
        Ok(Some(Language::improvised(
            "executable",
            Vec::new(),
            vec!["{main}".into()],
        )))
    };
    match start[..] {
        [0x7f, b'E', b'L', b'F', ..] if !cfg!(target_os = "linux") => return foreign("Linux"),
        [0x7f, b'E', b'L', b'F', ..] if start.get(18) != Some(&own_machine) => {
            return foreign("another kind of processor");
        }
        [0x7f, b'E', b'L', b'F', ..] => return executable(),
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, ..] => {
            return if cfg!(target_os = "macos") {
                executable()
            } else {
                foreign("macOS")
            };
        }
        [b'M', b'Z', ..] if start.contains(&0) => return foreign("Windows"),
        _ => {}
    }
    let start = text::decode(&start);
    let line = start
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"))
        .unwrap_or_default();
    let mut words = line
        .split_whitespace()
        .skip_while(|word| word.ends_with("/env") || *word == "-S");
    let Some(interpreter) = words.next() else {
        return Ok(None);
    };
    let base = interpreter.rsplit('/').next().unwrap_or(interpreter);
    // `#!/usr/bin/env pypy3` in a .py file chooses PyPy.
    if let Some(language) = languages.of_interpreter(base).or(by_name) {
        return Ok(Some(Arc::clone(language)));
    }
    // An interpreter's folder becomes readable, so a script may name only one of the system's.
    let places = ["/usr/local/bin", "/usr/bin", "/bin"].map(|folder| format!("{folder}/{base}"));
    let Some(program) = places
        .iter()
        .find(|path| base != "casejudge" && Path::new(path).is_file())
    else {
        return Err(Failure::Judge(format!(
            "{name} needs {base}, which is not in /usr/bin; install it, or add its language in config.toml"
        )));
    };
    let run = [program.as_str()]
        .into_iter()
        .chain(words)
        .chain(["{main}"]);
    Ok(Some(Language::improvised(
        base,
        Vec::new(),
        run.map(str::to_owned).collect(),
    )))
}

fn unclear<'a>(kind: HoldKind, what: &str, names: impl Iterator<Item = &'a Path>) -> Failure {
    Failure::Unclear(Hold::new(
        kind,
        format!("{what}: {}", text::listed(names.map(text::name))),
    ))
}

pub fn recipe(
    files: Vec<SourceFile>,
    languages: &Languages,
    choices: &Choices,
) -> Result<Recipe, Failure> {
    let (language, entry) = language_of(&files, languages, choices)?;
    let entry = entry.map(|file| file.name.clone());
    let is_own = |name: &Path| {
        let by_name = languages.of_file(name).is_some_and(|l| {
            l.name == language.name || (l.name == "python" && language.name == "pypy")
        });
        by_name || entry.as_deref() == Some(name)
    };
    let texts: Vec<String> = files
        .iter()
        .map(|file| {
            is_own(&file.name)
                .then(|| gather::read_text(&file.path))
                .flatten()
                .unwrap_or_default()
        })
        .collect();
    let included: Vec<_> = texts
        .iter()
        .flat_map(|source| scan::includes(source))
        .flat_map(|name| Path::new(name).file_name())
        .collect();
    let place = |file: SourceFile| Placed {
        is_code: is_own(&file.name) || gather::is_header(&file.name),
        is_unit: is_own(&file.name)
            && !file
                .name
                .file_name()
                .is_some_and(|name| included.contains(&name)),
        name: file.name.clone(),
        file,
    };
    let mut files: Vec<Placed> = files.into_iter().map(place).collect();
    let units: Vec<usize> = (0..files.len()).filter(|&at| files[at].is_unit).collect();
    let mut starts: Vec<(usize, String)> = Vec::new();
    for &at in &units {
        let placed = &mut files[at];
        let stem = text::name(placed.name.file_stem().unwrap_or_default());
        if let Some(usual) = language
            .extensions
            .first()
            .filter(|_| !language.entry_words.is_empty())
            && placed.name.extension().is_none_or(|own| own != &**usual)
        {
            // Compilers go by the extension, and know `.CPP` or `.txt` as nothing.
            placed.name.set_extension(usual);
        }
        if language.name == "java" {
            let found = scan::java(&texts[at]);
            placed.name.set_file_name(format!(
                "{}.java",
                found.public_class.as_ref().unwrap_or(&stem)
            ));
            starts.extend(found.main_classes.into_iter().map(|class| (at, class)));
        } else if language.entry_words.is_empty() {
            let uses = |&other: &usize| {
                other != at && scan::imports(&texts[other]).any(|word| word == stem)
            };
            starts.extend((!units.iter().any(uses) && stem != "__init__").then_some((at, stem)));
        } else if scan::has_words(&texts[at], &language.entry_words) {
            starts.push((at, stem));
        }
    }
    let entry = entry.as_deref().and_then(Path::to_str).or(choices.entry);
    let (main, class) = choose(starts, &units, &files, &language, entry)?;
    let warms = (language.warmup.as_ref()).is_some_and(|warmup| {
        units
            .iter()
            .all(|&at| scan::begins_with(&texts[at], &warmup.begins))
    });
    Ok(Recipe {
        main: files[main].name.clone(),
        language,
        files,
        class,
        warms,
    })
}

fn choose(
    mut starts: Vec<(usize, String)>,
    units: &[usize],
    files: &[Placed],
    language: &Language,
    entry: Option<&str>,
) -> Result<(usize, String), Failure> {
    let stem = |at: usize| text::name(files[at].name.file_stem().unwrap_or_default());
    if starts.is_empty() || language.entry_words.is_empty() {
        // A macro can hide an entry point, and the compiler says so when there is none.
        let is_named = |&at: &usize| {
            entry
                .into_iter()
                .chain(language.entry.iter().map(String::as_str))
                .any(|name| files[at].name == Path::new(name))
        };
        let named: Vec<usize> = units.iter().copied().filter(is_named).collect();
        if starts.is_empty() || !named.is_empty() {
            let pool = if named.is_empty() { units } else { &named };
            let most = if language.entry_words.is_empty() {
                usize::MAX
            } else {
                1
            };
            starts = pool.iter().take(most).map(|&at| (at, stem(at))).collect();
        }
    }
    let mut narrow = |keep: &dyn Fn(&(usize, String)) -> bool| {
        if starts.iter().any(keep) {
            starts.retain(keep);
        }
    };
    narrow(&|(at, class)| {
        entry.is_some_and(|entry| entry == class || files[*at].file.name == Path::new(entry))
    });
    for usual in &language.entry {
        narrow(&|(at, _)| {
            files[*at]
                .name
                .file_name()
                .is_some_and(|name| name == &**usual)
        });
    }
    narrow(&|(at, class)| class.rsplit('.').next() == Some(&stem(*at)));
    match &starts[..] {
        [only] => Ok(only.clone()),
        [] => Err(unclear(
            HoldKind::NoProgram,
            &format!("there is no {} source", language.title),
            files.iter().map(|placed| &*placed.file.name),
        )),
        _ => Err(unclear(
            HoldKind::SeveralPrograms,
            "there is more than one entry point, so keep only one of",
            starts.iter().map(|(at, _)| &*files[*at].file.name),
        )),
    }
}
