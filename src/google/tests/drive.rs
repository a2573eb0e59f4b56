//! Drive's searches, folders, changes and permissions.

use super::*;
use crate::config::Folder;

const FILES: &str = "/drive/v3/files";
const FOLDER: &str = "application/vnd.google-apps.folder";
const SHORTCUT: &str = "application/vnd.google-apps.shortcut";

fn entry(id: &str, name: &str, parent: &str, kind: &str) -> Value {
    json!({"id": id, "name": name, "parents": [parent], "mimeType": kind})
}

/// A Drive that answers every search with everything, which leaves all the matching to the client.
async fn careless_drive() -> Fixture {
    let mut trashed = entry("old", "drop", "ai", FOLDER);
    trashed["trashed"] = true.into();
    let mut shortcut = entry("link", "linked", "ai", SHORTCUT);
    shortcut["shortcutDetails"] = json!({"targetId": "far"});
    let files = [
        entry("ai", "ai", "top", FOLDER),
        entry("drop", "drop", "ai", FOLDER),
        entry("far", "drop", "elsewhere", FOLDER),
        entry("text", "drop", "ai", "text/plain"),
        entry("upper", "DROP", "ai", FOLDER),
        entry("twin1", "twin", "ai", FOLDER),
        entry("twin2", "twin", "ai", FOLDER),
        entry("note", "note.txt", "twin2", "text/plain"),
        trashed,
        shortcut,
    ];
    let fixture = Fixture::new().await;
    for file in &files {
        let route = format!("{FILES}/{}", file["id"].as_str().unwrap());
        on(&route).respond_with(ok(file.clone())).mount(&fixture.server).await;
    }
    on(FILES).respond_with(ok(json!({"files": files}))).mount(&fixture.server).await;
    fixture
}

#[tokio::test]
async fn a_folder_is_found_only_if_one_fits() {
    let fixture = careless_drive().await;
    let by_path = |path: &str| Folder::Path(path.into());
    let cases = [
        (by_path("ai/drop"), Ok("drop")),
        (by_path("ai/linked"), Ok("far")),
        (by_path("ai/gone/drop"), Err(FolderProblem::Missing { path: "ai/gone".into() })),
        (by_path("ai/twin"), Err(FolderProblem::Ambiguous { path: "ai/twin".into(), count: 2 })),
        (Folder::Id(id("far")), Ok("far")),
        (Folder::Id(id("link")), Ok("far")),
        (Folder::Id(id("text")), Err(FolderProblem::NotAFolder)),
        (Folder::Id(id("old")), Err(FolderProblem::Trashed)),
        (Folder::Id(id("gone")), Err(FolderProblem::UnknownId)),
    ];
    for (folder, expected) in cases {
        assert_eq!(fixture.google.find_folder(&folder).await, Ok(expected.map(id)), "{folder}");
    }
    let query = format!("q='root' in parents and name = 'ai' and mimeType = '{FOLDER}' and trashed = false&");
    assert!(fixture.calls().await[0].contains(&query));
}

#[tokio::test]
async fn a_file_is_found_by_path_or_by_name() {
    let Fixture { google, server: _server } = careless_drive().await;
    assert_eq!(google.find_path("My Drive/ai/twin/note.txt").await.unwrap().unwrap().id, id("note"));
    assert_eq!(google.find_path("ai/drop/note.txt").await, Ok(None));
    let named = google.files_named("drop").await.unwrap();
    let named: Vec<_> = named.iter().map(|file| (file.id.as_str(), file.trashed)).collect();
    assert_eq!(named, [("drop", false), ("far", false), ("text", false), ("old", true)]);
}

#[tokio::test]
async fn a_name_is_escaped_and_an_unfinished_search_proves_nothing() {
    let fixture = Fixture::new().await;
    let search = on(FILES).and(query_param("q", r"name = 'Paul\'s \\ notes'"));
    fixture.once(search, ok(json!({"incompleteSearch": true}))).await;
    let found = fixture.google.files_named(r"Paul's \ notes").await;
    assert_eq!(found, Err(Error::Unavailable(Cause::IncompleteSearch)));
}

