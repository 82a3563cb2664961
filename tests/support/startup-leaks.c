/* GLib allocates its first table of quarks as it is loaded, and drops it on purpose when it grows.
 * It has no frame pointers for a suppression to match, so loading is left out of the leak check. */
#include <sanitizer/lsan_interface.h>

__attribute__((section(".preinit_array"),
               used)) static void (*before_libraries)(void) = __lsan_disable;

__attribute__((constructor)) static void after_libraries(void)
{
    __lsan_enable();
}

/* Fontconfig keeps its configuration behind offsets, not pointers. FFmpeg's encoders drop an
 * option's string, and libsrt, which it loads, an object made at its start. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so\nleak:libavutil.so\nleak:libsrt";
}
