//! Shares one student's files among the problems.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::aside::Reason;
use super::hand_in::{self, Obstacle};
use super::{IsProgram, Matcher, Notice, Submission};
use crate::base::model::{Decision, Hold, HoldKind, SourceFile};
use crate::base::{fs, text};
use crate::source::lexer;

/// The start of a source that is searched for the names of other files.
const SEARCHED_BYTES: usize = 1 << 18;

/// What one student handed in for one problem.
#[derive(Clone, Debug)]
pub struct Share {
    pub found: Found,
    pub decisions: Vec<Decision>,
}

#[derive(Clone, Debug)]
pub enum Found {
    Files {
        files: Vec<SourceFile>,
        /// The file that the teacher said to start.
        entry: Option<PathBuf>,
        /// It holds the work unless that earns the full mark.
        doubt: Option<Hold>,
    },
    Nothing,
    Held(Hold),
    /// The machine is at fault.
    Fault(String),
}

/// For each problem, the place among the files of the one that the teacher said to start.
type Entries = Vec<Option<usize>>;

impl Submission {
    /// One share for each graded problem. `entry` is the teacher's cell in `adjust.csv`.
    pub fn shares(
        &self,
        matcher: &Matcher,
        is_program: IsProgram,
        entry: Option<&str>,
        notices: &mut Vec<Notice>,
    ) -> Vec<Share> {
        let decisions = [self.decisions.clone(), self.hand_in.decisions()].concat();
        let for_all = |found| vec![Share { found, decisions: decisions.clone() }; matcher.graded()];
        let files = &self.hand_in.files;
        match (self.hand_in.obstacle(), &self.hold) {
            (Some(Obstacle::Fault(cause)), _) => return for_all(Found::Fault(cause)),
            (Some(Obstacle::Held(hold)), _) => return for_all(Found::Held(hold)),
            (None, Some(hold)) if entry.is_none() || files.is_empty() => {
                return for_all(Found::Held(hold.clone()));
            }
            (None, _) if files.is_empty() => return for_all(Found::Nothing),
            (None, _) => {}
        }
        let named: Vec<Option<usize>> = files
            .iter()
            .map(|file| matcher.problem_of(&self.hand_in.wrapper.join(&file.name)))
            .collect();
        let is_code: Vec<bool> = files.iter().map(is_program).collect();
        let mut sharing = Sharing { files, named, is_code, uses: HashMap::new() };
        let entries = match self.entries(entry.unwrap_or_default(), matcher, &sharing) {
            Ok(entries) => entries,
            Err(finding) => return for_all(Found::Held(Hold::new(HoldKind::Entry, finding))),
        };
        let shares = sharing.share(&entries);
        let mut left = Vec::new();
        for at in (0..files.len()).filter(|at| !shares.iter().any(|share| share.contains(at))) {
            let reason =
                if sharing.named[at].is_some() { Reason::OtherProblem } else { Reason::NoProblem };
            left.push((at, reason));
        }
        let is_all_left = left.len() == files.len();
        let unmatched = left.iter().filter(|&&(at, reason)| {
            reason == Reason::NoProblem && (sharing.is_code[at] || is_all_left)
        });
        let unmatched = text::listed(unmatched.map(|&(at, _)| text::name(&files[at].name)));
        if !unmatched.is_empty() {
            notices.push(Notice::Unmatched { who: self.name.clone(), files: unmatched.clone() });
        }
        let left: Vec<_> =
            left.into_iter().map(|(at, reason)| (files[at].name.clone(), reason)).collect();
        let decisions = [decisions, hand_in::set_aside(&left)].concat();
        let found = |(problem, share): (usize, BTreeSet<usize>)| match share.is_empty() {
            true => self.without_files(problem, matcher, &unmatched),
            false => Found::Files {
                files: share.into_iter().map(|at| files[at].clone()).collect(),
                entry: entries[problem].map(|at| files[at].name.clone()),
                doubt: self.hand_in.doubt().filter(|_| entries[problem].is_none()),
            },
        };
        shares
            .into_iter()
            .enumerate()
            .map(found)
            .map(|found| Share { found, decisions: decisions.clone() })
            .collect()
    }

