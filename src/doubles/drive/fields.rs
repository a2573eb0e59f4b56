//! The `fields` mask, by which Drive returns only what was asked for.

use serde_json::{Map, Value};

/// Keeps the parts of `value` that `mask` selects. `None` if the mask is malformed.
pub fn select(value: &Value, mask: &str) -> Option<Value> {
    let object = match value {
        Value::Array(items) => return items.iter().map(|item| select(item, mask)).collect(),
        Value::Object(object) => object,
        other => return Some(other.clone()),
    };
    let mut kept = Map::new();
    for (name, inner) in selectors(mask)? {
        for (key, value) in object.iter().filter(|(key, _)| name == "*" || name == *key) {
            kept.insert(key.clone(), if inner.is_empty() { value.clone() } else { select(value, &inner)? });
        }
    }
    Some(kept.into())
}

/// Each name at the top of the mask, with the mask for what is inside it.
fn selectors(mask: &str) -> Option<Vec<(&str, String)>> {
    let mut depth = 0;
    let items = mask.split(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    });
    let mut selectors: Vec<(&str, String)> = Vec::new();
    for item in items.map(str::trim) {
        let (name, rest) = item.split_at(item.find(['(', '/']).unwrap_or(item.len()));
        let inner = match rest.strip_prefix('(') {
            Some(rest) => rest.strip_suffix(')')?,
            None => rest.trim_start_matches('/'),
        };
        if name.is_empty() || name.contains([')', ' ']) {
            return None;
        }
        match selectors.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) if known.is_empty() || inner.is_empty() => known.clear(),
            Some((_, known)) => *known = format!("{known},{inner}"),
            None => selectors.push((name, inner.to_owned())),
        }
    }
    Some(selectors)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mask_selects_by_brackets_paths_and_stars() {
        let value =
            json!({"next": "n", "files": [{"id": 1, "name": "a", "owner": {"me": true, "mail": "m"}}]});
        let nested = json!({"files": [{"id": 1, "owner": {"me": true}}]});
        assert_eq!(select(&value, "files(id, owner(me))"), Some(nested.clone()));
        assert_eq!(select(&value, "files/id,files/owner/me"), Some(nested));
        assert_eq!(select(&value, "*"), Some(value.clone()));
        for bad in ["files(id", "files)", "next,,files"] {
            assert_eq!(select(&value, bad), None, "{bad}");
        }
    }
}
