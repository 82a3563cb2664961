#include "tests/inspect/listing.h"

#include <string.h>

static gint compare_factories(gconstpointer a, gconstpointer b)
{
    return strcmp(GST_OBJECT_NAME(*(GstObject *const *)a), GST_OBJECT_NAME(*(GstObject *const *)b));
}

GPtrArray *listing_get_factories(void)
{
    GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "delcore");
    GPtrArray *factories = g_ptr_array_new_with_free_func(gst_object_unref);

    for (const GList *link = features; link; link = link->next)
        if (GST_IS_ELEMENT_FACTORY(link->data))
            g_ptr_array_add(factories, gst_plugin_feature_load(link->data));
    gst_plugin_feature_list_free(features);
    if (factories->len == 0)
        g_error("the delcore plugin is not on GST_PLUGIN_PATH");
    g_ptr_array_sort(factories, compare_factories);
    return factories;
}

static gint compare_properties(gconstpointer a, gconstpointer b)
{
    return strcmp((*(GParamSpec *const *)a)->name, (*(GParamSpec *const *)b)->name);
}

GPtrArray *listing_get_properties(GType type)
{
    GPtrArray *properties = g_ptr_array_new();
    guint count = 0;
    g_autofree GParamSpec **all =
        G_TYPE_IS_OBJECT(type) ? g_object_class_list_properties(g_type_class_ref(type), &count)
                               : NULL;

    for (guint i = 0; i < count; i++)
        if (g_str_has_prefix(g_type_name(all[i]->owner_type), "GstDelcore"))
            g_ptr_array_add(properties, all[i]);
    g_ptr_array_sort(properties, compare_properties);
    return properties;
}

GstElementClass *listing_get_class(GstElementFactory *factory)
{
    return g_type_class_ref(gst_element_factory_get_element_type(factory));
}
