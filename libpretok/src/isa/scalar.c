/* The path for any CPU and any table size. The vector paths use it too, for what is too short or too rare. */
#include "../generic/bits.h"
#include "../tile.h"

#define TARGET
#include "../generic/plain.inc"

#define EACH_BYTE 0x0101010101010101u
#define EACH_SHORT 0x0001000100010001u

INLINE uint64_t load_word(const void *source) {
    uint64_t word;
    memcpy(&word, source, sizeof word);
    return word;
}

/* The low bit of each byte. The product moves that of byte i to bit 56 + i, and no two others collide. */
INLINE uint8_t gather_low_bits(uint64_t word) {
    return (uint8_t)((word & EACH_BYTE) * 0x0102040810204080u >> 56);
}

/* Appends first + i for each set bit i, and may write eight shorts. `first` stands in each short of a word.
 */
INLINE uint16_t *append_places(uint8_t bits, uint64_t first, uint16_t *destination) {
    size_t key = 2 * (size_t)bits;
    const uint16_t *own = places_for(key);
    uint64_t places[2] = {load_word(own) + first, load_word(own + 4) + first};
    memcpy(destination, places, sizeof places);
    return past_selected(destination, key);
}

/* The UTF-8 check. */

INLINE uint8_t is_fault(uint8_t third_last, uint8_t second_last, uint8_t last, uint8_t byte) {
    uint8_t continues = (int8_t)byte < -0x40;
    uint8_t must_continue = (last >= 0xC0) | (second_last >= 0xE0) | (third_last >= 0xF0);
    uint8_t never_used = ((byte & 0xFE) == 0xC0) | (byte > 0xF4);
    uint8_t overlong = ((last == 0xE0) & (byte < 0xA0)) | ((last == 0xF0) & (byte < 0x90));
    uint8_t no_scalar_value = ((last == 0xED) & (byte >= 0xA0)) | ((last == 0xF4) & (byte >= 0x90));
    return (continues ^ must_continue) | never_used | overlong | no_scalar_value;
}

static bool breaks_utf8(const uint8_t *text, size_t from, size_t to) {
    enum { MARGIN = 3 };
    uint8_t faults = 0;
    for (; from < smaller(to, MARGIN); from++)
        faults |= is_fault(0, from > 1 ? text[from - 2] : 0, from > 0 ? text[from - 1] : 0, text[from]);
    for (size_t stop; from < to; from = stop) {
        stop = smaller(from + STRETCH, to);
        if (highest_byte(text + from - MARGIN, stop - from + MARGIN) >= 0x80)
            for (size_t i = from; i < stop; i++)
                faults |= is_fault(text[i - 3], text[i - 2], text[i - 1], text[i]);
    }
    return faults;
}

/* Classify. */

INLINE void classify_ascii(const uint8_t *class_of, const uint8_t *bytes, size_t count, uint8_t *classes) {
    UNROLL(16)
    for (size_t i = 0; i < count; i++) classes[i] = class_of[bytes[i]];
}

static bool classify_by_byte(const Tables *tables, Text text, size_t len, Tile *tile) {
    if (highest_byte(text.bytes, smaller(len, 256)) >= 0x80 || highest_byte(text.bytes, len) >= 0x80)
        return false;
    classify_ascii(tables->class_of, text.bytes, len, tile->classes);
    tile->slots = len;
    return true;
}

/* Appends the offsets of the characters that begin in text[at, stop), and returns their end. */
INLINE uint16_t *find_characters(const uint8_t *text, size_t at, size_t stop, uint16_t *offsets) {
    UNROLL(4)
    for (uint64_t first = at * EACH_SHORT; at + 8 <= stop; at += 8, first += 8 * EACH_SHORT) {
        uint64_t word = load_word(text + at);
        offsets = append_places(gather_low_bits(~word >> 7 | word >> 6), first, offsets);
    }
    for (; at < stop; at++) {
        *offsets = (uint16_t)at;
        offsets += begins_character(text[at]);
    }
    return offsets;
}

static void classify_by_character(const Tables *tables, Text text, size_t len, Tile *tile) {
    enum { ASCII_STEP = 16, MIXED_STEP = 256, OVERREAD = 2 };
    const uint8_t *class_of = tables->class_of;
    const uint32_t *page_of = tables->page_of;
    size_t slot = tile->slots;
    for (size_t at = 0; at < len;) {
        const uint8_t *bytes = text.bytes + at;
        if (at + ASCII_STEP <= len && !((load_word(bytes) | load_word(bytes + 8)) & 0x80 * EACH_BYTE)) {
            for (size_t i = 0; i < ASCII_STEP; i++)
                tile->offsets[slot + i] = (uint16_t)((uint16_t)at + (uint16_t)i);
            classify_ascii(class_of, bytes, ASCII_STEP, tile->classes + slot);
            slot += ASCII_STEP;
            at += ASCII_STEP;
            continue;
        }
        size_t stop = smaller(at + MIXED_STEP, len);
        size_t end = (size_t)(find_characters(text.bytes, at, stop, tile->offsets + slot) - tile->offsets),
               plain_end = end;
        while (plain_end > slot && tile->offsets[plain_end - 1] + (size_t)OVERREAD >= text.len) plain_end--;
        if (highest_byte(bytes, stop - at) < 0xF0) {
            UNROLL(8)
            for (; slot < plain_end; slot++)
                tile->classes[slot] = short_class_at(class_of, page_of, text.bytes + tile->offsets[slot]);
        }
        for (; slot < end; slot++)
            tile->classes[slot] = class_at(tables, text.bytes + tile->offsets[slot], text.bytes + text.len);
        at = stop;
    }
    tile->slots = slot;
}

