"""The program that calls a tree's functions when the host asks it to. Private.

`portable/` receives requests and sends replies, on any device. With the suites' adapters and the
generated dispatcher it is the harness, which users can also save. `hosted/` makes a process of it.
`board/` makes Cortex-M firmware of it, together with the start-up code and the USART driver of a
chip family in `hil/families/`.
"""