#[tokio::test]
async fn a_download_is_the_bytes_as_they_are() {
    let fixture = Fixture::new().await;
    fixture.once(on("/drive/v3/files/f1"), ResponseTemplate::new(200).set_body_bytes(*b"\xff\0\r\n")).await;
    assert_eq!(fixture.google.download(&id("f1")).await.unwrap(), b"\xff\0\r\n");
    assert_eq!(fixture.calls().await, ["/drive/v3/files/f1?supportsAllDrives=true&alt=media"]);
}

#[tokio::test]
async fn changes_come_a_page_at_a_time() {
    let fixture = Fixture::new().await;
    let page = |token| on("/drive/v3/changes").and(query_param("pageToken", token));
    let first = [json!({"fileId": "a", "file": {"createdTime": NOW}}), json!({"driveId": "shared"})];
    fixture.once(page("9"), ok(json!({"changes": first, "nextPageToken": "10"}))).await;
    let crate::google::changes::Changes { changes, next, is_last } =
        fixture.google.changes(None, &id("9")).await.unwrap();
    let [Change::File(file), Change::File(drive)] = &changes[..] else { panic!("{changes:?}") };
    assert_eq!((&file.id, file.created), (&id("a"), Some(id(NOW))));
    assert_eq!((&drive.id, drive.known_permissions()), (&id("shared"), None));
    assert_eq!((next, is_last), (id("10"), false));

    let second = json!({"changes": [{"fileId": "b", "removed": true}], "newStartPageToken": "12"});
    fixture.once(page("10").and(query_param("driveId", "shared")), ok(second)).await;
    let expected = crate::google::changes::Changes {
        changes: vec![Change::Removed(id("b"))],
        next: id("12"),
        is_last: true,
    };
    assert_eq!(fixture.google.changes(Some(&id("shared")), &id("10")).await, Ok(expected));
    fixture.once(page("12"), ok(json!({}))).await;
    assert_eq!(fixture.google.changes(None, &id("12")).await, Err(MALFORMED));
}

#[tokio::test]
async fn permissions_count_only_if_they_can_be_true() {
    let fixture = Fixture::new().await;
    let owner = json!({"id": "1", "type": "user", "role": "owner", "emailAddress": "paul@example.com"});
    let domain = json!({"id": "2", "type": "domain", "role": "reader", "domain": "example.org"});
    let (own, foreign) = (json!({"id": "f1", "ownedByMe": true}), json!({"id": "f1", "driveId": "shared"}));
    let forbidden = || failure(403, "insufficientFilePermissions", "");
    let both = vec![Grantee::Address("paul@example.com".into()), Grantee::Domain("example.org".into())];
    let cases = [
        (&own, ok(json!({"permissions": [owner, domain]})), Ok(both.clone())),
        (&own, ok(json!({"permissions": [domain]})), Err(MALFORMED)),
        (
            &own,
            forbidden(),
            Err(Error::Refused(refusal("drive.permissions.list", 403, "insufficientFilePermissions"))),
        ),
        (&foreign, ok(json!({"permissions": [domain]})), Ok(both[1..].to_vec())),
        (&foreign, ok(json!({})), Err(MALFORMED)),
        (&foreign, ResponseTemplate::new(404), Err(Error::NotFound)),
        (&foreign, forbidden(), Ok(vec![])),
    ];
    for (entry, answer, expected) in cases {
        let file = File::read(serde_json::from_value(entry.clone()).unwrap()).unwrap();
        fixture.once(on("/drive/v3/files/f1/permissions"), answer).await;
        let permissions = fixture.google.permissions(&file).await;
        assert_eq!(
            permissions.map(|all| all.into_iter().map(|it| it.grantee).collect()),
            expected,
            "{entry}"
        );
    }
}