/* Scan. */

/* Marks `lanes` stretches of `length` slots, an even number. A step waits for the load before it, so all
 * scanners share a loop and wait together. Until the two of a lane meet, each leaves its states behind; from
 * there on, each finds the other's. */
INLINE void scan_lanes(Tile *tile, size_t lanes, size_t length, const State *left[], const State *right[]) {
    const uint8_t *classes = tile->classes;
    uint16_t *ids = tile->scratch.serial.states;
    uint8_t *marks = tile->scratch.serial.marks;
    size_t up = 0, down = length - 1;
    UNROLL(4)
    for (; up < length / 2; up++, down--)
        for (size_t lane = 0, first = 0; lane < lanes; lane++, first += length) {
            right[lane] = right[lane]->next[classes[first + down]];
            ids[first + down] = right[lane]->id;
            ids[first + up] = left[lane]->id;
            left[lane] = left[lane]->next[classes[first + up]];
        }
    UNROLL(4)
    for (; up < length; up++, down--)
        for (size_t lane = 0, first = 0; lane < lanes; lane++, first += length) {
            right[lane] = right[lane]->next[classes[first + down]];
            marks[first + down] = right[lane]->marks[ids[first + down]];
            marks[first + up] = left[lane]->marks[ids[first + up]];
            left[lane] = left[lane]->next[classes[first + up]];
        }
}

/* The scanner's state at `middle`, if the slots that it reads just before tell. Else NULL. */
static const State *state_at_middle(const Scanner *scanner, const Tile *tile, size_t middle, bool backward) {
    const State *candidates[MAX_VECTOR_KEYS];
    for (size_t window = 8; scanner->state_count <= MAX_VECTOR_KEYS && window <= smaller(middle / 8, 128);
         window *= 4) {
        const uint8_t *classes = tile->classes + middle - (backward ? 0 : window);
        int id = pretok_settle(scanner, scanner->state_count, candidates, classes, window, backward);
        if (id != UNSETTLED) return state_of(scanner, (size_t)id);
    }
    return NULL;
}

INLINE void pack_marks(const uint8_t *marks, size_t words, unsigned mark, uint64_t *bits) {
    UNROLL(8)
    for (size_t byte = 0; byte < 8 * words; byte++)
        ((uint8_t *)bits)[byte] = gather_low_bits(load_word(marks + 8 * byte) / mark);
}

static void scan(const Tables *tables, Tile *tile, EdgeStates *edges) {
    uint8_t *marks = tile->scratch.serial.marks;
    size_t slots = tile->slots, even = slots - slots % 4;
    const State *left = state_of(&tables->left, edges->left), *right = state_of(&tables->right, edges->right);
    for (size_t i = slots; i-- > even;) {
        right = right->next[tile->classes[i]];
        tile->scratch.serial.states[i] = right->id;
    }
    const State *lefts[] = {left, state_at_middle(&tables->left, tile, even / 2, false)};
    const State *rights[] = {state_at_middle(&tables->right, tile, even / 2, true), right};
    if (lefts[1] && rights[0]) {
        scan_lanes(tile, 2, even / 2, lefts, rights);
        left = lefts[1], right = rights[0];
    } else {
        scan_lanes(tile, 1, even, &left, &right);
    }
    for (size_t i = even; i < slots; i++) {
        marks[i] = left->marks[tile->scratch.serial.states[i]];
        left = left->next[tile->classes[i]];
    }
    *edges = (EdgeStates){left->id, right->id};

    memset(marks + slots, MARK_CONTINUE, BLOCK);
    pack_marks(marks, words_of(tile), MARK_START, tile->start_bits);
    if (tables->drops_text) pack_marks(marks, words_of(tile), MARK_DROP, tile->drop_bits);
}

static size_t select_offsets(const Tile *tile, const uint64_t *bits, uint16_t *selected) {
    uint16_t *next = selected;
    uint64_t first = 0;
    UNROLL(8)
    for (size_t byte = 0, bytes = 8 * words_of(tile); byte < bytes; byte++, first += 8 * EACH_SHORT)
        next = append_places(((const uint8_t *)bits)[byte], first, next);
    size_t count = (size_t)(next - selected);
    if (tile->has_offsets) {
        UNROLL(4)
        for (size_t i = 0; i < count; i++) selected[i] = tile->offsets[selected[i]];
    }
    return count;
}

const Isa pretok_scalar = {.name = "scalar",
                           .breaks_utf8 = breaks_utf8,
                           .classify_by_byte = classify_by_byte,
                           .classify_by_character = classify_by_character,
                           .scan = scan,
                           .select = select_offsets,
                           .write_pairs = write_any_pairs};
