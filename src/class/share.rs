//! Shares one student's files among the problems.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::aside::Aside;
use super::hand_in::{self, Obstacle};
use super::{IsProgram, Matcher, Submission};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Decision, Hold, HoldKind, SourceFile, State};
use crate::base::text;
use crate::source::graph::{Graph, Tie};
use crate::source::lexer::{Family, Syntax};
use crate::source::node::Node;
use crate::source::{Scope, kind};

/// What one student handed in for one problem.
#[derive(Clone, Debug)]
pub struct Share {
    /// Or why there is nothing to run.
    pub files: Result<Vec<SourceFile>, State>,
    /// The file that the teacher said to start.
    pub entry: Option<PathBuf>,
    pub decisions: Vec<Decision>,
}

/// For each problem, the place among the files of the one that the teacher said to start.
type Entries = Vec<Option<usize>>;

impl Submission {
    /// One share for each graded problem. `entry` is the teacher's cell in `adjust.csv`.
    pub fn shares(
        &self,
        matcher: &Matcher,
        is_program: IsProgram,
        entry: &str,
        notices: &mut Vec<Diagnostic>,
    ) -> Vec<Share> {
        let decisions = [self.decisions.clone(), self.hand_in.decisions()].concat();
        let for_all = |state| {
            vec![
                Share { files: Err(state), entry: None, decisions: decisions.clone() };
                matcher.graded()
            ]
        };
        let (files, wrapper) = (&self.hand_in.files, &self.hand_in.wrapper);
        match (self.hand_in.obstacle(), self.hold.clone()) {
            (Some(Obstacle::Fault(cause)), _) => return for_all(State::Fault(cause)),
            (Some(Obstacle::Held(hold)), _) => return for_all(State::Held(hold)),
            (None, Some(hold)) if entry.is_empty() || files.is_empty() => {
                return for_all(State::Held(hold));
            }
            (None, _) if files.is_empty() => return for_all(State::Missing),
            (None, _) => {}
        }
        let named: Vec<Option<usize>> =
            files.iter().map(|file| matcher.problem_of(&wrapper.join(&file.name))).collect();
        let is_code: Vec<bool> = files.iter().map(is_program).collect();
        let graph = graph_of(files, is_program);
        let inside = |scope: &Scope| BTreeSet::from_iter(scope.inside(&graph.nodes, wrapper));
        let folders = Vec::from_iter(matcher.scopes.iter().map(inside));
        // Other weeks' work is no news, where each problem has its folder.
        let is_placed = folders.iter().all(|folder| !folder.is_empty());
        let division = Division { graph, named, is_code, folders };
        let entries = match self.entries(entry, matcher, &division) {
            Ok(entries) => entries,
            Err(finding) => return for_all(State::Held(Hold::new(HoldKind::Entry, finding))),
        };
        let shares = division.share(&entries);
        let is_left = |at: &usize| !is_placed && !shares.iter().any(|share| share.contains(at));
        let left = Vec::from_iter((0..files.len()).filter(is_left));
        let unmatched = left.iter().filter(|&&at| {
            division.named[at].is_none() && (division.is_code[at] || left.len() == files.len())
        });
        let unmatched = text::listed(unmatched.map(|&at| text::name(&files[at].name)));
        if !unmatched.is_empty() {
            let message =
                format!("{}: not matched to a problem, so not graded: {unmatched}", self.name);
            notices.push(Diagnostic::note("unmatched", message).student(&self.name));
        }
        let reason =
            |at: usize| division.named[at].map_or(Aside::NoProblem, |_| Aside::OtherProblem);
        let left = Vec::from_iter(left.iter().map(|&at| (files[at].name.clone(), reason(at))));
        let decisions = [decisions, hand_in::set_aside(&left)].concat();
        let share = |(problem, own): (usize, BTreeSet<usize>)| {
            let entry = entries[problem].map(|at| files[at].name.clone());
            let files = if own.is_empty() {
                Err(self.without_files(problem, matcher, &unmatched))
            } else {
                let files =
                    division.with_helpers(own).into_iter().map(|at| files[at].clone()).collect();
                matcher.scopes[problem]
                    .narrow(files, wrapper, entry.as_deref())
                    .map_err(State::Held)
            };
            Share { files, entry, decisions: decisions.clone() }
        };
        shares.into_iter().enumerate().map(share).collect()
    }

    /// A problem is missing only when nothing that was handed in can be for it.
    fn without_files(&self, problem: usize, matcher: &Matcher, unmatched: &str) -> State {
        let is_for_it = |(name, reason): &&(PathBuf, Aside)| {
            reason.is_students() && matcher.problem_of(name) == Some(problem)
        };
        // A copied project keeps its file's name in a renamed folder.
        let may_be_for_it = |file: &&SourceFile| {
            let name = self.hand_in.wrapper.join(&file.name);
            let mut folders = name.ancestors().skip(1);
            folders.any(|folder| matcher.problem_of(folder) == Some(problem))
                || (matcher.problem_of(&name).is_none() && kind::looks_like_code(file))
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
            return self.hand_in.doubt().map_or(State::Missing, State::Held);
        };
        State::Held(Hold::new(HoldKind::Unmatched, finding))
    }

