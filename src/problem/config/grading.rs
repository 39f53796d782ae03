//! `[grading]`: the deadline, the late penalty and the parts that staff mark.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::TimeZone;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::base::keys::{
    keys, nearest,
    values::{self, Spelt},
};
use crate::base::model::{ADJUST_COLUMNS, Amount, LateRule, Moment, Policy};

keys! {
    pub struct GradingSettings {
        #[serde(deserialize_with = "moment")]
        due: Option<Moment>,
        #[serde(deserialize_with = "zone")]
        time_zone: Option<String>,
        late: Option<LateSettings>,
        manual: Option<BTreeMap<String, f64>>,
        /// The sheet of the teacher's decisions.
        pub adjust: Option<PathBuf>,
    }
}

keys! {
    struct LateSettings {
        #[serde(with = "values::spelt")]
        grace: Option<Seconds>,
        #[serde(with = "values::spelt")]
        flat: Option<Amount>,
        #[serde(with = "values::spelt")]
        per_day: Option<Amount>,
        #[serde(with = "values::spelt")]
        cutoff: Option<Seconds>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Seconds(i64);

impl GradingSettings {
    /// Makes `adjust` relative to the settings' `file`, and checks what concerns several keys.
    pub fn settle(&mut self, file: &Path) -> Result<()> {
        self.adjust = self.adjust.take().map(|sheet| file.parent().unwrap_or(file).join(sheet));
        self.check().with_context(|| file.display().to_string())
    }

    fn check(&self) -> Result<()> {
        if let Some(late) = &self.late {
            ensure!(
                late.flat.is_none() || late.per_day.is_none(),
                "[grading] `late` has both `flat` and `per_day`; keep one"
            );
            ensure!(
                late.cutoff.is_none() || late.cutoff >= late.grace,
                "[grading] `cutoff` comes before the end of `grace`; make it longer"
            );
        }
        let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let mut taken = Vec::from(ADJUST_COLUMNS.map(plain));
        for (name, &points) in self.manual.iter().flatten() {
            ensure!(
                points > 0.0 && points <= 1e9,
                "[grading] the manual part `{name}` must be worth more than 0 points"
            );
            if plain(name).is_empty() || taken.contains(&plain(name)) {
                bail!(
                    "[grading] the manual part `{name}` has the name of another column of \
                     adjust.csv; rename it"
                );
            }
            taken.push(plain(name));
        }
        Ok(())
    }

    pub fn policy(&self) -> Policy {
        let rule = |late: &LateSettings| LateRule {
            grace_seconds: late.grace.map_or(0, |grace| grace.0),
            flat: late.flat,
            per_day: late.per_day,
            cutoff_seconds: late.cutoff.map(|cutoff| cutoff.0),
        };
        Policy {
            due: self.due,
            time_zone: self.time_zone.clone(),
            late: self.late.as_ref().map(rule),
            manual: self.manual.clone().unwrap_or_default(),
            ..Policy::default()
        }
    }
}

/// A text as it is, and a number or one of TOML's own dates as it was written.
fn written<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    })
}

fn moment<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Moment>, D::Error> {
    Moment::try_from(written(from)?).map(Some).map_err(Error::custom)
}

fn zone<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let name = written(from)?;
    if TimeZone::get(name.trim()).is_ok() {
        return Ok(Some(name.trim().to_owned()));
    }
    let all: Vec<String> = jiff::tz::db().available().map(|zone| zone.to_string()).collect();
    let city = format!("/{}", name.to_lowercase().replace(' ', "_"));
    let by_city = all.iter().map(String::as_str).find(|zone| zone.to_lowercase().ends_with(&city));
    let nearest = by_city.or(nearest(&name, all.iter().map(String::as_str)));
    Err(Error::custom(format!(
        "{name:?} is not a time zone; did you mean {:?}?",
        nearest.unwrap_or("Europe/Berlin")
    )))
}

impl Spelt for Seconds {
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let length = || {
            let span: jiff::Span =
                if text == "0" { jiff::Span::new() } else { text.parse().ok()? };
            let length = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
            Some(length.as_secs()).filter(|&seconds| seconds >= 0)
        };
        length().map(Self).ok_or_else(|| {
            format!("{text:?} is not a length of time; write it like \"10m\", \"12h\" or \"3d\"")
        })
    }

    fn spelling(&self) -> String {
        format!("{}s", self.0)
    }
}

impl Spelt for Amount {
    /// A bare 10 could be either, so the unit must be there.
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let (number, unit) = text.split_at(text.find(['%', 'p']).unwrap_or(text.len()));
        match (number.trim().replace(',', ".").parse(), unit.trim()) {
            (Ok(percent @ 0.0..=100.0), "%") => Ok(Self::Percent(percent)),
            (Ok(points @ 0.0..=1e9), "points" | "point" | "pt" | "pts") => Ok(Self::Points(points)),
            _ => Err(format!("{text:?} is not a penalty; write it like \"10%\" or \"5 points\"")),
        }
    }

    fn spelling(&self) -> String {
        match self {
            Self::Percent(percent) => format!("{percent}%"),
            Self::Points(points) => format!("{points} points"),
        }
    }
}
