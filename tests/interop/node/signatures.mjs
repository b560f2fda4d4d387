// Signs and verifies with @noble/post-quantum. It reads a JSON list of requests, and writes a list
// of answers. Bytes are in hexadecimal. A request with a seed is signed, and any other is verified.
import { readFileSync } from "node:fs";
import { ml_dsa44, ml_dsa65 } from "@noble/post-quantum/ml-dsa.js";
import { slh_dsa_sha2_128f, slh_dsa_sha2_128s } from "@noble/post-quantum/slh-dsa.js";

const schemes = { ml_dsa_44: ml_dsa44, ml_dsa_65: ml_dsa65, slh_dsa_sha2_128f, slh_dsa_sha2_128s };
const bytes = (digits) => Uint8Array.from(Buffer.from(digits, "hex"));
const hex = (data) => Buffer.from(data).toString("hex");

function answer({ name, seed, key, signature, message, context }) {
  const scheme = schemes[name];
  const options = { context: bytes(context) };
  if (seed === undefined) {
    return scheme.verify(bytes(signature), bytes(message), bytes(key), options);
  }
  const { publicKey, secretKey } = scheme.keygen(bytes(seed).slice(0, scheme.lengths.seed));
  const signed = scheme.sign(bytes(message), secretKey, { ...options, extraEntropy: false });
  return { key: hex(publicKey), signature: hex(signed) };
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(answer)));
