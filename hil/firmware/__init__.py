"""The program that runs a tree's operations on request. Private.

`portable/` is the dispatcher and the framing, which every device shares. `board/` makes STM32
firmware of it, and `hosted/` a process. `stm32/` holds the start-up code and the USART driver,
which know nothing of the rest.
"""
