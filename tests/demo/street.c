#include "tests/demo/street.h"

#include <glib.h>
#include <math.h>

enum {
    LEFT = -STREET_MARGIN,
    SPAN = STREET_WIDTH + 2 * STREET_MARGIN,
    DOORSTEP = 208,
    FAR_KERB = 222,
    NEAR_KERB = 296
};

typedef struct {
    int x, width, top;
    guint32 wall, awning;
} House;

typedef struct {
    double x, feet, height, speed;
    guint32 coat, skin;
} Walker;

static const House houses[] = {
    {-128, 150, 20, 0x8d9aa5, 0x39566b}, {22, 168, 62, 0xc9a57a, 0x2f6f5e},
    {190, 140, 24, 0xa85f4c, 0xe0c060},  {330, 150, 70, 0xd8d0bc, 0xb23a3a},
    {480, 160, 30, 0x7f98a8, 0x31405a},  {640, 256, 56, 0xb98a68, 0x4d6b3c},
};

static const Walker walkers[] = {
    {470, 390, 78, -62, 0x24508f, 0x8a5a3c},
    {170, 404, 88, 70, 0xa82828, 0xe2b48f},
    {630, 416, 94, 58, 0x1f5c40, 0xc98f68},
};

static void use_colour(cairo_t *cr, guint32 rgb)
{
    cairo_set_source_rgb(cr, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

static void box(cairo_t *cr, guint32 rgb, double x, double y, double width, double height)
{
    use_colour(cr, rgb);
    cairo_rectangle(cr, x, y, width, height);
    cairo_fill(cr);
}

static void disc(cairo_t *cr, guint32 rgb, double x, double y, double radius)
{
    use_colour(cr, rgb);
    cairo_arc(cr, x, y, radius, 0, 2 * G_PI);
    cairo_fill(cr);
}

static void line(cairo_t *cr, guint32 rgb, double width, double x0, double y0, double x1, double y1)
{
    use_colour(cr, rgb);
    cairo_set_line_width(cr, width);
    cairo_move_to(cr, x0, y0);
    cairo_line_to(cr, x1, y1);
    cairo_stroke(cr);
}

static void draw_house(cairo_t *cr, const House *house)
{
    const int n_windows = house->width / 36,
              first = house->x + (house->width - n_windows * 36) / 2 + 8;

    box(cr, house->wall, house->x, house->top, house->width, DOORSTEP - house->top);
    box(cr, 0x4a4346, house->x - 2, house->top - 5, house->width + 4, 7);
    for (int y = 124; y > house->top + 6; y -= 40) {
        for (int i = 0; i < n_windows; i++) {
            const int x = first + i * 36;

            box(cr, 0xeee8dc, x - 2, y - 2, 24, 30);
            box(cr, (x + y) % 5 < 2 ? 0xf2cf7a : 0x34465a, x, y, 20, 26);
            box(cr, 0xeee8dc, x + 9, y, 2, 26);
        }
    }
    box(cr, 0x40566a, house->x + 12, 172, house->width - 58, 28);
    box(cr, 0x4b3528, house->x + house->width - 36, 172, 22, DOORSTEP - 172);
    box(cr, house->awning, house->x + 7, 162, house->width - 14, 11);
}

static void draw_ground(cairo_t *cr)
{
    const int bottom = STREET_HEIGHT + STREET_MARGIN;

    box(cr, 0xb4afa6, LEFT, DOORSTEP, SPAN, bottom - DOORSTEP);
    box(cr, 0x45484f, LEFT, FAR_KERB, SPAN, NEAR_KERB - FAR_KERB);
    for (int x = LEFT; x < LEFT + SPAN; x += 72)
        box(cr, 0xe6e2d2, x, 254, 36, 3);
    box(cr, 0xd8d4cb, LEFT, NEAR_KERB, SPAN, 5);

    /* The joints of the paving are straight, so they show what a lens does. */
    for (int y = NEAR_KERB + 22, step = 24; y < bottom; y += step, step += 6)
        box(cr, 0x8f8a82, LEFT, y, SPAN, 2);
    for (int i = -10; i <= 10; i++)
        line(cr, 0x8f8a82, 1.5, STREET_WIDTH / 2.0 + i * 52, NEAR_KERB + 6,
             STREET_WIDTH / 2.0 + i * 112, bottom);
}

static void draw_car(cairo_t *cr, double x)
{
    line(cr, 0xe0a526, 26, x - 20, 252, x + 14, 252);
    line(cr, 0x2c3c4c, 14, x - 20, 250, x + 15, 250);
    line(cr, 0xe0a526, 22, x - 46, 266, x + 50, 266);
    box(cr, 0xe0a526, x - 4, 241, 4, 16);
    for (int side = -1; side <= 1; side += 2) {
        disc(cr, 0x18181a, x + side * 32, 277, 10);
        disc(cr, 0xb0b0b4, x + side * 32, 277, 4);
    }
}

static void draw_walker(cairo_t *cr, const Walker *walker, double seconds)
{
    const double swing = cos(seconds * 6) * 0.15;

    cairo_save(cr);
    cairo_translate(cr, walker->x + walker->speed * seconds, walker->feet);
    cairo_scale(cr, walker->height, walker->height);
    line(cr, 0x1e222c, 0.1, 0, -0.45, swing, -0.04);
    line(cr, 0x2c3240, 0.1, 0, -0.45, -swing, -0.04);
    line(cr, walker->coat, 0.07, 0, -0.74, swing * 1.2, -0.46);
    line(cr, walker->coat, 0.07, 0, -0.74, -swing * 1.2, -0.46);
    line(cr, walker->coat, 0.21, 0, -0.71, 0, -0.5);
    disc(cr, 0x30221a, 0, -0.915, 0.085);
    disc(cr, walker->skin, copysign(0.018, walker->speed), -0.895, 0.072);
    cairo_restore(cr);
}

void street_draw(cairo_t *cr, double seconds)
{
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    use_colour(cr, 0xa9c8e4);
    cairo_paint(cr);
    for (gsize i = 0; i < G_N_ELEMENTS(houses); i++)
        draw_house(cr, &houses[i]);
    draw_ground(cr);
    draw_car(cr, 320 + 150 * seconds);
    for (int x = 44; x < STREET_WIDTH; x += 680) {
        line(cr, 0x23272b, 5, x, 312, x, 120);
        disc(cr, 0xfff0bc, x, 114, 9);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(walkers); i++)
        draw_walker(cr, &walkers[i], seconds);
}
