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
    {"\\:", ':'},   {"\\<", '<'},     {"\\>", '>'},    {"\\-", '-'},    {"\\\"", '"'},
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
