//! The keys that may stand at the top of `problem.toml`, on a group or on a case.

use crate::base::keys::{Layer, values};

/// Declares a table that has the keys of [`Rules`] after its own. Serde's `flatten` would lose
/// the line of an error, and let a misspelt key pass.
macro_rules! table_with_rules {
    ($(#[$doc:meta])* pub struct $name:ident { $($own:tt)* }) => {
        table_with_rules! { [$(#[$doc])*] $name [$($own)*]
            #[serde(deserialize_with = "values::words")]
            args: Vec<String>,
            #[serde(with = "values::spelt")]
            mode: crate::base::model::RunMode,
            #[serde(with = "values::spelt")]
            compare: crate::base::model::Mode,
            ignore_case: bool,
            #[serde(with = "values::spelt")]
            extract: crate::base::model::Pattern,
            #[serde(deserialize_with = "values::tolerance")]
            tolerance: f64,
            #[serde(deserialize_with = "values::tolerance")]
            absolute_tolerance: f64,
            #[serde(deserialize_with = "values::tolerance")]
            relative_tolerance: f64,
            #[serde(with = "values::spelt")]
            exit_code: crate::base::model::ExitRule,
            #[serde(with = "values::spelt")]
            time_limit: std::time::Duration,
            #[serde(with = "values::size")]
            memory_limit: u64,
            #[serde(with = "values::size")]
            output_limit: u64,
            hidden: bool,
            hint: String,
        }
    };
    ([$($doc:tt)*] $name:ident [$($own:tt)*] $($(#[$how:meta])* $key:ident: $kind:ty,)*) => {
        crate::base::keys::keys! {
            $($doc)*
            pub struct $name { $($own)* $($(#[$how])* pub $key: Option<$kind>,)* }
        }

        #[allow(dead_code, clippy::needless_update)]
        impl $name {
            pub fn rules(&self) -> super::Rules {
                super::Rules { $($key: self.$key.clone(),)* }
            }

            pub fn with_rules(self, rules: super::Rules) -> Self {
                Self { $($key: rules.$key,)* ..self }
            }
        }
    };
}

pub(super) use table_with_rules;

table_with_rules! {
    /// One layer of those keys. What it leaves out comes from the layer around it.
    #[derive(PartialEq)]
    pub struct Rules {}
}

impl Rules {
    /// These rules, with the gaps filled from `outer`.
    pub fn over(self, outer: &Self) -> Self {
        let mut outer = outer.clone();
        // A choice made here also cancels what could not go with it further out.
        let takes_none = self.compare.is_some_and(|mode| !mode.takes_tolerance());
        if takes_none || self.absolute_tolerance.or(self.relative_tolerance).is_some() {
            outer.tolerance = None;
        }
        if takes_none || self.tolerance.is_some() {
            (outer.absolute_tolerance, outer.relative_tolerance) = (None, None);
        }
        self.filled_from(&outer)
    }
}
