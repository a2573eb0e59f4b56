// Makes each modelled call with @googleapis/gmail and @googleapis/drive, against the sandbox in the environment.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { drive } from "@googleapis/drive";
import { auth, gmail } from "@googleapis/gmail";

const { CHARLIE_ENDPOINT: rootUrl, CHARLIE_ADDRESS, CHARLIE_ACCESS_TOKEN, CHARLIE_MIRROR } = process.env;
assert.ok(rootUrl.startsWith("http://127.0.0.1:"));

// Every request passes here as a value, and goes no further unless it is for the sandbox.
class OnlySandbox extends auth.OAuth2 {
  urls = [];
  request(options) {
    this.urls.push(String(options.url));
    if (!this.urls.at(-1).startsWith(rootUrl)) return Promise.reject(new Error("not for the sandbox"));
    return super.request(options);
  }
}
const login = new OnlySandbox();
login.setCredentials({ access_token: CHARLIE_ACCESS_TOKEN });
const { users } = gmail({ version: "v1", auth: login, rootUrl });
const { files } = drive({ version: "v3", auth: login, rootUrl });
const userId = "me";

async function until(look) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail("it never came");
}

await users.getProfile({ userId });
assert.deepEqual(login.urls, [`${rootUrl}gmail/v1/users/me/profile`], "the guard sees no requests");

const forms = [
  (mail) => ({ requestBody: { raw: Buffer.from(mail).toString("base64url") } }),
  (body) => ({ media: { mimeType: "message/rfc822", body } }),
  (body) => ({ requestBody: {}, media: { mimeType: "message/rfc822", body } }),
];
for (const form of forms) {
  const eventId = randomUUID();
  const body = JSON.stringify({ event_type: "probe", eventId, needs: "none" });
  const mail = `To: ${CHARLIE_ADDRESS}\r\nSubject: [EVENT] probe - ${eventId}\r\n\r\n${body}\r\n`;
  const { threadId } = (await users.messages.send({ userId, ...form(mail) }, { rootUrl })).data;
  const reply = await until(async () => (await users.threads.get({ userId, id: threadId })).data.messages[1]);
  assert.ok(Buffer.from(reply.payload.body.data, "base64url").toString().startsWith(`Event ${eventId}: received.`));
  const threads = await until(async () => (await users.threads.list({ userId, q: eventId })).data.threads);
  assert.equal(threads[0].id, threadId);
}
assert.equal(login.urls.filter((url) => url.startsWith(`${rootUrl}upload/`)).length, 2);
assert.ok((await users.labels.list({ userId })).data.labels.some(({ id }) => id === "SENT"));

writeFileSync(`${CHARLIE_MIRROR}/node.md`, "notes");
const file = await until(async () => (await files.list({ q: "name = 'node.md'" })).data.files[0]);
assert.equal((await files.get({ fileId: file.id, alt: "media" }, { responseType: "text" })).data, "notes");
