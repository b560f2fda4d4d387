/* Not the SDK: only enough declarations for the example in docs/harness.md to compile. */
extern const struct device *const chosen_zephyr_console;

#define DT_CHOSEN(name) chosen_##name
#define DEVICE_DT_GET(node) node

int uart_poll_in(const struct device *uart, unsigned char *byte);
void uart_poll_out(const struct device *uart, unsigned char byte);
