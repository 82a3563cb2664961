#include "link/health/scan.h"

#include <string.h>

#define MAX_DIGITS 20

static gboolean read_number(const char **text, guint base, guint64 *value)
{
    const char *at = *text;
    guint digits = 0;

    if (base == 16 && at[0] == '0' && at[1] == 'x')
        at += 2;
    for (*value = 0; g_ascii_isxdigit(*at) && (guint)g_ascii_xdigit_value(*at) < base; at++) {
        if (++digits > MAX_DIGITS || !g_uint64_checked_mul(value, *value, base) ||
            !g_uint64_checked_add(value, *value, g_ascii_xdigit_value(*at)))
            return FALSE;
    }
    *text = at;
    return digits > 0;
}

static gboolean read_fraction(const char **text, gdouble *value)
{
    guint64 whole;
    gdouble unit = 1;

    if (!read_number(text, 10, &whole))
        return FALSE;
    *value = (gdouble)whole;
    if (**text == '.' && g_ascii_isdigit((*text)[1]))
        for ((*text)++; g_ascii_isdigit(**text) && unit > 1e-9; (*text)++)
            *value += (unit /= 10) * (**text - '0');
    return TRUE;
}

static gboolean read_exponential(const char **text, gdouble *value)
{
    guint64 exponent;

    if (!read_fraction(text, value))
        return FALSE;
    if (g_ascii_tolower(**text) != 'e' || (*text)[1] != '-')
        return TRUE;
    *text += 2;
    if (!read_number(text, 10, &exponent) || exponent > G_MAXUINT8)
        return FALSE;
    char number[G_ASCII_DTOSTR_BUF_SIZE], digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(number, sizeof(number), "%se-%u",
               g_ascii_formatd(digits, sizeof(digits), "%.9f", *value), (guint)exponent);
    *value = g_ascii_strtod(number, NULL);
    return TRUE;
}

static gboolean read_word(const char **text, char word[WORD_SIZE])
{
    gsize length = 0;

    for (char c; (c = **text) && (g_ascii_isalnum(c) || strchr("_.-", c)); (*text)++) {
        if (length == WORD_SIZE - 1)
            return FALSE;
        word[length++] = c;
    }
    word[length] = '\0';
    return length > 0;
}

static gboolean convert(const char **text, char conversion, va_list *args)
{
    if (**text == '\n')
        (*text)++;
    switch (conversion) {
    case 'u':
        return read_number(text, 10, va_arg(*args, guint64 *));
    case 'x':
        return read_number(text, 16, va_arg(*args, guint64 *));
    case 'f':
        return read_fraction(text, va_arg(*args, gdouble *));
    case 'e':
        return read_exponential(text, va_arg(*args, gdouble *));
    case '#':
        for (guint left = MAX_DIGITS; left && g_ascii_isdigit(**text); left--)
            (*text)++;
        return TRUE;
    case 'w':
        return read_word(text, va_arg(*args, char *));
    case 'a':
        return pci_address_parse(text, va_arg(*args, PciAddress *));
    case 'b':
        if (**text != '+' && **text != '-')
            return FALSE;
        *va_arg(*args, Bit *) = *(*text)++ == '+' ? BIT_SET : BIT_CLEAR;
        return TRUE;
    default:
        *text += strspn(*text, ".");
        return TRUE;
    }
}

gboolean scan(Cursor *cursor, const char *pattern, ...)
{
    const char *at = cursor->at;
    gboolean matches = TRUE, any_case = *pattern == '~';
    va_list args;

    va_start(args, pattern);
    for (pattern += any_case; matches && *pattern; pattern++) {
        if (*pattern == ' ') {
            at += *at == ' ' || *at == '\n';
        } else if (*pattern == '%') {
            matches = convert(&at, *++pattern, &args);
        } else {
            at += *at == '\n';
            matches =
                *at == *pattern || (any_case && g_ascii_tolower(*at) == g_ascii_tolower(*pattern));
            at++;
        }
    }
    va_end(args);
    if (matches)
        cursor->at = at;
    return matches;
}

char *scan_until(Cursor *cursor, const char *end, gsize limit)
{
    for (gsize length = 0; length <= limit && cursor->at[length]; length++) {
        Cursor probe = {cursor->start, cursor->at + length};

        if (*probe.at == *end && scan(&probe, end)) {
            char *text = g_strndup(cursor->at, length);

            *cursor = probe;
            return g_strstrip(g_strdelimit(text, "\n", ' '));
        }
    }
    return NULL;
}

char *peek_line(const Cursor *cursor, gsize limit)
{
    const char *end = cursor->at;

    while (*end && *end != '\n' && (gsize)(end - cursor->at) < limit)
        end = g_utf8_next_char(end);
    return g_strstrip(g_strndup(cursor->at, end - cursor->at));
}
