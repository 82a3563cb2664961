/* A core's profile buffer. Needs no lock. */
#pragma once

#include <glib.h>

/* 32 KiB. */
#define PROFILE_RECORDS 4096

typedef struct {
    guint count;
    gboolean overflowed;
    struct {
        guint32 tag, ticks;
    } records[PROFILE_RECORDS];
} Profile;

/* Appends a DelcoreProfileEntry to @entries for each tag that has a pair, in order of first use. */
void delcore_profile_summarize(const Profile *profile, guint core, GArray *entries);
