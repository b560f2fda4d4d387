TREE ?= ../../out/portable
BUILD ?= build
CFLAGS ?= -O2 -Wall -Wextra -pedantic

FLAGS = -std=c99 -D_POSIX_C_SOURCE=200809L $(CFLAGS) -I$(TREE)/include
# With these, each program holds only the part of the library that it calls.
FLAGS += -ffunction-sections -fdata-sections
LDFLAGS ?= -Wl,--gc-sections
LIBRARY = $(patsubst $(TREE)/src/%.c,$(BUILD)/%.o,$(wildcard $(TREE)/src/*.c))

all: $(BUILD)/holder $(BUILD)/login

$(BUILD)/holder: holder.c wire.h $(LIBRARY)
	$(CC) $(FLAGS) $(LDFLAGS) $(filter-out %.h,$^) -o $@

$(BUILD)/login: login.c remote.c remote.h wire.h $(LIBRARY)
	$(CC) $(FLAGS) $(LDFLAGS) $(filter-out %.h,$^) -o $@

$(BUILD)/%.o: $(TREE)/src/%.c $(wildcard $(TREE)/src/*.h $(TREE)/include/opaquegen/*)
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -c $< -o $@
