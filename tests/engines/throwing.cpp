// Splitters that leave a text whole, unless it holds "!". Then an exception escapes them.
#include <cstdint>
#include <cstring>
#include <new>
#include <regex>

template <typename Error>
static int64_t whole_or_throw(const uint8_t *text, size_t len, uint32_t *spans, Error error) {
    if (memchr(text, '!', len)) throw error;
    spans[0] = 0, spans[1] = len;
    return len > 0;
}

extern "C" int64_t bad_alloc(const uint8_t *text, size_t len, uint32_t *spans, size_t) {
    return whole_or_throw(text, len, spans, std::bad_alloc());
}

extern "C" int64_t regex_error(const uint8_t *text, size_t len, uint32_t *spans, size_t) {
    return whole_or_throw(text, len, spans, std::regex_error(std::regex_constants::error_stack));
}
