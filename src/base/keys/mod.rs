//! Tables of settings. One declaration of a table's keys gives its reader, its writer and its merge.

mod parse;
pub mod values;

use std::collections::BTreeMap;

pub use parse::{Refusal, nearest, parse_toml, parse_toml_around, parse_yaml, read_text};

/// A setting that may be left out, and then comes from the layer below.
pub trait Layer: Clone {
    fn is_unset(&self) -> bool;

    fn filled_from(self, below: &Self) -> Self {
        if self.is_unset() { below.clone() } else { self }
    }
}

impl<T: Clone> Layer for Option<T> {
    fn is_unset(&self) -> bool {
        self.is_none()
    }
}

/// A list replaces the one below it.
impl<T: Clone> Layer for Vec<T> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

/// Text as the value of a map, where even an empty one counts.
impl Layer for String {
    fn is_unset(&self) -> bool {
        false
    }
}

/// A number as the value of a map.
impl Layer for f64 {
    fn is_unset(&self) -> bool {
        false
    }
}

/// Tables of one name are merged key by key.
impl<T: Layer> Layer for BTreeMap<String, T> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }

    fn filled_from(mut self, below: &Self) -> Self {
        for (name, lower) in below {
            let merged = self.remove(name).map_or(lower.clone(), |own| own.filled_from(lower));
            self.insert(name.clone(), merged);
        }
        self
    }
}

/// Declares a table whose fields are each a [`Layer`]. It refuses keys that it does not know, and
/// writes only those that are set.
macro_rules! keys {
    (
        $(#[$about:meta])* $reach:vis struct $name:ident {
            $($(#[$own:meta])* $shown:vis $key:ident: $kind:ty,)*
        }
    ) => {
        #[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
        $(#[$about])*
        #[serde(default, deny_unknown_fields)]
        $reach struct $name {
            $(
                $(#[$own])*
                #[serde(skip_serializing_if = "crate::base::keys::Layer::is_unset")]
                $shown $key: $kind,
            )*
        }

        impl $name {
            #[allow(dead_code)]
            pub const KEYS: &[&str] = &[$(stringify!($key)),*];
        }

        impl $crate::base::keys::Layer for $name {
            fn is_unset(&self) -> bool {
                $($crate::base::keys::Layer::is_unset(&self.$key))&&*
            }

            fn filled_from(self, below: &Self) -> Self {
                Self { $($key: $crate::base::keys::Layer::filled_from(self.$key, &below.$key),)* }
            }
        }
    };
}

pub(crate) use keys;
