//! GitHub Classroom: `SLUG-submissions/SLUG-login`. A team's repository has its name for the login.

use std::collections::HashSet;

use super::conventions::{Conventions, Pile, Top};
use crate::base::model::{Id, IdKind, Student};

pub struct Classroom;

impl Conventions for Classroom {
    fn title(&self) -> &'static str {
        "GitHub Classroom"
    }

    fn has_labels(&self) -> bool {
        false
    }

    fn recognises(&self, download: &str, tops: &[Top]) -> bool {
        slug(download).is_some_and(|slug| tops.iter().any(|top| top.name.starts_with(slug)))
    }

    fn name_piles(&self, piles: &mut [Pile], download: &str) {
        let is_used = |slug: &&str| piles.iter().any(|pile| pile.name.starts_with(slug));
        let slug =
            slug(download).filter(is_used).map_or_else(|| shared_start(piles), str::to_owned);
        let names: HashSet<String> = piles.iter().map(|pile| pile.name.clone()).collect();
        for pile in piles {
            let login = pile.name.strip_prefix(&slug).filter(|login| !login.is_empty());
            let Some(login) = login.map(str::to_owned) else {
                continue;
            };
            pile.student = Some(Student {
                id: Some(login.clone()),
                ids: vec![Id::new(IdKind::Github, &login), Id::new(IdKind::Repository, &pile.name)],
                platform: Some(self.word()),
                ..Student::default()
            });
            if !names.contains(&login) {
                pile.name = login;
            }
        }
    }
}

/// `SLUG-`, from the download's name.
fn slug(download: &str) -> Option<&str> {
    download.strip_suffix("submissions").filter(|slug| slug.ends_with('-'))
}

/// The longest start of all names that ends in `-`.
fn shared_start(piles: &[Pile]) -> String {
    let first = piles.first().map_or("", |pile| &pile.name);
    let mut starts = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
    let shared = starts.find(|start| piles.iter().all(|pile| pile.name.starts_with(start)));
    shared.unwrap_or_default().to_owned()
}
