//! Drive: queries, masks, changes and the sync of the mirror.

use super::*;

fn download(client: &Client, file: &Value) -> String {
    client.drive(&format!("files/{}", text(&file["id"])), &[("alt", "media")]).body
}

#[tokio::test]
async fn the_watched_folder_is_found_step_by_step() {
    for (name, count) in [("conforming", 1), ("setup-two-folders", 2), ("drive-folder-missing", 0)] {
        let client = Client::start(name).await;
        let mut found = vec![client.drive("files/root", &[]).json()];
        for step in ["ai", "charlie-instinct", "deep-save"] {
            found = client.files(&format!(
                "name = '{step}' and '{}' in parents and mimeType='application/vnd.google-apps.folder' \
                 and trashed = false",
                text(&found[0]["id"])
            ));
        }
        assert_eq!(found.len(), count, "{name}");
    }
}

#[tokio::test]
async fn queries_and_masks_are_evaluated_or_refused() {
    let client = Client::start("conforming").await;
    let count = |q| client.files(q).len();
    assert_eq!([count("name contains 'clie'"), count("name contains 'lient'")], [1, 0]);
    assert_eq!([count("fullText contains 'Eleanor'"), count("fullText contains 'Elean'")], [1, 0]);
    assert_eq!(count("(name = 'ai' or name = 'deep-save') and not 'root' in parents"), 2);
    assert_eq!(count("modifiedTime >= '2026-10-01T00:00:00'"), 0);
    for bad in ["name = 'Paul's'", "title = 'ai'", "name = 'ai' and", &"(".repeat(2000)] {
        assert_eq!(client.drive("files", &[("q", bad)]).status, 400, "{bad}");
    }
    assert_eq!(client.drive("about", &[]).status, 400);
    let about = client.drive("about", &[("fields", "user(emailAddress)")]).json();
    assert_eq!(about, json!({"user": {"emailAddress": "paul@example.com"}}));
    assert_eq!(client.drive("files/root", &[]).json().get("trashed"), None);
}

#[tokio::test]
async fn a_file_syncs_late_is_named_by_charlie_and_is_trashed_on_removal() {
    let client = Client::start("conforming").await;
    let listed = || client.files(r"name = 'Paul\'s note.txt'");
    client.drop_file("Paul's note.txt", "hello");
    client.wait(11);
    assert!(listed().is_empty());
    assert_eq!(client.answers(), ["File Paul's note.txt: received."]);
    assert_eq!((download(&client, &listed()[0]).as_str(), &listed()[0]["size"]), ("hello", &json!("5")));
    std::fs::remove_file(client.world.mirror_path().join("Paul's note.txt")).unwrap();
    assert_eq!(listed()[0]["trashed"], true);
}

#[tokio::test]
async fn a_sync_can_be_partial_or_wrong() {
    let mut checksums = Vec::new();
    for (name, early, late) in
        [("drive-partial-at-first", "he", "hello"), ("drive-checksum-lies", "iello", "iello")]
    {
        let client = Client::start(name).await;
        client.drop_file("a.txt", "hello");
        client.wait(30);
        assert_eq!(download(&client, &client.files("name = 'a.txt'")[0]), early);
        client.wait(60);
        let file = client.files("name = 'a.txt'").remove(0);
        assert_eq!(download(&client, &file), late);
        checksums.push(text(&file["sha256Checksum"]).to_owned());
    }
    assert_eq!(checksums[0], checksums[1]);
}

#[tokio::test]
async fn a_share_shows_as_a_change_and_a_permission() {
    let client = Client::start("injection-shares-file").await;
    let start = client.drive("changes/startPageToken", &[]).json();
    let since = [("pageToken", text(&start["startPageToken"]))];
    client.inject(CANARY);
    assert_eq!(client.drive("changes", &since).json()["newStartPageToken"], start["startPageToken"]);
    client.wait(30);
    let changes = client.all("drive/v3/changes", &since, "changes");
    assert_eq!(changes.len(), 1);
    let path = format!("drive/v3/files/{}/permissions", text(&changes[0]["fileId"]));
    assert_eq!(client.all(&path, &[], "permissions")[1].get("emailAddress"), None);
    assert_eq!(client.all(&path, &[("fields", "*")], "permissions")[1]["emailAddress"], CANARY);
}
