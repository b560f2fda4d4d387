/* The store, in two sectors of flash, safe against a power cut at any moment.
 *
 * The current sector holds a snapshot of the whole store, followed by a log with one word for each
 * login attempt and one for each success. A new snapshot goes to the other sector, and becomes the
 * current one when its last word, the CRC, is written. Only then is the old sector erased. */
#include "store.h"

#include "crc32.h"
#include "flash.h"

#define FORMAT 0x6F670001u

/* A write that is cut short clears only some of its bits. The two log entries clear different
 * halves of a word, so that part of one never looks like the other. */
#define ATTEMPT 0xFFFF0000u
#define SUCCESS 0x0000FFFFu

struct snapshot {
    uint32_t format;
    uint32_t sequence; /* one more than the last snapshot's; flash wears out before it wraps */
    struct store store;
    uint32_t crc;
};

enum { SNAPSHOT_WORDS = sizeof(struct snapshot) / 4, NO_SECTOR = -1 };

union snapshot_words {
    struct snapshot fields;
    uint32_t words[SNAPSHOT_WORDS];
};

static uint32_t crc_of(const struct snapshot *snapshot)
{
    return crc32(snapshot, offsetof(struct snapshot, crc));
}

/* Returns true if the snapshot is intact. */
static bool read_snapshot(union snapshot_words *snapshot, int sector)
{
    const volatile uint32_t *words = flash_words(sector);
    for (size_t i = 0; i < SNAPSHOT_WORDS; i++) {
        snapshot->words[i] = words[i];
    }
    return snapshot->fields.format == FORMAT && snapshot->fields.crc == crc_of(&snapshot->fields);
}

/* Finds the sector with the newest intact snapshot, and that snapshot's sequence number. */
static int current_sector(uint32_t *sequence)
{
    union snapshot_words snapshot;
    int current = NO_SECTOR;

    *sequence = 0;
    for (int sector = 0; sector < 2; sector++) {
        if (read_snapshot(&snapshot, sector) && snapshot.fields.sequence > *sequence) {
            *sequence = snapshot.fields.sequence;
            current = sector;
        }
    }
    og_wipe(&snapshot, sizeof snapshot);
    return current;
}

/* The index after the last word that is not erased. It is 0 for a blank sector. */
static size_t words_used(int sector)
{
    const volatile uint32_t *words = flash_words(sector);
    size_t used = SECTOR_WORDS;
    while (used > 0 && words[used - 1] == ERASED_WORD) {
        used--;
    }
    return used;
}

static bool erase_and_check(int sector)
{
    return flash_erase(sector) && words_used(sector) == 0;
}

static bool write_and_check(int sector, size_t index, uint32_t word)
{
    return flash_write(sector, index, word) && flash_words(sector)[index] == word;
}

/* Any part of an attempt counts as one, but only a whole success clears the count. */
static uint32_t replay_log(int sector, uint32_t attempts)
{
    const size_t end = words_used(sector);
    for (size_t i = SNAPSHOT_WORDS; i < end; i++) {
        const uint32_t entry = flash_words(sector)[i];
        if (entry == SUCCESS) {
            attempts = 0;
        } else if ((entry | ATTEMPT) != ERASED_WORD) {
            attempts++;
        }
    }
    return attempts;
}

/* Returns false if the log is full, or the flash failed. */
static bool append_to_log(uint32_t entry)
{
    uint32_t sequence;
    const int sector = current_sector(&sequence);
    if (sector == NO_SECTOR) {
        return false;
    }
    /* A power cut may have left the old snapshot behind. Erase it first, or later damage to this
     * sector would bring back an old password and an old count. */
    if (words_used(1 - sector) != 0 && !erase_and_check(1 - sector)) {
        return false;
    }
    const size_t used = words_used(sector), next = used < SNAPSHOT_WORDS ? SNAPSHOT_WORDS : used;
    return next < SECTOR_WORDS && write_and_check(sector, next, entry);
}

enum store_status store_load(struct store *store)
{
    union snapshot_words snapshot;
    uint32_t sequence;
    const int sector = current_sector(&sequence);
    const bool intact = sector != NO_SECTOR && read_snapshot(&snapshot, sector);

    if (intact) {
        *store = snapshot.fields.store;
        store->attempts = replay_log(sector, store->attempts);
    }
    og_wipe(&snapshot, sizeof snapshot);
    if (intact) {
        return STORE_LOADED;
    }
    return words_used(0) == 0 && words_used(1) == 0 ? STORE_BLANK : STORE_DAMAGED;
}

bool store_save(const struct store *store)
{
    union snapshot_words snapshot;
    uint32_t sequence;
    const int target = current_sector(&sequence) == 0 ? 1 : 0;

    snapshot.fields.format = FORMAT;
    snapshot.fields.sequence = sequence + 1;
    snapshot.fields.store = *store;
    snapshot.fields.crc = crc_of(&snapshot.fields);
    /* Erase even a sector that reads as blank: an erase that was cut short may leave weak bits. */
    bool saved = erase_and_check(target);
    for (size_t i = 0; saved && i < SNAPSHOT_WORDS; i++) {
        saved = write_and_check(target, i, snapshot.words[i]);
    }
    og_wipe(&snapshot, sizeof snapshot);
    if (saved) {
        (void)flash_erase(1 - target); /* if this fails, append_to_log tries again */
    }
    return saved;
}

bool store_count_attempt(struct store *store)
{
    store->attempts++;
    return append_to_log(ATTEMPT) || store_save(store);
}

bool store_clear_attempts(struct store *store)
{
    store->attempts = 0;
    return append_to_log(SUCCESS) || store_save(store);
}
