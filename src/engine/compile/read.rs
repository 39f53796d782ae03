//! From what the user named to the specs of the programs that it could be.
