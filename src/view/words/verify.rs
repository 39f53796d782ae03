//! What `verify` finds in a problem's own parts and in its solutions.
