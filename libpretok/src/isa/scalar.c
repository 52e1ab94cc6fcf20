/* The path for any CPU and any table size. The vector paths use it too, for what is too short or too rare. */
#include "../generic/bits.h"
#include "../tile.h"

#define TARGET
#define MOST_SKIPPED_BYTES 20
#include "../generic/plain.inc"

#define EACH_BYTE 0x0101010101010101u
#define TOP_BITS (0x80 * EACH_BYTE)

/* Two words on a CPU that has no vectors. */
typedef uint16_t Places __attribute__((vector_size(16)));

INLINE uint64_t load_word(const void *source) {
    uint64_t word;
    memcpy(&word, source, sizeof word);
    return word;
}

INLINE uint8_t highest_byte(const uint8_t *bytes, size_t len) {
    uint8_t highest = 0;
    for (size_t i = 0; i < len; i++) highest = bytes[i] > highest ? bytes[i] : highest;
    return highest;
}

/* One bit from each byte. The product moves that of byte i to bit 56 + i, and no two others collide. */
INLINE uint8_t gather_bits(uint64_t word, unsigned bit) {
    return (uint8_t)((word & EACH_BYTE << bit) * (0x0102040810204080u >> bit) >> 56);
}

/* Appends first + i for each set bit i, and may write eight shorts. */
INLINE uint16_t *append_places(uint8_t bits, Places first, uint16_t *end) {
    size_t key = 2 * (size_t)bits;
    first += *(const Places *)places_for(key);
    memcpy(end, &first, sizeof first);
    return past_selected(end, key);
}

/* The UTF-8 check. */

