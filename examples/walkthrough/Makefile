TREE ?= ../../out/portable
BUILD ?= build
CFLAGS ?= -O2 -Wall -Wextra -pedantic

$(BUILD)/walkthrough: walkthrough.c $(wildcard $(TREE)/src/* $(TREE)/include/opaquegen/*)
	mkdir -p $(@D)
	$(CC) -std=c99 $(CFLAGS) -I$(TREE)/include $(filter %.c,$^) -o $@
