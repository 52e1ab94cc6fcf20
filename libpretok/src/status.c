#include "pretok.h"

const char *pretok_status_message(int status) {
    switch ((pretok_status)status) {
    case PRETOK_OK:
        return "no error";
    case PRETOK_ERROR_CAPACITY:
        return "the span buffer is too small";
    case PRETOK_ERROR_MEMORY:
        return "out of memory";
    case PRETOK_ERROR_TOO_LONG:
        return "the text is too long";
    case PRETOK_ERROR_INVALID_UTF8:
        return "the text is not valid UTF-8";
    case PRETOK_ERROR_NO_SUCH_ISA:
        return "this CPU lacks the instruction set";
    case PRETOK_ERROR_NOT_TABLES:
        return "these bytes are not pretok tables";
    case PRETOK_ERROR_NEWER_TABLES:
        return "the tables have a newer format than this library reads";
    case PRETOK_ERROR_TRUNCATED_TABLES:
        return "the tables are cut short";
    case PRETOK_ERROR_DAMAGED_TABLES:
        return "the tables are damaged";
    }
    return NULL;
}
