// Two ways to reach a device. Each gives a line: { readable, writable, close }.

/** Asks the user to choose a serial port, and opens it. */
export async function openSerialPort() {
  const port = await navigator.serial.requestPort();
  await port.open({ baudRate: 115200 });
  return { readable: acrossNoise(port), writable: port.writable, close: () => port.close() };
}

/** After a framing error or an overrun, as when a board resets, Web Serial fails the port's stream
 * and makes a new one. This joins them into one stream, which ends when the port is gone. */
function acrossNoise(port) {
  let reader = port.readable.getReader();
  return new ReadableStream({
    async pull(controller) {
      for (;;) {
        try {
          const { done, value } = await reader.read();
          return done ? controller.close() : controller.enqueue(value);
        } catch (error) {
          if (!port.readable || error.name === "NetworkError") throw error;
          reader = port.readable.getReader();
        }
      }
    },
    async cancel() {
      await reader.cancel();
      reader.releaseLock();
    },
  });
}

/** Opens the serial line of the firmware that demo.js runs under QEMU. */
export async function openEmulator() {
  const socket = new WebSocket(`ws://${location.host}/serial`);
  socket.binaryType = "arraybuffer";
  const readable = new ReadableStream({
    start(controller) {
      socket.onmessage = ({ data }) => controller.enqueue(new Uint8Array(data));
      socket.onclose = () => controller.error(new Error("QEMU has stopped"));
    },
  });
  await new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onerror = reject;
  });
  const writable = new WritableStream({ write: (bytes) => socket.send(bytes) });
  return { readable, writable, close: async () => socket.close() };
}
