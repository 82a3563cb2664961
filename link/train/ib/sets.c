/* Sets of widths and speeds. */
#include "link/train/ib/port.h"

const char *const ib_width_names[] = {"1X", "2X", "4X", "8X", "12X", NULL};
const char *const ib_speed_names[] = {IB_SPEED_NAMES, NULL};

static const guint8 width_lanes[] = {1, 2, 4, 8, 12};

guint ib_widest(guint widths)
{
    for (guint i = G_N_ELEMENTS(width_lanes); i > 0; i--) {
        if (widths & 1u << (i - 1))
            return width_lanes[i - 1];
    }
    return 0;
}

guint ib_narrowest(guint widths)
{
    return ib_widest(widths & -widths);
}

guint ib_widths_within(guint widths, TrainLanes lanes)
{
    for (guint i = 0; i < G_N_ELEMENTS(width_lanes); i++) {
        if (!train_lanes_contain(lanes, train_first_lanes(width_lanes[i])))
            widths &= ~(1u << i);
    }
    return widths;
}

const char *ib_set_text(DelcoreTraining *run, const char *const *names, guint set)
{
    const char *text = NULL;

    for (guint i = 0; names[i]; i++) {
        if (set & 1u << i)
            text = text ? train_text(run, "%s, %s", text, names[i]) : names[i];
    }
    return text ? text : "none";
}
