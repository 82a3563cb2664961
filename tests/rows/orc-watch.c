#include "tests/rows/orc-watch.h"

#include <glib.h>

static char description[512];

const char *orc_watch_describe(void)
{
    return description;
}

#ifdef HAVE_ORC
#include <orc/orc.h>

/* The linker's --wrap sends the routines' calls here. */
OrcCompileResult compile(OrcProgram *program) __asm__("__real_orc_program_compile");
OrcCompileResult compile_and_note(OrcProgram *program) __asm__("__wrap_orc_program_compile");

OrcCompileResult compile_and_note(OrcProgram *program)
{
    static char backups[sizeof description / 2];
    const OrcCompileResult result = compile(program);

    if (!ORC_COMPILE_RESULT_IS_SUCCESSFUL(result)) {
        g_strlcat(backups, *backups ? ", " : "backup for ", sizeof backups);
        g_strlcat(backups, orc_program_get_name(program), sizeof backups);
    }
    g_snprintf(description, sizeof description, " (%s)",
               *backups ? backups : orc_target_get_name(orc_target_get_default()));
    return result;
}
#endif
