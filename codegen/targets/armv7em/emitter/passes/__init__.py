"""The passes that compile a word program to Thumb-2. `emitter.compiler` runs them in this order:

selection   chooses an operation for each step, on values that have no registers yet
lowering    adds the calling convention: where the operands start and the result must end
spilling    moves values to memory and back, so that the rest fit in the registers
scheduling  moves loads and stores to where they cost the fewest cycles
allocation  gives each value a register
emission    makes instructions of the operations, and adds the stack frame and the return
shortening  is called by emission, and replaces instructions with shorter equivalents
"""
