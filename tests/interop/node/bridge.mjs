// Calls @serenity-kit/opaque for the tests: one JSON line in, one out.
import { createInterface } from "node:readline";
import * as opaque from "@serenity-kit/opaque";

await opaque.ready;
for await (const line of createInterface({ input: process.stdin })) {
  const [side, name, parameters] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: opaque[side][name](parameters) }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
