//! Literal journals and the verdicts that they must get.
