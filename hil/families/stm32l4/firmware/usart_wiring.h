/* What the shared usart.c needs to know about the board's USART. */
#include "board.h"
#include "stm32l4.h"

#if BOARD_USART == 1
#define USART USART1_BASE
#define USART_CLOCKS RCC_APB2ENR
#define USART_CLOCK RCC_APB2ENR_USART1EN
#elif BOARD_USART == 2
#define USART USART2_BASE
#define USART_CLOCKS RCC_APB1ENR1
#define USART_CLOCK RCC_APB1ENR1_USART2EN
#else
#error "BOARD_USART must be 1 or 2"
#endif

/* These USARTs are alternate function 7, except on PA15. */
#define USART_FUNCTION(port, pin) ((port) == 0 && (pin) == 15 ? 3u : 7u)
