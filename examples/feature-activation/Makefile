# make             firmware for a real STM32F4
# make qemu        firmware for QEMU, which has a fixed serial number and forgets its grants
# make run-qemu    run that, with its serial line on 127.0.0.1:$(PORT)
# KEYS is the folder that `grant.py new-key` wrote.
TREE ?= ../../out/cortex-m4
STM32 ?= ../../hil/families/stm32f4/firmware
STARTUP ?= ../../hil/families/shared
FLASH ?= ../stm32-server
BUILD ?= build
KEYS ?= $(BUILD)
PORT ?= 4444

CC = arm-none-eabi-gcc
CFLAGS ?= -O2 -Wall -Wextra -pedantic
FLAGS = -std=c99 -mcpu=cortex-m4 -mthumb -ffunction-sections -fdata-sections $(CFLAGS) \
	-I. -I$(KEYS) -I$(STM32) -I$(STARTUP) -I$(FLASH) -I$(TREE)/include
# Without --nmagic, a linker may pad the image across the log, so that flashing loses the grants.
LINK = --specs=nano.specs -nostartfiles -Wl,--gc-sections,--nmagic -L$(STARTUP) -T memory.ld

SHARED = main.c log.c line.c $(STARTUP)/startup.c $(STM32)/usart.c $(KEYS)/issuer.h \
	$(wildcard $(TREE)/src/* $(TREE)/include/opaquegen/* $(STM32)/*.h $(STARTUP)/*.h *.h) memory.ld

$(BUILD)/device.elf: stm32f4.c $(FLASH)/flash.c $(SHARED)
	mkdir -p $(@D)
	$(CC) $(FLAGS) $(filter %.c %.S,$^) $(LINK) -o $@

$(BUILD)/qemu-only.elf: qemu.c $(SHARED)
	mkdir -p $(@D)
	$(CC) $(FLAGS) $(filter %.c %.S,$^) $(LINK) -o $@

$(KEYS)/issuer.h:
	$(error There is no $@. Make it with: python grant.py new-key $(KEYS))

.PHONY: qemu run-qemu
qemu: $(BUILD)/qemu-only.elf

run-qemu: $(BUILD)/qemu-only.elf
	qemu-system-arm -M netduinoplus2 -display none -monitor none -nic none -serial null \
		-serial tcp:127.0.0.1:$(PORT),server=on,wait=off,nodelay=on -kernel $<