    /// Reads `hw.py`, or with several problems `sums = a.py; primes = b.py`.
    fn entries(
        &self,
        cell: &str,
        matcher: &Matcher,
        division: &Division,
    ) -> Result<Entries, String> {
        let mut entries = vec![None; matcher.graded()];
        for part in cell.split(';').map(str::trim).filter(|part| !part.is_empty()) {
            let stated = part
                .split_once(['=', ':'])
                .and_then(|(problem, file)| Some((matcher.named(problem)?, file.trim())));
            let at = self.file_called(stated.map_or(part, |(_, file)| file))?;
            let has_no_file = |&problem: &usize| {
                entries[problem].is_none() && !division.named.contains(&Some(problem))
            };
            let open: Vec<usize> = (0..entries.len()).filter(has_no_file).collect();
            let problem = match (stated, division.named[at], &open[..]) {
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

pub(super) fn graph_of(files: &[SourceFile], is_program: IsProgram) -> Graph {
    let node = |file: &SourceFile| {
        let mut node = Node::new(file.clone());
        node.syntax = node.syntax.or_else(|| is_program(file).then(|| Syntax::of("")));
        node
    };
    Graph::new(files.iter().map(node).collect())
}

struct Division {
    graph: Graph,
    /// The problem that each file's name tells.
    named: Vec<Option<usize>>,
    is_code: Vec<bool>,
    /// The files in each problem's `folder`.
    folders: Vec<BTreeSet<usize>>,
}

impl Division {
    /// The files of each problem: those named for it, what they use, and the data that is named for none.
    fn share(&self, entries: &Entries) -> Vec<BTreeSet<usize>> {
        let (all, is_only) = (0..self.named.len(), entries.len() == 1);
        let share = |(problem, entry): (usize, &Option<usize>)| {
            let folder = &self.folders[problem];
            let is_own = |&at: &usize| {
                self.named[at].map_or(is_only || folder.contains(&at), |named| named == problem)
                    && !entries.contains(&Some(at))
                    && (folder.is_empty() || folder.contains(&at))
            };
            let mut own = BTreeSet::from_iter(all.clone().filter(is_own).chain(*entry));
            let has_code = own.iter().any(|&at| self.is_code[at]);
            if is_only && (own.len() == all.len() || !has_code || !folder.is_empty()) {
                return all.clone().collect();
            }
            own.extend(folder.iter().filter(|_| {
                !has_code && self.folders.iter().filter(|other| *other == folder).count() == 1
            }));
            // Another problem's program may be named in passing.
            let follows = |to: usize, tie| {
                tie < Tie::Mentions || self.named[to].is_none() || !self.is_code[to]
            };
            let data = all
                .clone()
                .filter(|&at| self.named[at].is_none() && !self.is_code[at] && !own.is_empty());
            self.graph.reach(own.iter().copied(), follows).into_iter().chain(data).collect()
        };
        entries.iter().enumerate().map(share).collect()
    }

    /// A linker may find a use for a source that none of the others names.
    fn with_helpers(&self, mut share: BTreeSet<usize>) -> BTreeSet<usize> {
        let nodes = &self.graph.nodes;
        let linked = Vec::from_iter(
            share
                .iter()
                .flat_map(|&at| nodes[at].family())
                .filter(|family: &Family| family.is_linked()),
        );
        let is_helper = |at: &usize| {
            !share.contains(at)
                && self.named[*at].is_none()
                && nodes[*at].family().is_some_and(|own| linked.contains(&own))
                && !nodes[*at].outline().starts
        };
        share.extend(Vec::from_iter((0..nodes.len()).filter(is_helper)));
        share
    }
}

/// Whether these are several programs that have nothing to do with each other or with any problem,
/// as the hand-ins of different students are.
pub(super) fn are_unrelated(files: &[SourceFile], intake: &super::Intake) -> bool {
    let programs =
        Vec::from_iter(files.iter().filter(|file| (intake.is_program)(file)).take(50).cloned());
    let graph = graph_of(&programs, intake.is_program);
    let is_related = |(at, node): (usize, &Node)| {
        node.stem().eq_ignore_ascii_case("main")
            || intake.matcher.is_some_and(|matcher| matcher.problem_of(&node.file.name).is_some())
            || !graph.edges(at).is_empty()
    };
    BTreeSet::from_iter(graph.nodes.iter().map(Node::stem)).len() > 1
        && !graph.nodes.iter().enumerate().any(is_related)
}
