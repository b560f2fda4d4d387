// node page_in_chromium.mjs CHROMIUM URL SCREENSHOTS
// Uses the page as a person would, against the demo, and saves a picture of each screen.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, url, screenshots] = process.argv.slice(2);

// There is no serial port here. This one carries its bytes to QEMU, and fails as Web Serial's do.
function standInForWebSerial() {
  navigator.serial.requestPort = async () => {
    const line = await (await import("/ports.js")).openEmulator();
    let incoming;
    const newStream = () => new ReadableStream({ start: (controller) => (incoming = controller) });
    const port = {
      writable: line.writable,
      async open({ baudRate }) {
        if (baudRate !== 115200) throw new Error("wrong baud rate");
        port.readable = newStream();
        const sink = new WritableStream({ write: (bytes) => incoming.enqueue(bytes) });
        line.readable.pipeTo(sink).catch(() => {});
      },
      async close() {
        window.closedCleanly = !port.readable?.locked && !port.writable.locked;
        await line.close();
      },
    };
    window.failPort = (name) => {
      incoming.error(new DOMException("", name));
      port.readable = name === "NetworkError" ? null : newStream();
    };
    return port;
  };
}

const args = ["--disable-gpu", "--disable-quic"];
const browser = await chromium.launch({ executablePath, args });
try {
  const page = await browser.newPage({ viewport: { width: 640, height: 720 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  page.setDefaultTimeout(120_000);
  await page.addInitScript(standInForWebSerial);

  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  async function see(text, picture) {
    await page.getByText(text).filter({ visible: true }).waitFor();
    await page.locator("#controls:not([disabled])").waitFor();
    if (picture) await page.screenshot({ path: `${screenshots}/${picture}.png` });
  }
  async function submit(form, fields) {
    for (const [name, text] of Object.entries(fields)) {
      await page.fill(`#${form} [name=${name}]`, text);
    }
    await page.click(`#${form} button`);
  }

  await page.goto(url);
  await see("Connect to your device", "connect");
  await press("Use the emulated device");
  await see("Set up the device");
  await submit("enrol", { name: "alice", password: "old", again: "odd" });
  await see("The two passwords differ", "enrol");
  await submit("enrol", { password: "old", again: "old" });
  await see("Enrolled");
  await press("Disconnect");
  await see("Disconnected");

  await press("Choose a serial port");
  await submit("login", { password: "old" });
  await see("The light is off");
  await page.evaluate(() => failPort("FramingError"));
  await page.getByRole("switch").click();
  await see("The light is on");
  await page.getByText("Change the password").click();
  await see("Save the new password", "control");
  await submit("change", { password: "new", again: "new" });
  await see("Password changed");
  await page.evaluate(() => failPort("NetworkError"));
  await see("The device was unplugged", "unplugged");

  await press("Choose a serial port");
  await submit("login", { password: "new" });
  await see("The light is on");
  await press("Log out");
  await see("Logged out");
  for (const left of ["4 more", "3 more", "2 more", "1 more"]) {
    await submit("login", { password: "old" });
    await see(`locks after ${left}`, left === "4 more" && "wrong-password");
  }
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 720 });
  await submit("login", { password: "old" });
  await see("The device is locked", "locked");
  await page.evaluate(() => (window.closedCleanly = false));
  await press("Disconnect");
  await page.waitForFunction(() => window.closedCleanly);
  assert.deepEqual(errors, []);
  console.log("done");
} finally {
  await browser.close();
}
