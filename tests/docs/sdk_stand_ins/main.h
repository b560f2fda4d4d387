/* Not the SDK: only enough declarations for the example in docs/harness.md to compile. */
#include <stdint.h>

typedef struct {
    int unused;
} UART_HandleTypeDef;

enum { HAL_OK, HAL_MAX_DELAY, CoreDebug_DEMCR_TRCENA_Msk, DWT_CTRL_CYCCNTENA_Msk };

extern volatile struct {
    uint32_t DEMCR, CTRL, CYCCNT;
} *CoreDebug, *DWT;

int HAL_UART_Receive(UART_HandleTypeDef *uart, uint8_t *data, uint16_t size, uint32_t timeout);
int HAL_UART_Transmit(UART_HandleTypeDef *uart, uint8_t *data, uint16_t size, uint32_t timeout);
void __HAL_UART_CLEAR_OREFLAG(UART_HandleTypeDef *uart);
