//! `similar`, and `--similar` of `grade` and `merge`: hand-ins to pairs, to a page.

mod class;
mod graded;
mod sources;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::{Context, UNSAVED};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::Exit;
use crate::base::{fs, text};
use crate::class::HandIn;
use crate::class::archive;
use crate::engine::judge::Interrupted;
use crate::source::likeness::behaviour::Behaviour;
use crate::source::likeness::{ComparedFile, Findings, Pool, Ranking, Specimen};
use crate::view::{self, page};
pub use graded::Addition;

pub struct Request {
    pub submissions: PathBuf,
    /// Without it, the names tell.
    pub platform: Option<String>,
    /// These three can tell who is in one team.
    pub roster: Option<PathBuf>,
    pub adjust: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub background: Background,
    pub out: Option<PathBuf>,
    pub json: Option<PathBuf>,
}

/// What a class is compared in the light of.
pub struct Background {
    /// Where the starter code and the past years lie. None of it is a submission.
    pub paths: Vec<PathBuf>,
    starter: Vec<ComparedFile>,
    earlier: Vec<Specimen>,
    min_score: f64,
    notes: Vec<Diagnostic>,
}

impl Background {
    pub fn load(
        starter: &[PathBuf],
        earlier: &[PathBuf],
        min_score: f64,
        submissions: Option<&Path>,
    ) -> Result<Self> {
        let paths = [starter, earlier].concat();
        let mut background =
            Self { paths, starter: Vec::new(), earlier: Vec::new(), min_score, notes: Vec::new() };
        let submissions = submissions.and_then(|path| path.canonicalize().ok());
        for path in &background.paths {
            ensure!(
                submissions.is_none() || path.canonicalize().ok() != submissions,
                "{} is the submissions themselves; --starter and --earlier take other code",
                path.display()
            );
        }
        for path in starter {
            background.add_starter(path).context("cannot use --starter")?;
        }
        for path in earlier {
            background.add_earlier(path).context("cannot use --earlier")?;
        }
        Ok(background)
    }

    fn add_starter(&mut self, path: &Path) -> Result<()> {
        let temporary = fs::temporary_folder()?;
        let hand_in = HandIn::read(path, temporary.path(), &sources::is_source)?;
        let files = sources::read(&text::name(path), &hand_in.files, &mut self.notes);
        ensure!(
            !files.is_empty(),
            "{} holds no source file that can be read; name the code that the students were given",
            path.display()
        );
        self.starter.extend(files);
        Ok(())
    }

    /// Its programs are named `YEAR/STUDENT`, after the folder or archive.
    fn add_earlier(&mut self, path: &Path) -> Result<()> {
        let year = if path.is_dir() { path.to_owned() } else { archive::stem(path) };
        let short = text::name(year.file_name().unwrap_or(year.as_os_str())) + "/";
        let is_taken = self.earlier.iter().any(|program| program.name.starts_with(&short));
        let prefix = if is_taken { text::name(path.join("")) } else { short };
        self.earlier.extend(class::earlier_year(path, &prefix, &mut self.notes)?);
        Ok(())
    }

    fn compare(&self, programs: Vec<Specimen>, context: &Context) -> Result<Ranking, Interrupted> {
        let mut comparison = Pool::new(&self.starter);
        context.console.begin(programs.len() + self.earlier.len(), "programs");
        for (done, program) in programs.into_iter().chain(self.earlier.iter().cloned()).enumerate()
        {
            if context.cancel.is_set() {
                context.console.end();
                return Err(Interrupted);
            }
            context.console.advance(done);
            comparison.add(program);
        }
        let ranking = comparison.finish(self.min_score);
        context.console.end();
        Ok(ranking)
    }
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let (console, background) = (&context.console, &request.background);
    let page_path = request.out.as_deref().map(page_path).transpose()?;
    let mut notes = Vec::new();
    let programs = class::this_year(request, &mut notes)?;
    notes.extend_from_slice(&background.notes);
    let ranking = background.compare(programs, context)?;
    let reports = [Findings::new(None, ranking, &Behaviour::default())];
    if context.cancel.is_set() {
        bail!(Interrupted);
    }

    view::likeness::show(console, &reports[0]);
    console.tell_all(&notes, "the page or the JSON");
    let beside_page = request.out.as_ref().map(|out| out.join(view::likeness::JSON_NAME));
    for path in request.json.iter().chain(&beside_page) {
        view::write_to(path, |out| view::likeness::write_json(out, &reports, &notes))
            .context(UNSAVED)?;
    }
    if let Some(path) = page_path {
        fs::write(&path, page::similar::render(&reports, &notes, false).as_bytes())
            .context(UNSAVED)?;
        point_to(&path, context);
    }
    Ok(Exit::Passed)
}

/// Fails before the comparison if the page could not be written, or would replace another.
fn page_path(out: &Path) -> Result<PathBuf> {
    let path = out.join("index.html");
    if let Ok(start) = fs::read_start(&path, 1024) {
        ensure!(
            page::similar::recognises(&text::lossy(&start)),
            "{} is not a similarity report, and would be replaced; choose another --out",
            path.display()
        );
    }
    fs::Staged::new(&path)
        .with_context(|| format!("cannot write to {}; choose another --out", out.display()))?;
    Ok(path)
}

fn point_to(page: &Path, context: &Context) {
    context.console.wrapped(format!(
        "A score is evidence, not a verdict. Read the pairs side by side in {}.",
        text::visible(&text::name(page))
    ));
}
