// node protocol_in_node.mjs SERVER ARGUMENTS...
// Runs the page's protocol module in Node, against the example server built for this machine.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { Device } from "./protocol.js";

const [program, ...words] = process.argv.slice(2);
const server = spawn(program, words, { stdio: ["pipe", "pipe", "inherit"] });
process.on("exit", () => server.kill());

// The line can damage the next request, or the next reply. Replies come a byte at a time.
let damageRequest, damageReply, requestsSent = 0;
const corrupt = (bytes) => bytes.map((byte, i) => (i === 14 ? byte ^ 1 : byte));
const lose = () => new Uint8Array();
const line = {
  writable: new WritableStream({
    write(bytes) {
      requestsSent++;
      server.stdin.write(damageRequest?.(bytes) ?? bytes);
      damageRequest = undefined;
    },
  }),
  readable: new ReadableStream({
    start(controller) {
      server.on("close", () => controller.close());
      server.stdout.on("data", (bytes) => {
        for (const byte of damageReply?.(bytes) ?? bytes) controller.enqueue(Uint8Array.of(byte));
        damageReply = undefined;
      });
    },
  }),
};

const device = new Device(line, { timeout: 100, tries: 600 });
const fails = (promise, message) => assert.rejects(promise, { message });

assert.deepEqual(await device.status(), { enrolling: true, attemptsLeft: 5 });
await fails(device.enrol("a".repeat(33), "p"), "bad name");
await device.enrol("alice", "pässword");
damageReply = corrupt;
await fails(device.logIn("alice", "wrong"), "wrong password");
assert.deepEqual(await device.status(), { enrolling: false, attemptsLeft: 4 });

let session = await device.logIn("alice", "pa\u0308ssword");
for (const damage of [corrupt, lose]) {
  const before = requestsSent;
  damageRequest = damageReply = damage;
  assert.equal(await session.light(damage === corrupt), damage === corrupt);
  assert.ok(requestsSent >= before + 3);
}
await fails(session.command("?"), "malformed");
await session.changePassword("new");
await session.logOut();
await fails(session.light(), "not logged in");

session = await device.logIn("alice", "new");
server.kill();
await device.closed;
await fails(session.light(), "unplugged");
assert.equal(session.open, false);

const silent = { readable: new ReadableStream(), writable: new WritableStream() };
await fails(new Device(silent, { timeout: 1 }).status(), "no answer");
console.log("done");
