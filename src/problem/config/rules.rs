//! The keys that may stand at the top of `problem.toml`, on a group or on a case.

use std::time::Duration;

use super::Overrides;
use crate::base::model::{ExitRule, Mode, Pattern, RunMode};

/// One layer of those keys. What it leaves out comes from the layer around it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub mode: Option<RunMode>,
    pub compare: Option<Mode>,
    pub ignore_case: Option<bool>,
    pub extract: Option<Pattern>,
    pub tolerance: Option<f64>,
    pub exit_code: Option<ExitRule>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub output_limit: Option<u64>,
    pub args: Option<Vec<String>>,
    pub hidden: Option<bool>,
    pub hint: Option<String>,
}

/// Declares a table that has the keys of [`Rules`] beside its own. Serde's `flatten` would lose
/// the line of an error, and let a misspelt key pass.
macro_rules! table_with_rules {
    ($(#[$doc:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            pub mode: Option<values::Word<$crate::base::model::RunMode>>,
            pub compare: Option<values::Word<$crate::base::model::Mode>>,
            pub ignore_case: Option<bool>,
            #[serde(deserialize_with = "values::pattern")]
            pub extract: Option<$crate::base::model::Pattern>,
            #[serde(deserialize_with = "values::tolerance")]
            pub tolerance: Option<f64>,
            #[serde(deserialize_with = "values::exit_code")]
            pub exit_code: Option<$crate::base::model::ExitRule>,
            #[serde(deserialize_with = "values::duration")]
            pub time_limit: Option<std::time::Duration>,
            #[serde(deserialize_with = "values::size")]
            pub memory_limit: Option<u64>,
            #[serde(deserialize_with = "values::size")]
            pub output_limit: Option<u64>,
            #[serde(deserialize_with = "values::words")]
            pub args: Option<Vec<String>>,
            pub hidden: Option<bool>,
            pub hint: Option<String>,
            $($own)*
        }

        impl $name {
            pub fn rules(&self) -> $crate::problem::config::Rules {
                $crate::problem::config::Rules {
                    mode: self.mode.map(|word| word.0),
                    compare: self.compare.map(|word| word.0),
                    ignore_case: self.ignore_case,
                    extract: self.extract.clone(),
                    tolerance: self.tolerance,
                    exit_code: self.exit_code,
                    time_limit: self.time_limit,
                    memory_limit: self.memory_limit,
                    output_limit: self.output_limit,
                    args: self.args.clone(),
                    hidden: self.hidden,
                    hint: self.hint.clone(),
                }
            }
        }
    };
}

pub(super) use table_with_rules;

impl Rules {
    /// These rules, with the gaps filled from `outer`.
    pub fn over(self, outer: &Self) -> Self {
        let mut outer = outer.clone();
        // A choice made here also cancels what could not go with it further out.
        if self.compare.is_some_and(|mode| !mode.takes_tolerance()) {
            outer.tolerance = None;
        }
        Self {
            mode: self.mode.or(outer.mode),
            compare: self.compare.or(outer.compare),
            ignore_case: self.ignore_case.or(outer.ignore_case),
            extract: self.extract.or(outer.extract),
            tolerance: self.tolerance.or(outer.tolerance),
            exit_code: self.exit_code.or(outer.exit_code),
            time_limit: self.time_limit.or(outer.time_limit),
            memory_limit: self.memory_limit.or(outer.memory_limit),
            output_limit: self.output_limit.or(outer.output_limit),
            args: self.args.or(outer.args),
            hidden: self.hidden.or(outer.hidden),
            hint: self.hint.or(outer.hint),
        }
    }
}

impl From<&Overrides> for Rules {
    fn from(flags: &Overrides) -> Self {
        Self {
            time_limit: flags.time_limit,
            memory_limit: flags.memory_limit,
            output_limit: flags.output_limit,
            compare: flags.compare,
            tolerance: flags.tolerance,
            ..Self::default()
        }
    }
}
