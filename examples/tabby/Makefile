# make          emits the formulas, and builds the server's firmware and the client's library
# make login    logs in from this machine to the emulated chip
# make verify   proves the emitted code, and follows secrets through the whole server
BUILD ?= build
PYTHON ?= python3
OPAQUEGEN = $(PYTHON) -m opaquegen
CFLAGS ?= -O2 -Wall -Wextra -pedantic
ARM_CC = arm-none-eabi-gcc -std=c99 -mcpu=cortex-m4 -mthumb -ffunction-sections $(CFLAGS)

CURVE = snowshoe/curve.py:decode,encode,encode_extended,add,subtract,times_four \
	snowshoe/elligator.py:elligator snowshoe/products.py:multiply,multiply_two,multiply_generator
SCALARS = snowshoe/scalars.py:reduce,multiply_add,recode
Q = 0x0fffffffffffffffffffffffffffffffa6261414c0dc87d3ce9b68e3b09e01a5

FOLDERS = $(BUILD)/snowshoe $(BUILD)/order
BOTH_SIDES = protocol/exchange.c protocol/blake2b.c protocol/cymric.c $(wildcard protocol/*.h) \
	$(FOLDERS:=/manifest.json)

.PHONY: all login verify
all: $(BUILD)/server.elf $(BUILD)/client.so

$(BUILD)/snowshoe/manifest.json: $(wildcard snowshoe/*.py)
	mkdir -p $(BUILD)
	$(OPAQUEGEN) analyze $(CURVE) --modulus 2^127-1 --name snowshoe --wipe --emit $(@D) >$(@D).txt
	touch $@

$(BUILD)/order/manifest.json: snowshoe/scalars.py
	mkdir -p $(BUILD)
	$(OPAQUEGEN) analyze $(SCALARS) --modulus $(Q) --name order --wipe --emit $(@D) >$(@D).txt
	touch $@

$(BUILD)/server.elf: protocol/server.c $(BOTH_SIDES) $(wildcard firmware/*)
	$(ARM_CC) -Iprotocol $(FOLDERS:%=-I%/cortex-m4) $(filter %.c,$^) $(FOLDERS:=/cortex-m4/*.[cS]) \
		--specs=nano.specs -nostartfiles -Wl,--gc-sections -T firmware/memory.ld $(LDFLAGS) -o $@

$(BUILD)/client.so: protocol/client.c protocol/lyra.c $(BOTH_SIDES)
	$(CC) -std=c99 $(CFLAGS) -shared -fPIC $(FOLDERS:%=-I%/portable) $(filter %.c,$^) \
		$(FOLDERS:=/portable/*.c) -o $@

login: all
	$(PYTHON) login.py $(BUILD)

verify: $(BUILD)/server.elf
	$(OPAQUEGEN) verify $(BUILD)/snowshoe/cortex-m4 --elf $<
	$(OPAQUEGEN) verify $(BUILD)/order/cortex-m4 --elf $<
	$(PYTHON) check_timing.py $<
