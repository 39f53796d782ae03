//! Gathers the starts into candidates, and keeps those that are worth trying.

use std::path::Path;
use std::sync::Arc;

use super::recipe::{Candidate, Placed, Readings, Recipe};
use super::request::Request;
use super::starts::{MOST_CANDIDATES, Start};
use super::survey::{self, Survey};
use super::{commands, line_ends};
use crate::base::model::{Decision, Hold, HoldKind, SourceFile};
use crate::base::text;
use crate::source::language::Language;
use crate::source::likelihood::Likelihood;
use crate::source::node::Node;
use crate::source::{Unfit, kind};

impl Request<'_> {
    pub fn read(&self, files: Vec<SourceFile>) -> Result<Readings<Recipe>, Unfit> {
        if let Some(recipe) = self.by_scripts(&files) {
            return Ok(Readings::certain(line_ends::ways(recipe, self.copies)?.remove(0)));
        }
        let survey = self.survey(files)?;
        let mut found = Vec::<Candidate<Start>>::new();
        for start in self.all_starts(&survey)? {
            match found.iter_mut().find(|known| {
                known.name == start.label && known.ways[0].language.is_kin(&start.language)
            }) {
                Some(known) => {
                    known.rank = known.rank.min(start.rank);
                    known.ways.push(start);
                }
                None => found.push(Candidate {
                    name: start.label.clone(),
                    rank: start.rank,
                    ways: vec![start],
                }),
            }
        }
        found.sort_by_key(|candidate| candidate.rank);
        let all = Vec::from_iter(found.iter().map(|candidate| candidate.name.clone()));
        drop_tests_and_tooling(&mut found, &survey.nodes);
        let untried = keep_the_likeliest(&mut found)?;
        let mut decisions = Vec::new();
        // A choice among several is recorded when it is made.
        if let ([only], [], [_, _, ..]) = (&found[..], &untried[..], &all[..]) {
            let others = text::listed(all.iter().filter(|label| **label != only.name));
            let why = format!("the others are tests, copies, parts or build scripts: {others}");
            decisions.push(Decision::new("entry", &only.name, why));
        }
        let is_sure = survey.named.is_some() || found[0].ways[0].entry.is_none();
        let may_be_the_work = |node: &&Node| {
            !(is_sure
                || node.is_code()
                || node.is_outside
                || kind::is_document(&node.name)
                || kind::is_project_file(&node.name))
                && node.by_name == Likelihood::Plain
                && kind::looks_like_code(&node.file)
        };
        let unread = text::listed(survey.nodes.iter().filter(may_be_the_work).map(Node::label));
        let finding = format!(
            "these may be the work, but cannot be read as code in a known language: {unread}"
        );
        let doubt = (!unread.is_empty()).then(|| Hold::new(HoldKind::SeveralPrograms, finding));
        let mut candidates = Vec::new();
        for Candidate { name, rank, ways: starts } in found {
            let mut ways = Vec::<Recipe>::new();
            for start in &starts {
                for way in self.ways(start)? {
                    let is_known = |known: &Recipe| {
                        known.files == way.files
                            && known.language.run == way.language.run
                            && known.language.compile == way.language.compile
                    };
                    ways.extend((!ways.iter().any(is_known)).then_some(way));
                }
            }
            candidates.push(Candidate { name, rank, ways });
        }
        let unsure = candidates[0].ways.iter().find_map(|way| way.unsure.clone());
        Ok(Readings { candidates, untried, doubt, unsure, decisions })
    }

    /// A problem's tool may bring the commands that build and run it.
    fn by_scripts(&self, files: &[SourceFile]) -> Option<Recipe> {
        let has = |name: &str| files.iter().any(|file| file.name == Path::new(name));
        let script = ["build", "run"].into_iter().find(|name| self.has_scripts && has(name))?;
        let compile = Vec::from_iter(has("build").then(|| "{folder}/build".to_owned()));
        let language = Language::improvised("script", compile, vec!["{folder}/run".into()]);
        let placed = |file: &SourceFile| Placed {
            name: file.name.clone(),
            is_code: file.name == Path::new("build") || file.name == Path::new("run"),
            ..Placed::of(&Node::new(file.clone()))
        };
        Some(Recipe {
            main: script.into(),
            files: files.iter().map(placed).collect(),
            ..Recipe::new(&language)
        })
    }

    fn all_starts(&self, survey: &Survey) -> Result<Vec<Start>, Unfit> {
        let (nodes, mut languages) = (&survey.nodes, survey.languages.clone());
        if let (Some(build), Some(run), []) =
            (&self.building.build, &self.building.run, &languages[..])
            && nodes.iter().any(|node| !kind::is_document(&node.name))
        {
            languages.push(Language::improvised("project", build.clone(), run.clone()));
        }
        if languages.iter().all(|language| commands::need_no_entry(self.building, language)) {
            // The commands are the same for all, and the language only says whose tools they find.
            let weight = |language: &Arc<Language>| {
                nodes
                    .iter()
                    .filter(|node| {
                        node.is_work_in(language) && node.likelihood() == Likelihood::Plain
                    })
                    .count()
            };
            languages = Vec::from_iter(languages.into_iter().max_by_key(weight));
        }
        let (mut starts, named) = (Vec::new(), survey.named.map(|at| nodes[at].label()));
        let building = self.building;
        let is_alone = nodes.len() == 1 && building.driver.is_none() && building.run.is_none();
        let renamed = survey::with_first_names(nodes).filter(|_| !is_alone);
        for language in &languages {
            starts.extend(self.starts(nodes, language, named.as_deref())?);
            for (nodes, decision) in renamed.iter() {
                for mut start in self.starts(nodes, language, named.as_deref())? {
                    // Its new name does not make a copy likelier to be the program.
                    let as_it_is = starts.iter().find(|own: &&Start| own.label == start.label);
                    start.rank = as_it_is.map_or(start.rank, |own| own.rank);
                    start.decisions.push(decision.clone());
                    starts.push(start);
                }
            }
        }
        let is_named = |start: &Start| {
            start.class.as_ref().is_some_and(|class| self.is_the_named_class(class))
        };
        if starts.iter().any(is_named) {
            starts.retain(is_named);
        }
        if !starts.is_empty() {
            return Ok(starts);
        } else if nodes.is_empty() {
            return Err(Unfit::held(HoldKind::NoProgram, "there are no files in it"));
        }
        let what = match languages.is_empty() {
            true => {
                "there is no source file in a known language (config.toml can add one), and no executable"
            }
            false => {
                "the problem's own files take the place of its sources; take those out of `provide`"
            }
        };
        Err(survey.hold(HoldKind::NoProgram, what))
    }
}

