/* A hand-written splitter for words.toml.
 *
 *     cc -O2 -shared -fPIC examples/words.c -o words.so
 *     pretok-bench --model examples/words.toml --engine mine=lib:words.so --engine pcre2
 */
#include <stddef.h>
#include <stdint.h>

static int is_digit(uint8_t byte) { return byte >= '0' && byte <= '9'; }

/* Every byte of a non-ASCII character passes, so no cut falls inside one. */
static int is_word(uint8_t byte) { return byte != ' ' && !is_digit(byte); }

int64_t pretok_split(const uint8_t *text, size_t len, uint32_t *spans, size_t capacity) {
    size_t count = 0;
    for (size_t start = 0, end; start < len; start = end) {
        end = start + 1;
        if (is_digit(text[start]))
            while (end < len && end - start < 3 && is_digit(text[end])) end++;
        else
            while (end < len && is_word(text[end])) end++;
        if (count == capacity) return -1;
        spans[2 * count] = (uint32_t)start;
        spans[2 * count + 1] = (uint32_t)end;
        count++;
    }
    return (int64_t)count;
}