    /// A problem is missing only when nothing that was handed in can be for it.
    fn without_files(&self, problem: usize, matcher: &Matcher, unmatched: &str) -> Found {
        let is_for_it = |(name, reason): &&(PathBuf, Reason)| {
            reason.is_students() && matcher.problem_of(name) == Some(problem)
        };
        // A copied project keeps its file's name in a renamed folder.
        let may_be_for_it = |file: &&SourceFile| {
            let name = self.hand_in.wrapper.join(&file.name);
            let mut folders = name.ancestors().skip(1);
            folders.any(|folder| matcher.problem_of(folder) == Some(problem))
                || (matcher.problem_of(&name).is_none()
                    && lexer::looks_like_code(&file.name, &file.path))
        };
        let finding = if !unmatched.is_empty() {
            format!("no file is named for this problem; there is {unmatched}")
        } else if let Some(file) = self.hand_in.files.iter().find(may_be_for_it) {
            format!(
                "no file is named for this problem, but {} may be meant for it",
                text::name(&file.name)
            )
        } else if let Some((name, reason)) = self.hand_in.set_aside.iter().find(is_for_it) {
            format!(
                "{} was set aside ({}), and no other file is named for this problem",
                text::name(name),
                reason.why()
            )
        } else {
            return self.hand_in.doubt().map_or(Found::Nothing, Found::Held);
        };
        Found::Held(Hold::new(HoldKind::Unmatched, finding))
    }

    /// Reads `hw.py`, or with several problems `sums = a.py; primes = b.py`.
    fn entries(&self, cell: &str, matcher: &Matcher, sharing: &Sharing) -> Result<Entries, String> {
        let mut entries = vec![None; matcher.graded()];
        for part in cell.split(';').map(str::trim).filter(|part| !part.is_empty()) {
            let stated = part
                .split_once(['=', ':'])
                .and_then(|(problem, file)| Some((matcher.named(problem)?, file.trim())));
            let at = self.file_called(stated.map_or(part, |(_, file)| file))?;
            let has_no_file = |&problem: &usize| {
                entries[problem].is_none() && !sharing.named.contains(&Some(problem))
            };
            let open: Vec<usize> = (0..entries.len()).filter(has_no_file).collect();
            let problem = match (stated, sharing.named[at], &open[..]) {
                (Some((problem, _)), ..) => problem,
                _ if entries.len() == 1 => 0,
                (None, Some(problem), _) if problem < entries.len() => problem,
                (None, _, &[only]) => only,
                _ => {
                    return Err(format!(
                        "the entry {part} could be for several problems; write it as PROBLEM = {part}"
                    ));
                }
            };
            entries[problem] = Some(at);
        }
        Ok(entries)
    }

    /// The teacher may leave out folders, or give those that were taken off.
    fn file_called(&self, name: &str) -> Result<usize, String> {
        let files = &self.hand_in.files;
        let wanted = PathBuf::from(name.replace('\\', "/").trim_start_matches("./"));
        let whole =
            |at: usize| Path::new(&*self.name).join(&self.hand_in.wrapper).join(&files[at].name);
        let lower = |path: &Path| PathBuf::from(text::name(path).to_lowercase());
        let tests: [&dyn Fn(usize) -> bool; 3] =
            [&|at| files[at].name == wanted, &|at| whole(at).ends_with(&wanted), &|at| {
                lower(&whole(at)).ends_with(lower(&wanted))
            }];
        for test in tests {
            if let [only] = Vec::from_iter((0..files.len()).filter(|&at| test(at)))[..] {
                return Ok(only);
            }
        }
        let all = text::listed(files.iter().map(|file| text::name(&file.name)));
        Err(format!("the entry {name} names no single one of its files: {all}"))
    }
}

struct Sharing<'a> {
    files: &'a [SourceFile],
    /// The problem that each file's name tells.
    named: Vec<Option<usize>>,
    is_code: Vec<bool>,
    /// The files that each source uses, once it has been read.
    uses: HashMap<usize, Vec<usize>>,
}

