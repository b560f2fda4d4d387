// The client's side of the example's protocol, which ../../README.md describes. It touches no page
// and no port: give it the two byte streams of a serial line. It runs in browsers and in Node.
import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { concatBytes, bytesToHex, hexToBytes } from "@noble/ciphers/utils.js";
import { client, ready } from "@serenity-kit/opaque";

const NAME_SIZE = 32, NUMBER_SIZE = 4, CRC_SIZE = 4, PIECE_SIZE = 19, LAST_PACKET = 0x80;
const NOTHING = new Uint8Array();

/** Its message is the device's reason for a refusal, or one of "unplugged", "no answer",
 * "wrong password", "bad name" and "bad answer". */
export class Failure extends Error {}

const encode = (text) => new TextEncoder().encode(text);
const startsWith = (bytes, start) => start.every((byte, i) => bytes[i] === byte);
// @serenity-kit/opaque writes its messages in base64url.
const fromBase64 = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const toBase64 = (bytes) =>
  btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return Uint8Array.of(0, 8, 16, 24).map((shift) => ~crc >>> shift);
}

/** Adds a CRC to a message, cuts it into packets, and writes each as a line. */
function linesFor(message) {
  const frame = concatBytes(message, crc32(message));
  let lines = "";
  for (let offset = 0; offset < frame.length; offset += PIECE_SIZE) {
    const index = offset / PIECE_SIZE + (offset + PIECE_SIZE >= frame.length ? LAST_PACKET : 0);
    const packet = Uint8Array.of(index, ...frame.subarray(offset, offset + PIECE_SIZE));
    lines += `\n${bytesToHex(packet)}\n`;
  }
  return encode(lines);
}

/** Yields the intact messages that arrive, until the line is closed. */
async function* messagesFrom(reader) {
  let unended = "", frame = NOTHING;
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (unended + new TextDecoder().decode(chunk.value)).split("\n");
    unended = lines.pop().slice(-100); // longer than any packet, so only noise is cut
    for (const packet of lines.filter((line) => /^([0-9a-f]{2})+$/.test(line)).map(hexToBytes)) {
      const offset = (packet[0] % LAST_PACKET) * PIECE_SIZE;
      if (offset !== 0 && offset !== frame.length) continue;
      frame = concatBytes(frame.subarray(0, offset), packet.subarray(1));
      const message = frame.subarray(0, -CRC_SIZE), crc = frame.subarray(-CRC_SIZE);
      if (packet[0] >= LAST_PACKET && startsWith(crc, crc32(message))) yield message;
    }
  }
}

function accepted(reply) {
  if (startsWith(reply, encode("+"))) return reply.subarray(1);
  throw new Failure(new TextDecoder().decode(reply.subarray(1)));
}

function padded(name) {
  const bytes = encode(name);
  if (bytes.length === 0 || bytes.length > NAME_SIZE) throw new Failure("bad name");
  return concatBytes(bytes, new Uint8Array(NAME_SIZE - bytes.length));
}

/** Runs a step that checks what the device sent. The libraries throw if that is invalid. */
function checked(step) {
  try {
    return step();
  } catch (cause) {
    throw new Failure("bad answer", { cause });
  }
}

async function register(send, prefix, typed) {
  await ready;
  const password = typed.normalize("NFC");
  const { clientRegistrationState, registrationRequest } = client.startRegistration({ password });
  const response = await send("R", concatBytes(prefix, fromBase64(registrationRequest)));
  const registrationResponse = toBase64(response);
  const parameters = { clientRegistrationState, registrationResponse, password };
  const { registrationRecord } = checked(() => client.finishRegistration(parameters));
  await send("U", fromBase64(registrationRecord));
}

/** One device. Wait for each call to finish before you make the next. */
export class Device {
  #reader; #writer; #timeout; #tries;
  #onMessage = () => {};

  /** `timeout` is in milliseconds, and covers a login or two erases of flash on the device. */
  constructor({ readable, writable }, { timeout = 2000, tries = 5 } = {}) {
    this.#reader = readable.getReader();
    this.#writer = writable.getWriter();
    this.#timeout = timeout;
    this.#tries = tries;
    /** Resolves when the line is closed or unplugged. Both streams are then released. */
    this.closed = this.#listen();
  }

