"""Makes each modelled call with google-api-python-client, against the sandbox in the environment."""

import base64
import hashlib
import json
import os
import sys
import time
import uuid
from pathlib import Path

from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from googleapiclient.http import MediaInMemoryUpload

ENDPOINT = os.environ["CHARLIE_ENDPOINT"]
assert ENDPOINT.startswith("http://127.0.0.1:")


def only_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise SystemExit(f"stopped before looking up {arguments[0]}")


sys.addaudithook(only_loopback)
login = Credentials.from_authorized_user_file(os.environ["CHARLIE_CREDENTIALS"])
assert login.valid, "this login would be refreshed at Google"
users = build("gmail", "v1", credentials=login, client_options={"api_endpoint": ENDPOINT}).users()
drive = build("drive", "v3", credentials=login, client_options={"api_endpoint": ENDPOINT + "drive/v3/"})


def execute(request):
    assert request.uri.startswith(ENDPOINT), request.uri
    return request.execute()


def until(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def upload(mail, **more):
    request = users.messages().send(userId="me", media_body=MediaInMemoryUpload(mail, "message/rfc822"), **more)
    # The trap: an upload keeps https, whatever the endpoint says.
    assert request.uri.startswith(ENDPOINT.replace("http:", "https:") + "upload/"), request.uri
    request.uri = request.uri.replace("https:", "http:", 1)
    return request


FORMS = {
    "raw": lambda mail: users.messages().send(userId="me", body={"raw": base64.urlsafe_b64encode(mail).decode()}),
    "media": upload,
    "multipart": lambda mail: upload(mail, body={}),
}
start = execute(users.getProfile(userId="me"))["historyId"]
for form, request_for in FORMS.items():
    event_id = str(uuid.uuid4())
    body = json.dumps({"event_type": "probe", "eventId": event_id, "needs": "none"})
    mail = f"To: {os.environ['CHARLIE_ADDRESS']}\r\nSubject: [EVENT] probe - {event_id}\r\n\r\n{body}\r\n"
    request = request_for(mail.encode())
    assert form == "raw" or f"uploadType={form}" in request.uri
    thread_id = execute(request)["threadId"]
    [reply] = until(lambda: execute(users.threads().get(userId="me", id=thread_id))["messages"][1:])
    assert base64.urlsafe_b64decode(reply["payload"]["body"]["data"]).startswith(f"Event {event_id}: received.".encode())
    assert until(lambda: execute(users.threads().list(userId="me", q=event_id)).get("threads"))[0]["id"] == thread_id
assert len(execute(users.history().list(userId="me", startHistoryId=start))["history"]) == 6
assert "SENT" in [label["id"] for label in execute(users.labels().list(userId="me"))["labels"]]

Path(os.environ["CHARLIE_MIRROR"], "python.md").write_bytes(b"notes")
[file] = until(lambda: execute(drive.files().list(q="name = 'python.md'", fields="files(id,md5Checksum)"))["files"])
assert execute(drive.files().get_media(fileId=file["id"])) == b"notes"
assert file["md5Checksum"] == hashlib.md5(b"notes").hexdigest()

try:
    execute(users.stop(userId="me"))
    sys.exit("a call that is not modelled was answered")
except HttpError as error:
    assert error.status_code == 404
