//! From what the user named to the specs of the programs that it could be.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Builder;
use super::failure::Failure;
use super::spec::{BuildSpec, Kind, Options, Planned, Role};
use crate::base::model::{Part, Source, SourceFile};
use crate::base::store::{Hasher, Key};
use crate::base::text;
use crate::class::archive;
use crate::class::{HandIn, Obstacle};
use crate::exec::Command;
use crate::problem::Case;
use crate::problem::solvers;
use crate::source::language::{Language, Languages};
use crate::source::reading::{Readings, Recipe, Request, Sample};
use crate::source::{Scope, Unfit, gather, kind};

impl From<Unfit> for Failure {
    fn from(unfit: Unfit) -> Self {
        match unfit {
            Unfit::Compile(words) => Self::Compile(words),
            Unfit::Unclear(hold) => Self::Unclear(hold),
            Unfit::Judge(cause) => Self::Judge(cause),
        }
    }
}

impl Builder {
    /// Every program that a source could be. `cases` tell its data files and its encoding from theirs.
    pub fn readings(
        &self,
        source: &Source,
        options: &Options,
        cases: &[Case],
    ) -> Result<Readings<Planned>, Failure> {
        let ready = |kind| Ok(Readings::certain(self.spec_of(kind).map(Arc::new)));
        let languages = self
            .languages
            .with(&options.building.tables, &options.building.origin)?
            .defining(&options.building.defines);
        let (mut named, mut decisions, mut wrapper) = (None, Vec::new(), PathBuf::new());
        let files = match source {
            Source::Builtin(name, part) => return ready(built_in(name, *part)?),
            Source::Command(words) => return ready(own_command(words)?),
            Source::Files(files) => files.clone(),
            Source::Unwrapped(files, folders) => {
                wrapper.clone_from(folders);
                files.clone()
            }
            Source::Path(path)
                if options.role == Role::Submission
                    && (path.is_dir()
                        || archive::is_archive(path)
                        || archive::is_disguised(path, path)) =>
            {
                let hand_in = self.hand_in(path, &languages)?;
                (decisions, wrapper) = (hand_in.decisions(), hand_in.wrapper);
                hand_in.files
            }
            Source::Path(path) => {
                let files =
                    gather::files_reaching(path, options.role != Role::Submission, &self.readable)?;
                named = files.first().filter(|_| path.is_file()).map(|file| text::name(&file.name));
                files
            }
        };
        let entry = options.entry.or(named.as_deref());
        let files = Scope::of(options.building)
            .narrow(files, &wrapper, entry.map(Path::new))
            .map_err(Failure::Unclear)?;
        let language = options.language.map(|name| languages.chosen(name)).transpose()?;
        let request = Request {
            languages: &languages,
            building: options.building,
            cases: &Vec::from_iter(cases.iter().map(|case| Sample {
                input: &case.input,
                expected: &case.expected,
                hidden: case.hidden,
            })),
            copies: &self.copies,
            language: language.as_ref(),
            entry,
            wrapper: &wrapper,
            is_jurys: options.role != Role::Submission,
            has_scripts: options.role == Role::Tool,
        };
        let mut found = request.read(self.copied(files)?)?;
        found.decisions.splice(..0, decisions);
        Ok(found.map(|recipe| self.spec_of(Kind::Files(recipe)).map(Arc::new)))
    }

    /// A folder or an archive is read as a student's would be.
    fn hand_in(&self, path: &Path, languages: &Languages) -> Result<HandIn, Failure> {
        let hand_in =
            HandIn::read(path, self.copies.folder(), &|file| Self::is_program(languages, file))?;
        match hand_in.obstacle() {
            Some(Obstacle::Held(hold)) => Err(Failure::Unclear(hold)),
            Some(Obstacle::Fault(cause)) => Err(Failure::Judge(cause)),
            None => Ok(hand_in),
        }
    }

    fn spec_of(&self, kind: Kind) -> Result<BuildSpec, Failure> {
        let language = match &kind {
            Kind::Files(recipe) => Some((
                recipe.language.identity().map_err(Failure::Judge)?,
                self.installed.stamp(recipe),
            )),
            Kind::Ready { .. } => None,
        };
        let key =
            Key::of(&(self.surroundings, language, &kind)).context("cannot read the program")?;
        Ok(BuildSpec { key, kind })
    }

    /// The same files and entry point, built as another language says.
    pub fn variant(&self, spec: &BuildSpec, language: Arc<Language>) -> Result<BuildSpec, Failure> {
        match &spec.kind {
            Kind::Files(recipe) => self.spec_of(Kind::Files(Recipe { language, ..recipe.clone() })),
            Kind::Ready { .. } => Err(Failure::Judge("the program has no source".into())),
        }
    }

    /// The files as they were when they were first read.
    pub fn copied(&self, files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
        self.copies.of_all(files)
    }

    /// Whether a file is a source in a known language, a notebook, a script, or an executable for any system.
    pub fn is_program(languages: &Languages, file: &SourceFile) -> bool {
        kind::is_program(languages, file)
    }
}

fn built_in(name: &str, part: Part) -> Result<Kind> {
    let solver = solvers::find(name)?;
    let own = std::env::current_exe()
        .and_then(|own| own.canonicalize())
        .context("cannot find casejudge's own file")?;
    Ok(Kind::Ready {
        stamp: Hasher::new("built in").value(part).stamps(&own).finish(),
        command: Arc::new(Command {
            executable: own.clone().into(),
            arguments: ["casejudge", "solve", solver.name].map(OsString::from).into(),
            readable: vec![own],
            ..Command::default()
        }),
        built_in: Some((solver, part)),
    })
}

fn own_command(words: &[OsString]) -> Result<Kind> {
    let executable =
        which::which(&words[0]).with_context(|| format!("cannot run {}", text::name(&words[0])))?;
    let pair = |(name, value): (OsString, OsString)| OsString::from_iter([name, "=".into(), value]);
    let folder = std::env::current_dir().context("cannot read the current folder")?;
    Ok(Kind::Ready {
        // It may read any file, so no two commands count as the same.
        stamp: Hasher::new("command").value(std::time::SystemTime::now()).finish(),
        command: Arc::new(Command {
            executable: executable.into(),
            arguments: words.to_vec(),
            environment: std::env::vars_os().map(pair).collect(),
            readable: Vec::new(),
            folder: Some(folder.into()),
            ..Command::default()
        }),
        built_in: None,
    })
}
