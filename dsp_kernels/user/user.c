#include "dsp_kernels/user/user.h"

/* Samples of one component, addressed as in the whole picture. */
typedef struct {
    Plane plane;
    DelcoreRect rect;
} Patch;

typedef struct {
    const DelcoreTile *tile;
    const UserParams *params;
    const PlaneRows *rows;
    Scratch scratch;
    Patch inputs[N_COMPONENTS], outputs[N_COMPONENTS];
    DelcoreKernelTile user;
} Work;

static uint8_t *patch_at(const Patch *patch, int32_t x, int32_t y)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): prepare() sets each. */
    return plane_row(patch->plane, y - patch->rect.y) + (x - patch->rect.x);
}

static DelcoreRect grow(DelcoreRect rect, int32_t by)
{
    return (DelcoreRect){rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by};
}

static DelcoreRect on_grid(const Packing *packing, DelcoreRect pixels)
{
    return rect_subsample(pixels, packing->x_shift, packing->y_shift);
}

/* Packed 4:2:2 has two samples of luma for each point of its grid. */
static bool is_doubled(const Packing *packing, int32_t component)
{
    return packing->kind == PACKING_422 && component == 0;
}

static DelcoreRect to_samples(const Packing *packing, int32_t component, DelcoreRect grid)
{
    const int32_t factor = is_doubled(packing, component) ? 2 : 1;

    return (DelcoreRect){grid.x * factor, grid.y, grid.width * factor, grid.height};
}

DelcoreRect user_find_source(const UserParams *params, const Packing *packing, DelcoreRect rect)
{
    return rect_intersect(grow(on_grid(packing, rect), params->halo),
                          on_grid(packing, params->stored_area));
}

static int32_t count_own_scratch(const UserParams *params, DelcoreRect rect)
{
    return params->scratch * (rect.width + 2 * params->halo) * (rect.height + 2 * params->halo);
}

static int32_t count_patch_bytes(DelcoreRect rect)
{
    return (round_up(rect.width, 32) | 32) * rect.height;
}

int32_t user_count_scratch(const UserParams *params, DelcoreRect rect)
{
    int32_t size = round_up(count_own_scratch(params, rect), 32);

    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect grid = on_grid(packing, rect);

        for (int32_t k = 0; k < packing_count_components(packing); k++) {
            const int32_t component = packing_get_component(packing, k);

            if (!packing_is_planar(packing) || params->halo > 0)
                size += count_patch_bytes(to_samples(packing, component, grow(grid, params->halo)));
            if (!packing_is_planar(packing))
                size += count_patch_bytes(to_samples(packing, component, grid));
        }
    }
    return size;
}

static void take_patch(Work *work, Patch *patch, DelcoreRect rect)
{
    patch->plane = scratch_take_plane(&work->scratch, rect.width, rect.height);
    patch->rect = rect;
}

static void borrow_patch(Patch *patch, const Packing *packing, const DelcoreView *views,
                         DelcoreRect rect)
{
    patch->plane.data = packing_address(packing, views, rect.x, rect.y);
    patch->plane.stride = views[packing->plane].stride;
    patch->rect = rect;
}

/* Repeats the edges of what lies in @picture over the rest of @patch. */
static void extend_edges(const PlaneRows *rows, const Patch *patch, DelcoreRect picture)
{
    const DelcoreRect all = patch->rect, known = rect_intersect(all, picture);
    const int32_t left = known.x - all.x, right = all.width - left - known.width;

    for (int32_t y = known.y; y < known.y + known.height && left + right > 0; y++) {
        uint8_t *first = patch_at(patch, known.x, y), *last = first + known.width - 1;

        for (int32_t i = 1; i <= left; i++)
            first[-i] = *first;
        for (int32_t i = 1; i <= right; i++)
            last[i] = *last;
    }
    for (int32_t y = all.y; y < all.y + all.height; y++) {
        const int32_t nearest = clamp32(y, known.y, known.y + known.height - 1);

        if (y != nearest)
            rows->copy(patch_at(patch, all.x, y), patch_at(patch, all.x, nearest), all.width);
    }
}

static DelcoreRect get_picture(const UserParams *params, const Packing *packing, int32_t component)
{
    const DelcoreRect pixels = {0, 0, params->width, params->height};

    return is_doubled(packing, component) ? pixels : on_grid(packing, pixels);
}

static void find_rows(const Packing *packing, const Patch *patches, int32_t x, int32_t y,
                      uint8_t **rows)
{
    for (int32_t k = 0; k < packing_count_components(packing); k++) {
        const int32_t component = packing_get_component(packing, k);

        rows[component] = patch_at(&patches[component], x << is_doubled(packing, component), y);
    }
}

