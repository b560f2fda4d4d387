/* What the shared usart.c needs to know about the board's USART. */
#include "board.h"
#include "stm32g0.h"

#if BOARD_USART == 1
#define USART USART1_BASE
#define USART_CLOCKS RCC_APBENR2
#define USART_CLOCK RCC_APBENR2_USART1EN
#elif BOARD_USART == 2
#define USART USART2_BASE
#define USART_CLOCKS RCC_APBENR1
#define USART_CLOCK RCC_APBENR1_USART2EN
#else
#error "BOARD_USART must be 1 or 2"
#endif

/* These USARTs are alternate function 1 on port A, and 0 on port B. */
#define USART_FUNCTION(port, pin) ((port) == 0 ? 1u : 0u)
