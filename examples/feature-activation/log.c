/* An entry is a word and then its complement. Writing only ever clears bits, so if the power fails
 * partway the two do not match, and the entry is passed over. Nothing is ever erased, so no power
 * cut can take the log back to an older number. */
#include "log.h"

#include "hardware.h"

#define UNWRITTEN 0xFFFFFFFFu

static bool is_whole(size_t entry)
{
    return storage_read(entry) == ~storage_read(entry + 1);
}

licence log_newest(void)
{
    uint32_t word = 0;

    for (size_t entry = 0; entry < storage_words; entry += 2) {
        word = is_whole(entry) ? storage_read(entry) : word;
    }
    return (licence){.number = (uint16_t)(word >> 16), .features = (uint16_t)word};
}

bool log_append(licence next)
{
    const uint32_t word = (uint32_t)next.number << 16 | next.features;
    size_t entry = storage_words;

    while (entry > 0 && (storage_read(entry - 2) & storage_read(entry - 1)) == UNWRITTEN) {
        entry -= 2;
    }
    if (entry == storage_words) {
        return false;
    }
    storage_write(entry, word);
    storage_write(entry + 1, ~word);
    return is_whole(entry) && storage_read(entry) == word;
}