static void unpack(const Work *work, const Packing *packing, DelcoreRect source)
{
    for (int32_t y = source.y; y < source.y + source.height; y++) {
        uint8_t *rows[N_COMPONENTS];

        find_rows(packing, work->inputs, source.x, y, rows);
        packing_unpack(work->rows, packing, rows,
                       packing_address(packing, work->tile->views[0], source.x, y), source.width);
    }
}

static void pack(const Work *work, const Packing *packing, DelcoreRect grid)
{
    for (int32_t y = grid.y; y < grid.y + grid.height; y++) {
        uint8_t *rows[N_COMPONENTS];

        find_rows(packing, work->outputs, grid.x, y, rows);
        packing_pack(work->rows, packing, packing_address(packing, work->tile->views[1], grid.x, y),
                     (const uint8_t *const *)rows, grid.width);
    }
}

static void present(Work *work, int32_t component, DelcoreRect picture)
{
    const Patch *in = &work->inputs[component], *out = &work->outputs[component];
    const DelcoreRect rect = rect_intersect(out->rect, picture);
    DelcoreKernelPlane *plane = &work->user.planes[component];

    plane->in = patch_at(in, rect.x, rect.y);
    plane->out = out->plane.data;
    plane->in_stride = in->plane.stride;
    plane->out_stride = out->plane.stride;
    plane->width = rect.width;
    plane->height = rect.height;
    plane->x = rect.x;
    plane->y = rect.y;
    plane->full_width = picture.width;
    plane->full_height = picture.height;
}

/* By members, since a whole structure may be copied by a call to memcpy. */
static void share_patch(Patch *patch, const Patch *other)
{
    patch->plane = other->plane;
    patch->rect = other->rect;
}

static void prepare(Work *work, const Packing *packing)
{
    const DelcoreRect grid = on_grid(packing, work->tile->rect);
    const DelcoreRect wanted = grow(grid, work->params->halo);
    const DelcoreRect source = user_find_source(work->params, packing, work->tile->rect);
    const bool is_in_place = packing_is_planar(packing) && rect_equal(source, wanted);

    for (int32_t k = 0; k < packing_count_components(packing); k++) {
        const int32_t component = packing_get_component(packing, k);

        if (is_in_place)
            borrow_patch(&work->inputs[component], packing, work->tile->views[0], wanted);
        else
            take_patch(work, &work->inputs[component], to_samples(packing, component, wanted));

        if (packing_is_planar(packing))
            borrow_patch(&work->outputs[component], packing, work->tile->views[1], grid);
        else if (component == COMPONENT_ALPHA)
            share_patch(&work->outputs[component], &work->inputs[component]);
        else
            take_patch(work, &work->outputs[component], to_samples(packing, component, grid));
    }
    if (!is_in_place)
        unpack(work, packing, source);
    for (int32_t k = 0; k < packing_count_components(packing); k++) {
        const int32_t component = packing_get_component(packing, k);
        const DelcoreRect picture = get_picture(work->params, packing, component);

        if (component != COMPONENT_ALPHA) {
            extend_edges(work->rows, &work->inputs[component], picture);
            present(work, component, picture);
        }
    }
}

static void finish(const Work *work, const Packing *packing)
{
    if (packing_is_planar(packing))
        return;
    /* Formats that round an odd side up have luma beyond the picture. */
    if (packing_get_component(packing, 0) == 0)
        extend_edges(work->rows, &work->outputs[0], get_picture(work->params, packing, 0));
    pack(work, packing, on_grid(packing, work->tile->rect));
}

void user_process_tile(const DelcoreTile *tile)
{
    const UserParams *params = tile->params;
    const UserRows *rows = tile->rows;
    Work work;

    work.tile = tile;
    work.params = params;
    work.rows = rows->planes;
    work.scratch = (Scratch){tile->scratch, 0};
    work.user.n_planes = params->model == DELCORE_KERNEL_GRAY ? 1 : 3;
    work.user.model = params->model;
    work.user.params = params->values;
    work.user.amount = params->amount;
    work.user.table = params->table;
    work.user.table_size = params->table_size;
    work.user.scratch = scratch_take(&work.scratch, count_own_scratch(params, tile->rect));
    /* A kernel that looks at planes which grey lacks finds them empty. */
    work.user.planes[1].width = work.user.planes[1].height = 0;
    work.user.planes[2].width = work.user.planes[2].height = 0;

    for (int32_t i = 0; i < params->n_packings; i++)
        prepare(&work, &params->packings[i]);
    rows->function(&work.user);
    for (int32_t i = 0; i < params->n_packings; i++)
        finish(&work, &params->packings[i]);
}