  async #listen() {
    try {
      for await (const message of messagesFrom(this.#reader)) this.#onMessage(message);
    } catch {
      // Unplugging a serial port makes its reader throw.
    }
    this.#reader.releaseLock();
    this.#writer.releaseLock();
  }

  /** Sends a request until it is answered. The device acts only once on each number. */
  async ask(kind, data = NOTHING) {
    const number = crypto.getRandomValues(new Uint8Array(NUMBER_SIZE));
    const lines = linesFor(concatBytes(number, encode(kind), data));
    let retries;
    const reply = new Promise((resolve, reject) => {
      const unplugged = () => reject(new Failure("unplugged"));
      let triesLeft = this.#tries;
      const send = () => {
        if (triesLeft-- === 0) reject(new Failure("no answer"));
        else this.#writer.write(lines).catch(unplugged);
      };
      this.#onMessage = (message) => startsWith(message, number) && resolve(message);
      this.closed.then(unplugged);
      retries = setInterval(send, this.#timeout);
      send();
    });
    return accepted((await reply.finally(() => clearInterval(retries))).subarray(NUMBER_SIZE));
  }

  async status() {
    const [enrolling, attemptsLeft] = await this.ask("S");
    return { enrolling: enrolling === 1, attemptsLeft };
  }

  async enrol(name, password) {
    await register((kind, data) => this.ask(kind, data), padded(name), password);
  }

  async logIn(name, typed) {
    await ready;
    const password = typed.normalize("NFC");
    const { clientLoginState, startLoginRequest } = client.startLogin({ password });
    const ke2 = await this.ask("L", concatBytes(padded(name), fromBase64(startLoginRequest)));
    const parameters = { clientLoginState, loginResponse: toBase64(ke2), password };
    const login = checked(() => client.finishLogin(parameters));
    if (!login) throw new Failure("wrong password");
    await this.ask("F", fromBase64(login.finishLoginRequest));
    return new Session(this, await channelKeys(fromBase64(login.sessionKey)));
  }

  async close() {
    await this.#reader.cancel().catch(() => {}); // it throws if the line has gone already
    await this.closed;
  }
}

/** HKDF-Expand for 64 bytes, which is a single HMAC. WebCrypto's own HKDF would extract first. */
async function channelKeys(sessionKey) {
  const hmac = { name: "HMAC", hash: "SHA-512" };
  const key = await crypto.subtle.importKey("raw", sessionKey, hmac, false, ["sign"]);
  return new Uint8Array(await crypto.subtle.sign(hmac, key, encode("opaquegen channel v1\x01")));
}

/** The encrypted channel that follows a login. */
class Session {
  #device; #keys;
  #count = 0n; // every command has one answer, so both directions share a count
  /** False after a logout, or once a command has gone unanswered. Then log in again. */
  open = true;

  constructor(device, keys) {
    this.#device = device;
    this.#keys = keys;
  }

  async command(kind, data = NOTHING) {
    if (!this.open) throw new Failure("not logged in");
    const nonce = new Uint8Array(12);
    new DataView(nonce.buffer).setBigUint64(4, this.#count++, true);
    const sending = chacha20poly1305(this.#keys.subarray(0, 32), nonce);
    const receiving = chacha20poly1305(this.#keys.subarray(32), nonce);
    let answer;
    try {
      const reply = await this.#device.ask("C", sending.encrypt(concatBytes(encode(kind), data)));
      answer = checked(() => receiving.decrypt(reply));
    } catch (error) {
      this.#end(); // the device may or may not have obeyed, so the two counts may differ
      throw error;
    }
    return accepted(answer);
  }

  /** Switches the light, or with no argument only asks. Returns whether it is on. */
  async light(on) {
    const [lit] = await this.command("L", on === undefined ? NOTHING : Uint8Array.of(on));
    return lit === 1;
  }

  async changePassword(password) {
    await register((kind, data) => this.command(kind, data), NOTHING, password);
  }

  async logOut() {
    await this.command("Q").finally(() => this.#end());
  }

  #end() {
    this.open = false;
    this.#keys.fill(0);
  }
}
