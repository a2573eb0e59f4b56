//! Raw mail in; who sent it and their own words out.
