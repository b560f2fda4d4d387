// node demo.js IMAGE PORT
// Runs the firmware under QEMU, and serves the page on loopback. A browser cannot open QEMU's
// serial line as a port, so a WebSocket carries its bytes.
import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { WebSocketServer } from "ws";

const [image, port] = process.argv.slice(2);

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

// USART2 is the machine's second serial line.
const options = "-M netduinoplus2 -display none -monitor none -nic none -serial null -serial stdio";
const qemu = spawn("qemu-system-arm", [...options.split(" "), "-kernel", image], {
  stdio: ["pipe", "pipe", "inherit"],
});
qemu.on("error", (error) => fail(`cannot start qemu-system-arm: ${error.message}`));
qemu.on("exit", () => fail("QEMU has stopped"));
process.on("exit", () => qemu.kill("SIGKILL"));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());

const server = createServer(sirv(fileURLToPath(new URL(".", import.meta.url)), { etag: true }));
const origins = () => ["127.0.0.1", "localhost"].map((h) => `http://${h}:${server.address().port}`);

// Any site may try to open a WebSocket to loopback, so accept only this page.
const verifyClient = ({ origin }) => origins().includes(origin);
const sockets = new WebSocketServer({ server, path: "/serial", verifyClient });
sockets.on("error", (error) => fail(`cannot serve the page: ${error.message}`));
sockets.on("connection", (socket) => {
  socket.on("message", (bytes) => qemu.stdin.write(bytes));
  socket.on("error", () => socket.terminate());
});
qemu.stdout.on("data", (bytes) => sockets.clients.forEach((socket) => socket.send(bytes)));

server.listen(Number(port), "127.0.0.1", () => {
  console.log(`Open ${origins()[0]}/?qemu in a browser. Ctrl-C stops the demo.`);
});
