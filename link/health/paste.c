#include "link/health/paste.h"

#include <string.h>

/* What mail, chat and web pages make of the characters that the tools print. */
static const struct {
    const char *from;
    char to;
} spellings[] = {
    {"&gt;", '>'},  {"&lt;", '<'},    {"&quot;", '"'}, {"&#39;", '\''}, {"&#x27;", '\''},
    {"&amp;", '&'}, {"&nbsp;", ' '},  {"&#43;", '+'},  {"<br>", '\n'},  {"<br/>", '\n'},
    {"**", ' '},    {"<br />", '\n'}, {"\\_", '_'},    {"\\[", '['},    {"\\]", ']'},
};

static gunichar plain_character(gunichar c)
{
    if (c == '\r' || c == '\n' || c == 0x85 || c == 0x2028 || c == 0x2029)
        return '\n';
    if (c < 0x80)
        return c == '`' || g_ascii_iscntrl(c) ? ' ' : c;
    if (c == 0x2018 || c == 0x2019)
        return '\'';
    if (c == 0x201c || c == 0x201d)
        return '"';
    if (c == 0x2026)
        return '.';
    if (c == 0x2212 || g_unichar_type(c) == G_UNICODE_DASH_PUNCTUATION)
        return '-';
    /* Full-width forms, as an East Asian keyboard types them. */
    if (c >= 0xff01 && c <= 0xff5e)
        return c - 0xff01 + '!';
    if (g_unichar_type(c) == G_UNICODE_FORMAT)
        return 0;
    return c == 0xfffd || g_unichar_isspace(c) || g_unichar_iscntrl(c) ? ' ' : c;
}

/* Returns the next character, or 0 for one that is dropped. */
static gunichar take_character(const char **text)
{
    const char *at = *text;

    if (at[0] == '\033' && at[1] == '[') {
        at += 2 + strspn(at + 2, "0123456789;?");
        *text = at + g_ascii_isalpha(*at);
        return 0;
    }
    if (*at == '&' || *at == '<' || *at == '*' || *at == '\\') {
        for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
            if (!strncmp(at, spellings[i].from, strlen(spellings[i].from))) {
                *text += strlen(spellings[i].from);
                return spellings[i].to;
            }
        }
    }
    *text = g_utf8_next_char(at);
    return plain_character((guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at));
}

char *paste_clean(const char *bytes, gsize length)
{
    g_autofree char *text = g_utf8_make_valid(length ? bytes : "", length);
    GString *clean = g_string_sized_new(length);
    gboolean line_is_empty = TRUE, space_is_due = FALSE, in_diff = FALSE, in_old_line = FALSE;

    for (const char *at = text; *at;) {
        gunichar c = take_character(&at);

        if (c == '\n') {
            if (!line_is_empty)
                g_string_append_c(clean, '\n');
            line_is_empty = TRUE;
            space_is_due = in_old_line = FALSE;
        } else if (c == ' ') {
            space_is_due = !line_is_empty;
        } else if (!c || in_old_line || (line_is_empty && (c == '>' || c == '|' || c == '+'))) {
            continue;
        } else if (line_is_empty && in_diff && c == '-') {
            in_old_line = TRUE;
        } else {
            in_diff |= line_is_empty && c == '@' && *at == '@';
            if (space_is_due)
                g_string_append_c(clean, ' ');
            if (c < 0x80)
                g_string_append_c(clean, (char)c);
            else
                g_string_append_unichar(clean, c);
            line_is_empty = space_is_due = FALSE;
        }
    }
    if (!line_is_empty)
        g_string_append_c(clean, '\n');
    return g_string_free(clean, FALSE);
}

static gboolean read_number(const char **text, guint base, guint64 *value)
{
    const char *at = *text;
    guint digits = 0;

    if (base == 16 && at[0] == '0' && at[1] == 'x')
        at += 2;
    for (*value = 0; g_ascii_isxdigit(*at) && (guint)g_ascii_xdigit_value(*at) < base; at++) {
        if (++digits > 20 || !g_uint64_checked_mul(value, *value, base) ||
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
    gboolean matches = TRUE;
    va_list args;

    va_start(args, pattern);
    for (; matches && *pattern; pattern++) {
        if (*pattern == ' ') {
            at += *at == ' ' || *at == '\n';
        } else if (*pattern == '%') {
            matches = convert(&at, *++pattern, &args);
        } else {
            at += *at == '\n';
            matches = *at++ == *pattern;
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
