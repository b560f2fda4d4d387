# make             firmware for a real STM32F407; `make PART=429` chooses another part
# make qemu        firmware for QEMU, whose "random" bytes are predictable
# make run-qemu    run that, with its serial line on 127.0.0.1:$(PORT)
# make demo        run that, and serve the web page on 127.0.0.1:$(PORT)
TREE ?= ../../out/cortex-m4
STM32 ?= ../../hil/families/stm32f4/firmware
STARTUP ?= ../../hil/families/shared
BUILD ?= build
WEB ?= web
PART ?= 407
PORT ?= 4444

CC = arm-none-eabi-gcc
CFLAGS ?= -O2 -Wall -Wextra -pedantic
FLAGS = -std=c99 -mcpu=cortex-m4 -mthumb -ffunction-sections -fdata-sections $(CFLAGS) \
	-I. -I$(STM32) -I$(STARTUP) -I$(TREE)/include
# Without --nmagic, a linker may pad the image across the store, so that flashing loses the keys.
LINK = --specs=nano.specs -nostartfiles -Wl,--gc-sections,--nmagic -L$(STARTUP) -T memory.ld

SHARED = main.c server.c session.c store.c messages.c lines.c light.c \
	$(STARTUP)/startup.c $(STM32)/usart.c \
	$(wildcard $(TREE)/src/* $(TREE)/include/opaquegen/* $(STM32)/*.h $(STARTUP)/*.h *.h) memory.ld
QEMU_IMAGE = $(BUILD)/INSECURE-qemu-only.elf

$(BUILD)/server-f$(PART).elf: button.c flash.c rng.c $(SHARED)
	mkdir -p $(@D)
	$(CC) $(FLAGS) -DSTM32_PART=$(PART) $(filter %.c %.S,$^) $(LINK) -o $@

$(QEMU_IMAGE): insecure_qemu.c $(SHARED)
	mkdir -p $(@D)
	$(CC) $(FLAGS) -DINSECURE_QEMU_BUILD $(filter %.c %.S,$^) $(LINK) -o $@

.PHONY: qemu run-qemu demo
qemu: $(QEMU_IMAGE)

run-qemu: $(QEMU_IMAGE)
	qemu-system-arm -M netduinoplus2 -display none -monitor none -nic none -serial null \
		-serial tcp:127.0.0.1:$(PORT),server=on,wait=off,nodelay=on -kernel $<

demo: $(QEMU_IMAGE) $(WEB)/node_modules
	node $(WEB)/demo.js $< $(PORT)

$(WEB)/node_modules: $(WEB)/package-lock.json
	cd $(WEB) && npm ci --omit=dev --ignore-scripts
