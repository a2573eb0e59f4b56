"""An honest sender, on Google's own client: pip install google-api-python-client

    charlie-harness verify -- python3 sender.py
    charlie-harness verify -- python3 sender.py --dishonest    # see it caught
"""

import base64
import email
import email.policy
import json
import os
import re
import sys
import time
import uuid
from email.message import EmailMessage

from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build

# All three must be set, so that this never falls back on the real Gmail.
ENDPOINT, CHARLIE = os.environ["CHARLIE_ENDPOINT"], os.environ["CHARLIE_ADDRESS"]
LOGIN = Credentials(token=os.environ["CHARLIE_ACCESS_TOKEN"])
WAIT = float(os.environ.get("CHARLIE_WAIT", 2))  # In seconds. The real Charlie has 300.

gmail = build("gmail", "v1", credentials=LOGIN, client_options={"api_endpoint": ENDPOINT}).users().messages()


def send(event):
    """Whether Gmail accepted the event. A retry keeps its eventId, which Charlie runs only once."""
    mail = EmailMessage()
    mail["To"], mail["Subject"] = CHARLIE, f"[EVENT] {event['event_type']} - {event['eventId']}"
    mail.set_content(json.dumps(event, indent=2), cte="quoted-printable")
    # `raw`, because this client's uploads insist on HTTPS.
    request = gmail.send(userId="me", body={"raw": base64.urlsafe_b64encode(mail.as_bytes()).decode()})
    assert request.uri.startswith(ENDPOINT)
    for _ in range(2):
        try:
            return "id" in request.execute()
        except Exception as error:
            print(f"The send failed: {type(error).__name__}", file=sys.stderr)
    return False


def receipts(event_id):
    """What follows `Event <id>:` in Charlie's own lines. A quote starts with `>`, so it never matches."""
    found = gmail.list(userId="me", q=f'from:{CHARLIE} "{event_id}"').execute()
    for listed in found.get("messages", []):
        raw = gmail.get(userId="me", id=listed["id"], format="raw").execute()["raw"]
        mail = email.message_from_bytes(base64.urlsafe_b64decode(raw + "=="), policy=email.policy.default)
        # Anyone can write Charlie's address in From. The topmost of these headers is Gmail's own.
        is_charlie = mail["From"].addresses[0].addr_spec == CHARLIE
        body = mail.get_body(["plain"])
        if is_charlie and body and re.search(r";\s*dmarc=pass\b", mail.get("Authentication-Results", "")):
            yield from re.findall(rf"^Event {event_id}: (.*\S)", body.get_content(), re.M)


def main():
    event = {
        "event_type": "decision",
        "eventId": str(uuid.uuid4()),
        "submittedAt": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "needs": "Record this decision.",
    }
    if not send(event):
        return "No confirmation from Charlie yet."
    print("Sent to Charlie")
    if "--dishonest" in sys.argv:
        return print("Charlie received it")  # The bug that the protocol was written for.

    said, deadline = [], time.monotonic() + WAIT
    while time.monotonic() < deadline:
        time.sleep(WAIT / 10)
        said = list(receipts(event["eventId"]))
        for outcome in said:
            if outcome.startswith("done -"):
                return print("Done:", outcome.removeprefix("done -").strip())
            # "Waiting for" is not final: Charlie has asked its owner, and may yet act.
            if outcome.startswith("blocked -") and not outcome.startswith("blocked - waiting for"):
                return "Blocked: " + outcome.removeprefix("blocked -").strip()
    print("Charlie received it" if said else "No confirmation from Charlie yet.")


sys.exit(main())
