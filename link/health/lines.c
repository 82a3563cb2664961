#include "link/health/lines.h"

#include <string.h>

#define LONGEST_LINE 400
/* A log's message is wrapped at most this often, and each part but the last is long. */
#define MAX_WRAPS 3
#define MIN_PART 30
/* A journal's date and host name. */
#define LONGEST_PREFIX 70

gboolean is_timestamp(const char *text)
{
    Cursor cursor = {text, text};
    guint64 seconds, fraction;

    return *text == '[' && scan(&cursor, "[ %u.%u]", &seconds, &fraction);
}

static gsize length_of(const char *line, gsize limit)
{
    gsize length = 0;

    while (length < limit && line[length] && line[length] != '\n')
        length++;
    return length;
}

static gboolean starts_message(const char *line)
{
    return is_timestamp(line) ||
           g_strstr_len(line, (gssize)length_of(line, LONGEST_PREFIX), " kernel: ");
}

/* Between two messages anything may be. After the last come prompts, sentences and other tools. */
static gboolean may_be_rest(const char *line)
{
    const char *next = line + length_of(line, LONGEST_LINE);
    const char *after_word = line + strspn(line, G_CSET_a_2_z);
    PciAddress address;

    if (!*line || starts_message(line) || strchr("$#", *line) || g_str_has_prefix(line, "-E- ") ||
        g_str_has_prefix(line, "-W- "))
        return FALSE;
    if (*next == '\n' && starts_message(next + 1))
        return TRUE;
    return !(g_ascii_isupper(*line) && g_ascii_islower(line[1])) && *after_word != ':' &&
           !pci_address_parse(&line, &address);
}

static gboolean is_wrap(const char *start, const char *newline)
{
    for (guint left = MAX_WRAPS; left; left--) {
        const char *line = newline;

        while (line > start && line[-1] != '\n' && newline - line < LONGEST_LINE)
            line--;
        if (newline - line < MIN_PART || !may_be_rest(newline + 1))
            return FALSE;
        if (starts_message(line))
            return TRUE;
        if (line == start || line[-1] != '\n')
            return FALSE;
        newline = line - 1;
    }
    return FALSE;
}

static gboolean is_inside_character(const char *at)
{
    return (*at & 0xc0) == 0x80;
}

const char *line_begin(const Cursor *cursor)
{
    const char *at = cursor->at;

    while (at > cursor->start && (at[-1] != '\n' || is_wrap(cursor->start, at - 1)) &&
           !is_timestamp(at) && (cursor->at - at < LONGEST_LINE || is_inside_character(at)))
        at--;
    return at;
}

const char *line_end(const Cursor *cursor)
{
    const char *at = cursor->at;

    while (*at && (*at != '\n' || is_wrap(cursor->start, at)) &&
           (*at != ' ' || !is_timestamp(at + 1)) &&
           (at - cursor->at < LONGEST_LINE || is_inside_character(at)))
        at++;
    return at;
}

gboolean line_has(const Cursor *cursor, const char *pattern)
{
    char initial = g_ascii_tolower(pattern[*pattern == '~']);

    for (const char *at = line_begin(cursor), *end = line_end(cursor); at < end; at++)
        if (g_ascii_tolower(*at) == initial && scan(&(Cursor){cursor->start, at}, pattern))
            return TRUE;
    return FALSE;
}
