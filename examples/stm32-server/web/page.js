// The page: it shows one screen at a time, and explains what goes wrong.
import { openEmulator, openSerialPort } from "./ports.js";
import { Device, Failure } from "./protocol.js";

const $ = (id) => document.getElementById(id);
const offersEmulator = new URLSearchParams(location.search).has("qemu");
let device, session, emulated, attemptsLeft;

const howToEnrol = () =>
  emulated ? "Restart the demo" : "Hold the device's button while you reset it";

/** A heading and some advice for each Failure. */
const explanations = () => ({
  "wrong password": ["Wrong name or password", attemptsLeft === undefined ? "Try again." :
    `The device locks after ${attemptsLeft} more failed attempt${attemptsLeft === 1 ? "" : "s"}.`],
  locked: ["The device is locked", "There were too many failed attempts, so it now refuses even " +
    `the right password. ${howToEnrol()}, then choose a new one.`],
  unplugged: ["The device was unplugged",
    emulated ? "Start the demo again, then connect." : "Plug it in, then connect again."],
  "no answer": ["The device does not answer", "Check its power, its wiring and the chosen port."],
  "cannot open": ["Could not connect",
    emulated ? "Is the demo still running?" : "Another program or tab may be using that port."],
  "not logged in": ["The session has ended", "The device was reset, or someone began a login."],
  denied: ["The login was interrupted", "Try again."],
  "not enrolling": ["Enrolment is closed", `${howToEnrol()}, then try again.`],
  "no keys": ["The device has no keys", "Its storage is damaged, or its random generator failed. " +
    `${howToEnrol()}, then connect again.`],
  "storage failed": ["The device could not save that", "Its flash may be worn or protected."],
  "random source failed": ["The device's random generator failed", "Try again."],
  "bad answer": ["The answer was not valid", "Something may be interfering with the line."],
  "bad name": ["That name is too long", "A name has at most 32 bytes."],
  mismatch: ["The two passwords differ", "Type the same password in both fields."],
});

function tell(tone, heading = "", advice = "") {
  $("notice").className = tone;
  $("notice-heading").textContent = heading;
  $("notice-advice").textContent = advice;
}

function explain(error, more = "") {
  const known = error instanceof Failure && explanations()[error.message];
  const [heading, advice] = Array.isArray(known) ? known : ["Something went wrong", error.message];
  tell("bad", heading, `${advice} ${more}`);
}

function show(name) {
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = screen.id !== name;
  $("state").textContent = session ? "Encrypted session" : device ? "Connected" : "Not connected";
  $("state").className = session ? "secure" : "";
  $("disconnect").hidden = !device;
}

/** Shows the screen that fits the device's state. */
async function refresh() {
  if (session?.open) return show("control");
  session = attemptsLeft = undefined;
  const status = await device?.status().catch(() => undefined);
  attemptsLeft = status?.attemptsLeft;
  if (!status) await disconnect();
  else show(status.enrolling ? "enrol" : attemptsLeft === 0 ? "locked" : "login");
}

async function disconnect() {
  const leaving = device;
  device = session = undefined;
  show("connect");
  await leaving?.close();
}

/** Runs one action with the controls disabled. It may return the words for its success. */
async function run(activity, action, ifCutOff = "") {
  const focused = document.activeElement;
  $("controls").disabled = true;
  tell("busy", activity);
  try {
    const success = await action();
    await refresh();
    if (success) tell("good", ...success);
    else if (device) tell("");
    else tell("plain", "Disconnected");
  } catch (error) {
    const cutOff = ["unplugged", "no answer"].includes(error.message);
    const outcomeUnknown = cutOff || session?.open === false;
    await (cutOff ? disconnect() : refresh());
    const nowLocked = error.message === "wrong password" && attemptsLeft === 0;
    explain(nowLocked ? new Failure("locked") : error, outcomeUnknown ? ifCutOff : "");
  }
  for (const field of document.querySelectorAll("[type=password]")) field.value = "";
  $("controls").disabled = false;
  const emptyField = [...document.querySelectorAll(".screen:not([hidden]) input")].find(
    (field) => !field.value && field.checkVisibility(),
  );
  (emptyField ?? focused).focus();
}

async function connect(open) {
  emulated = open === openEmulator;
  const line = await open().catch((error) => {
    if (error.name !== "NotFoundError") throw new Failure("cannot open"); // else: none was chosen
  });
  if (!line) return;
  const opened = (device = new Device(line));
  opened.closed.then(async () => {
    if (device === opened) {
      await disconnect();
      explain(new Failure("unplugged"));
    }
    await line.close().catch(() => {}); // an unplugged port may be closed already
  });
  await checkNotLocked();
}

async function checkNotLocked() {
  const status = await device.status();
  if (status.attemptsLeft === 0 && !status.enrolling) throw new Failure("locked");
}

function showLight(lit) {
  $("light").setAttribute("aria-checked", lit);
  $("light-state").textContent = lit ? "The light is on" : "The light is off";
}

function confirmed({ password, again }) {
  if (password !== again) throw new Failure("mismatch");
  return password;
}

function onSubmit(id, activity, action, ifCutOff) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    run(activity, () => action(fields), ifCutOff);
  };
}

onSubmit("enrol", "Enrolling…", async (fields) => {
  await device.enrol(fields.name, confirmed(fields));
  $("login").elements.name.value = fields.name;
  return ["Enrolled", "Now log in with that password."];
});

onSubmit("login", "Logging in…", async ({ name, password }) => {
  session = await device.logIn(name, password);
  showLight(await session.light());
});

onSubmit("change", "Changing the password…", async (fields) => {
  await session.changePassword(confirmed(fields));
  $("change").closest("details").open = false;
  return ["Password changed", "The old one no longer works."];
}, "The change was not confirmed, so either the old or the new password works.");

$("serial").onclick = () => run("Connecting…", () => connect(openSerialPort));
$("emulator").onclick = () => run("Connecting…", () => connect(openEmulator));
$("check").onclick = () => run("Checking…", checkNotLocked);
$("light").onclick = () => run("Sending…", async () => {
  showLight(await session.light($("light").getAttribute("aria-checked") !== "true"));
});
$("logout").onclick = () => run("Logging out…", async () => {
  await session.logOut();
  return ["Logged out"];
});
$("disconnect").onclick = () => run("Disconnecting…", async () => {
  await session?.logOut();
  await disconnect();
});

$("emulator").hidden = $("emulator-note").hidden = !offersEmulator;
$("serial").classList.toggle("quiet", offersEmulator);
$("serial").disabled = !navigator.serial;
$("no-serial").hidden = Boolean(navigator.serial);
$("controls").disabled = false;
