#include "input/instance_types/draft.h"

#include <math.h>

#include "base/hash.h"

struct type_draft *draft_named(struct type_drafts *drafts, const char *name)
{
    sym key = catalog_intern(drafts->decoder.catalog, name);
    if (map_index(&drafts->indices, key) == NONE) {
        map_set_index(&drafts->indices, key, drafts->all.len);
        vec_push(drafts->all, (struct type_draft){ .name = key });
    }
    if (drafts->all.len > MOST_INSTANCE_TYPES)
        decode_fail(&drafts->decoder, name, "there are over %d instance types; keep those of your region",
                    MOST_INSTANCE_TYPES);
    return vec_address(drafts->all, map_index(&drafts->indices, key));
}

void draft_set_label(struct type_drafts *drafts, struct type_draft *draft, const char *key, const char *value)
{
    if (strpbrk(value, ",="))
        decode_fail(&drafts->decoder, value,
                    "\"%s\" cannot be the value of the label %s; remove the , or =", value, key);
    else if (*value)
        draft->labels = catalog_labels_with(drafts->decoder.catalog, draft->labels, key, value);
}

void draft_set_capacity(struct type_drafts *drafts, struct type_draft *draft, const char *resource,
                        int64_t value)
{
    if (value <= 0)
        return;
    struct amount next = { decode_resource(&drafts->decoder, resource), value };
    EACH (amount, draft->capacity) {
        if (amount->resource != next.resource)
            continue;
        if (amount->value != value)
            decode_fail(&drafts->decoder, "",
                        "the instance type %s is given twice, with different amounts of %s; correct one",
                        catalog_text(drafts->decoder.catalog, draft->name), resource);
        return;
    }
    vec_push(draft->capacity, next);
}

void draft_add_offering(struct type_drafts *drafts, struct type_draft *draft, struct offering offering)
{
    uint64_t key = hash_mix(draft->name, key_pair(offering.zone, offering.capacity_type));
    uint32_t earlier = map_index(&drafts->offering_indices, key);
    if (offering.per_hour < 0)
        decode_fail(&drafts->decoder, "", "a price is %g; write 0 or more", offering.per_hour);
    if (earlier == NONE) {
        map_set_index(&drafts->offering_indices, key, draft->offerings.len);
        vec_push(draft->offerings, offering);
    } else if (islessgreater(draft->offerings.at[earlier].per_hour, offering.per_hour)) {
        decode_fail(&drafts->decoder, "",
                    "the instance type %s has two prices for one zone and capacity type; say how they "
                    "differ, or remove one",
                    catalog_text(drafts->decoder.catalog, draft->name));
    }
}

void drafts_release(struct type_drafts *drafts)
{
    EACH (draft, drafts->all) {
        vec_release(draft->capacity);
        vec_release(draft->offerings);
    }
    vec_release(drafts->all);
    map_release(&drafts->indices);
    map_release(&drafts->offering_indices);
    decoder_release(&drafts->decoder);
}