impl Sharing<'_> {
    /// The files of each problem: those named for it, what they use, and the data that is named for none.
    fn share(&mut self, entries: &Entries) -> Vec<BTreeSet<usize>> {
        let all = 0..self.files.len();
        let is_only = entries.len() == 1;
        if is_only && self.named.iter().all(|named| named.is_none_or(|problem| problem == 0)) {
            return vec![all.collect()];
        }
        let mut by_stem = HashMap::<String, Vec<usize>>::new();
        for at in all.clone().filter(|&at| self.is_code[at] || is_header(&self.files[at].name)) {
            let stem = text::name(self.files[at].name.file_stem().unwrap_or_default());
            by_stem.entry(stem).or_default().push(at);
        }
        let mut shares = Vec::new();
        for (problem, entry) in entries.iter().enumerate() {
            let is_own = |&at: &usize| {
                self.named[at].map_or(is_only, |named| named == problem)
                    && !entries.contains(&Some(at))
            };
            let mut share: BTreeSet<usize> = all.clone().filter(is_own).chain(*entry).collect();
            if is_only && !share.iter().any(|&at| self.is_code[at]) {
                share.extend(all.clone());
            }
            let mut unread: Vec<usize> = share.iter().copied().collect();
            while let Some(at) = unread.pop() {
                let used = self.used_by(at, &by_stem);
                unread.extend(used.iter().filter(|&&other| share.insert(other)));
            }
            if !share.is_empty() {
                share.extend(
                    all.clone().filter(|&at| self.named[at].is_none() && !self.is_code[at]),
                );
            }
            shares.push(share);
        }
        shares
    }

    fn used_by(&mut self, at: usize, by_stem: &HashMap<String, Vec<usize>>) -> &[usize] {
        let file = &self.files[at];
        self.uses.entry(at).or_insert_with(|| {
            if !self.is_code[at] && !is_header(&file.name) {
                return Vec::new();
            }
            let source = fs::read_start(&file.path, SEARCHED_BYTES).unwrap_or_default();
            let mut used = BTreeSet::new();
            for line in text::lossy(&source).lines() {
                let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
                for word in words.filter(|word| !word.eq_ignore_ascii_case("main")) {
                    for &other in by_stem.get(word).into_iter().flatten() {
                        let name = &self.files[other].name;
                        let is_kin = fs::extension(name) == fs::extension(&file.name)
                            || is_header(name)
                            || is_header(&file.name);
                        // Another problem's program may be named in passing, so it must be imported.
                        if is_kin && (self.named[other].is_none() || is_import(line)) {
                            used.insert(other);
                        }
                    }
                }
            }
            used.into_iter().collect()
        })
    }
}

pub(super) fn is_header(name: &Path) -> bool {
    ["h", "hh", "hpp", "hxx"].contains(&&*fs::extension(name))
}

/// Whether a line brings in another file, in any language.
pub(super) fn is_import(line: &str) -> bool {
    let starts = ["import ", "from ", "#include", "mod ", "source ", ". "];
    starts.iter().any(|start| line.trim_start().starts_with(start)) || line.contains("require(")
}

/// Whether these are several programs that have nothing to do with each other or with any problem,
/// as the hand-ins of different students are.
pub(super) fn are_unrelated(files: &[SourceFile], search: &super::Search) -> bool {
    let programs: Vec<&SourceFile> =
        files.iter().filter(|file| (search.is_program)(file)).take(50).collect();
    let stem = |file: &SourceFile| text::name(file.name.file_stem().unwrap_or_default());
    let stems: BTreeSet<String> = programs.iter().map(|file| stem(file)).collect();
    let is_related = |file: &&SourceFile| {
        let source = text::lossy(&fs::read_start(&file.path, SEARCHED_BYTES).unwrap_or_default());
        let own = stem(file);
        let mut words = source.split(|c: char| !c.is_alphanumeric() && c != '_');
        own.eq_ignore_ascii_case("main")
            || search.matcher.is_some_and(|matcher| matcher.problem_of(&file.name).is_some())
            || words.any(|word| word.len() > 1 && word != own && stems.contains(word))
    };
    stems.len() > 1 && !programs.iter().any(is_related)
}
