// One end of a channel, made of @noble/ciphers and Node's HMAC: one JSON line in, one out.
import { createHmac } from "node:crypto";
import { createInterface } from "node:readline";
import { chacha20poly1305 } from "@noble/ciphers/chacha.js";

let sending, receiving;

// The count moves on only if `operation` does not throw.
function withNextNonce(direction, associated, operation) {
  const nonce = Buffer.alloc(12);
  nonce.writeBigUInt64LE(direction.count, 4);
  const result = operation(chacha20poly1305(direction.key, nonce, associated));
  direction.count += 1n;
  return result;
}

const functions = {
  start([role], sessionKey) {
    const keys = createHmac("sha512", sessionKey).update("opaquegen channel v1\x01").digest();
    const halves = [keys.subarray(0, 32), keys.subarray(32)].map((key) => ({ key, count: 0n }));
    [sending, receiving] = role === 1 ? halves : halves.reverse();
    return [];
  },
  seal: (text, associated) => withNextNonce(sending, associated, (aead) => aead.encrypt(text)),
  open: (text, associated) => withNextNonce(receiving, associated, (aead) => aead.decrypt(text)),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...parameters] = JSON.parse(line);
  try {
    const result = functions[name](...parameters.map((hex) => Buffer.from(hex, "hex")));
    console.log(JSON.stringify({ result: Buffer.from(result).toString("hex") }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