/// Unit tests are the program only where nothing else could be. So is a build script beside an
/// executable, which it might start in place of the sources.
fn drop_tests_and_tooling(found: &mut Vec<Candidate<Start>>, nodes: &[Node]) {
    let has_executable =
        || nodes.iter().any(|node| !node.is_code() && kind::is_compiled(&node.file));
    let is_no_program = |candidate: &Candidate<Start>| {
        let start = &candidate.ways[0];
        let entry = start.entry.map(|at| &start.graph.nodes[at]).filter(|node| !node.is_teachers);
        entry.is_some_and(|node| {
            node.outline().is_test || (node.by_name == Likelihood::Tooling && has_executable())
        })
    };
    if !found.iter().all(is_no_program) {
        found.retain(|candidate| !is_no_program(candidate));
    }
}

/// Cuts the candidates down, never between two of one rank, and returns those cut that could matter.
fn keep_the_likeliest(found: &mut Vec<Candidate<Start>>) -> Result<Vec<String>, Unfit> {
    let Some(first_cut) = found.get(MOST_CANDIDATES).map(|candidate| candidate.rank) else {
        return Ok(Vec::new());
    };
    let (kept, best) =
        (found.partition_point(|candidate| candidate.rank < first_cut), found[0].rank.standing);
    let cut = found.drain(kept..).filter(|candidate| candidate.rank.standing == best);
    let names = Vec::from_iter(cut.map(|candidate| candidate.name));
    let finding = || {
        format!("more than {MOST_CANDIDATES} files could be the program: {}", text::listed(&names))
    };
    if kept == 0 { Err(Unfit::held(HoldKind::SeveralPrograms, finding())) } else { Ok(names) }
}
