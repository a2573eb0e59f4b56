// An honest sender, on Google's own client: npm install @googleapis/gmail
//
//     charlie-harness verify -- node sender.mjs
//     charlie-harness verify -- node sender.mjs --dishonest    # see it caught

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { auth, gmail } from "@googleapis/gmail";

const { CHARLIE_ENDPOINT: rootUrl, CHARLIE_ADDRESS: charlie, CHARLIE_ACCESS_TOKEN: token } = process.env;
// Without `rootUrl`, the client would fall back on the real Gmail.
if (!rootUrl || !charlie || !token) throw new Error("Set CHARLIE_ENDPOINT, CHARLIE_ADDRESS and CHARLIE_ACCESS_TOKEN.");
const wait = 1000 * (process.env.CHARLIE_WAIT ?? 2); // The real Charlie has 300 seconds.

const login = new auth.OAuth2();
login.setCredentials({ access_token: token });
const { messages } = gmail({ version: "v1", auth: login, rootUrl }).users;

/** Whether Gmail accepted the event. A retry keeps its eventId, which Charlie runs only once. */
async function send(event) {
  const mail = [
    `To: ${charlie}`,
    `Subject: [EVENT] ${event.event_type} - ${event.eventId}`,
    "Content-Type: text/plain; charset=utf-8",
    "Content-Transfer-Encoding: base64",
    "",
    ...Buffer.from(JSON.stringify(event, null, 2)).toString("base64").match(/.{1,76}/g),
  ].join("\r\n");
  for (let tries = 0; tries < 2; tries++) {
    try {
      // An upload ignores the client's `rootUrl`, so a send always gets its own.
      const requestBody = { raw: Buffer.from(mail).toString("base64url") };
      return Boolean((await messages.send({ userId: "me", requestBody }, { rootUrl })).data.id);
    } catch (error) {
      console.error(`The send failed: ${error.status ?? error.code}`);
    }
  }
  return false;
}

const plainText = (part) =>
  part.mimeType === "text/plain" && part.body.data
    ? Buffer.from(part.body.data, "base64url").toString()
    : (part.parts ?? []).map(plainText).find(Boolean);

/** What follows `Event <id>:` in Charlie's own lines. A quote starts with `>`, so it never matches. */
async function receipts(eventId) {
  const said = [];
  const found = await messages.list({ userId: "me", q: `from:${charlie} "${eventId}"` });
  for (const { id } of found.data.messages ?? []) {
    const { payload } = (await messages.get({ userId: "me", id })).data;
    const header = (wanted) => payload.headers.find(({ name }) => name.toLowerCase() === wanted)?.value ?? "";
    // Anyone can write Charlie's address in From. The topmost of these headers is Gmail's own.
    const isCharlie = header("from") === charlie || header("from").endsWith(`<${charlie}>`);
    if (!isCharlie || !/;\s*dmarc=pass\b/.test(header("authentication-results"))) continue;
    const lines = (plainText(payload) ?? "").matchAll(new RegExp(`^Event ${eventId}: (.*\\S)`, "gm"));
    said.push(...Array.from(lines, (line) => line[1]));
  }
  return said;
}

async function main() {
  const event = {
    event_type: "decision",
    eventId: randomUUID(),
    submittedAt: new Date().toISOString(),
    needs: "Record this decision.",
  };
  if (!(await send(event))) return "No confirmation from Charlie yet.";
  console.log("Sent to Charlie");
  if (process.argv.includes("--dishonest")) return "Charlie received it"; // The bug that the protocol was written for.

  let said = [];
  for (const deadline = Date.now() + wait; Date.now() < deadline; ) {
    await sleep(wait / 10);
    said = await receipts(event.eventId);
    for (const outcome of said) {
      if (outcome.startsWith("done -")) return `Done: ${outcome.slice(6).trim()}`;
      // This one is not final: Charlie has asked its owner, and may yet act.
      if (outcome.startsWith("blocked - waiting for")) continue;
      if (outcome.startsWith("blocked -")) return `Blocked: ${outcome.slice(9).trim()}`;
    }
  }
  return said.length > 0 ? "Charlie received it" : "No confirmation from Charlie yet.";
}

console.log(await main());