/* Like the vector check, this finds a bad first byte at the byte after it, so that the two can take turns. */
INLINE uint8_t is_fault(uint8_t third_last, uint8_t second_last, uint8_t last, uint8_t byte) {
    uint8_t continues = (int8_t)byte < -0x40;
    uint8_t must_continue = (last >= 0xC0) | (second_last >= 0xE0) | (third_last >= 0xF0);
    uint8_t never_used = ((last & 0xFE) == 0xC0) | (last > 0xF4);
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

INLINE void look_up(const Lookup *table, const uint8_t *keys, size_t count, uint8_t *found) {
    for (; count >= 16; count -= 16, keys += 16, found += 16) {
        OPAQUE(found);
        UNROLL(16)
        for (size_t i = 0; i < 16; i++) found[i] = table->bytes[keys[i]];
    }
    for (size_t i = 0; i < count; i++) found[i] = table->bytes[keys[i]];
}

INLINE size_t count_beyond_ascii(const uint8_t *block) {
    uint8_t count = 0;
    for (size_t i = 0; i < BLOCK; i++) count += block[i] >> 7;
    return count;
}

INLINE bool classify_ascii(const Tables *tables, Text text, size_t at, size_t stop, uint8_t *classes) {
    if (highest_byte(text.bytes + at, stop - at) >= 0x80) return false;
    look_up(&tables->ascii_classes, text.bytes + at, stop - at, classes + at);
    return true;
}

INLINE size_t classify_with_skips(const Tables *tables, Text text, size_t at, size_t stop, Tile *tile,
                                  size_t pending) {
    look_up(&tables->ascii_classes, text.bytes + at, stop - at, tile->classes + at);
    for (; at < stop; at += BLOCK) {
        uint8_t padded[BLOCK];
        const uint8_t *block = text.bytes + at;
        if (RARELY(stop - at < BLOCK)) block = memcpy(memset(padded, 0, BLOCK), block, stop - at);
        uint64_t leads = 0;
        UNROLL(8)
        for (size_t i = 0; i < BLOCK; i += 8)
            leads |= (uint64_t)gather_bits(load_word(block + i) & load_word(block + i) << 1, 7) << i;
        tile->pending[pending] = (Pending){leads, at};
        pending += leads != 0;
    }
    return pending;
}

#include "../generic/by_byte.inc"

/* Appends the offsets of the characters that begin in text[at, stop), and returns their end. */
static __attribute__((noinline)) uint16_t *find_characters(const uint8_t *text, size_t at, size_t stop,
                                                           uint16_t *end) {
    enum { WORDS = 4 };
    for (Places first = (Places){0} + (uint16_t)at; at + 8 * WORDS <= stop; at += 8 * WORDS) {
        UNROLL(4)
        for (size_t i = 0; i < WORDS; i++, first += 8) {
            uint64_t word = load_word(text + at + 8 * i);
            end = append_places(gather_bits(~word | word << 1, 7), first, end);
        }
    }
    for (; at < stop; at++) {
        *end = (uint16_t)at;
        end += begins_character(text[at]);
    }
    return end;
}

/* Gives classes to the slots from `slot` to `end`, which have their offsets. */
static __attribute__((noinline)) void classify_found(ClassMap map, Text text, bool has_four_bytes, Tile *tile,
                                                     size_t slot, size_t end) {
    enum { STEP = 8 };
    size_t inner_end = end;
    while (inner_end > slot && tile->offsets[inner_end - 1] + 4u > text.len) inner_end--;
    const uint16_t *offsets = tile->offsets + slot;
    for (uint8_t *classes = tile->classes + slot; slot + STEP <= inner_end;
         slot += STEP, offsets += STEP, classes += STEP) {
        OPAQUE(classes);
        if (has_four_bytes) {
            UNROLL(8)
            for (size_t i = 0; i < STEP; i++) classes[i] = inner_class_at(map, text.bytes + offsets[i]);
        } else {
            UNROLL(8)
            for (size_t i = 0; i < STEP; i++) classes[i] = short_class_at(map, text.bytes + offsets[i]);
        }
    }
    for (; slot < end; slot++) tile->classes[slot] = class_at(map, text, tile->offsets[slot]);
}

static void classify_by_character(const Tables *tables, Text text, size_t from, size_t len, Tile *tile) {
    enum { ASCII_STEP = 16, MIXED_STEP = 1024 };
    size_t slot = tile->slots;
    for (size_t at = from; at < len;) {
        const uint8_t *bytes = text.bytes + at;
        if (at + ASCII_STEP <= len && !((load_word(bytes) | load_word(bytes + 8)) & TOP_BITS)) {
            for (size_t i = 0; i < ASCII_STEP; i++)
                tile->offsets[slot + i] = (uint16_t)((uint16_t)at + (uint16_t)i);
            look_up(&tables->ascii_classes, bytes, ASCII_STEP, tile->classes + slot);
            slot += ASCII_STEP;
            at += ASCII_STEP;
            continue;
        }
        size_t stop = smaller(at + MIXED_STEP, len);
        size_t end = (size_t)(find_characters(text.bytes, at, stop, tile->offsets + slot) - tile->offsets);
        classify_found(tables->map, text, highest_byte(bytes, stop - at) >= 0xF0, tile, slot, end);
        slot = end;
        at = stop;
    }
    tile->slots = slot;
}

/* Scan. */

enum { STRIDE = 4 };

/* Marks `lanes` stretches of `length` slots, an even number of strides. A step waits for the load before it,
 * so all scanners share a loop and wait together. Until the two of a lane meet, each leaves its states
 * behind; from there on, each finds the other's. */
INLINE void scan_lanes(Tile *tile, size_t lanes, size_t length, const State *left[], const State *right[]) {
    uint16_t *ids = tile->scratch.serial.states;
    UNROLL(2)
    for (int have_met = 0; have_met < 2; have_met++)
        for (size_t done = have_met * length / 2, stop = done + length / 2; done < stop; done += STRIDE) {
            UNROLL(8)
            for (size_t i = 0; i < STRIDE * lanes; i++) {
                size_t lane = i % lanes, up = lane * length + done + i / lanes,
                       down = (lane + 1) * length - 1 - done - i / lanes;
                right[lane] = right[lane]->next[tile->classes[down]];
                if (have_met) {
                    tile->scratch.serial.marks[down] = right[lane]->marks[ids[down]];
                    tile->scratch.serial.marks[up] = left[lane]->marks[ids[up]];
                } else {
                    ids[down] = right[lane]->id;
                    ids[up] = left[lane]->id;
                }
                left[lane] = left[lane]->next[tile->classes[up]];
            }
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
    static_assert(MARK_START == 1 << 0 && MARK_DROP == 1 << 1, "each mark is a bit of its own");
    for (size_t word = 0; word < words; word++, marks += BLOCK) {
        UNROLL(8)
        for (size_t i = 0; i < 8; i++)
            ((uint8_t *)&bits[word])[i] = gather_bits(load_word(marks + 8 * i), mark / 2);
    }
}

static void scan(const Tables *tables, Tile *tile, EdgeStates *edges) {
    uint8_t *marks = tile->scratch.serial.marks;
    size_t slots = tile->slots, even = slots - slots % (4 * STRIDE);
    const State *left = state_of(&tables->left, edges->left), *right = state_of(&tables->right, edges->right);
    for (size_t i = slots; i-- > even;) {
        right = right->next[tile->classes[i]];
        tile->scratch.serial.states[i] = right->id;
    }
    const State *lefts[] = {left, state_at_middle(&tables->left, tile, even / 2, false)};
    const State *rights[] = {state_at_middle(&tables->right, tile, even / 2, true), right};
    if (lefts[1] && rights[0]) {
        scan_lanes(tile, 2, even / 2, lefts, rights);
        left = lefts[1];
    } else {
        scan_lanes(tile, 1, even, &left, &right);
    }
    for (size_t i = even; i < slots; i++) {
        marks[i] = left->marks[tile->scratch.serial.states[i]];
        left = left->next[tile->classes[i]];
    }
    edges->left = left->id;

    /* A skipped slot has got the mark of the character after it. */
    for (uint32_t rest = tile->stretches_with_skips; rest; rest &= rest - 1)
        for (size_t i = (size_t)__builtin_ctz(rest) * STRETCH, stop = i + STRETCH; i < stop; i++)
            tile->scratch.serial.marks[i] &= tile->classes[i] == SKIP ? 0 : 0xFF;
    memset(marks + slots, MARK_CONTINUE, BLOCK);
    pack_marks(marks, words_of(tile), MARK_START, tile->start_bits);
    if (tables->drops_text) pack_marks(marks, words_of(tile), MARK_DROP, tile->drop_bits);
}

static void scan_back(const Tables *tables, Tile *tile, uint16_t *right) {
    const State *state = state_of(&tables->right, *right);
    for (size_t i = tile->slots; i--;) state = state->next[tile->classes[i]];
    *right = state->id;
}

static size_t select_offsets(const Tile *tile, const uint64_t *bits, uint16_t *selected) {
    uint16_t *end = selected;
    Places first = {0};
    for (size_t word = 0, words = words_of(tile); word < words; word++) {
        UNROLL(8)
        for (size_t i = 0; i < 8; i++, first += 8)
            end = append_places(((const uint8_t *)&bits[word])[i], first, end);
    }
    size_t count = (size_t)(end - selected);
    if (tile->has_offsets) {
        UNROLL(4)
        for (size_t i = 0; i < count; i++) selected[i] = tile->offsets[selected[i]];
    }
    return count;
}

static size_t find_lead(const Leads *leads, Text text, size_t at) {
    while (at + 1 < text.len && !is_lead(leads, text.bytes + at)) at++;
    return at;
}

const Isa pretok_scalar = {.name = "scalar",
                           .find_lead = find_lead,
                           .breaks_utf8 = breaks_utf8,
                           .classify_by_byte = classify_by_byte,
                           .classify_by_character = classify_by_character,
                           .scan = scan,
                           .scan_back = scan_back,
                           .select = select_offsets,
                           .write_pairs = write_any_pairs};
