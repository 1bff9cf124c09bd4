#include "model/quota_accounts.h"

#include "base/hash.h"

int64_t *quota_accounts_set(struct quota_accounts *accounts, const struct object *quota, bool exists)
{
    vec_extend(accounts->all, (size_t)quota->id + 1);
    struct quota_account *account = vec_address(accounts->all, quota->id);
    if (!account->is_listed) {
        *account = (struct quota_account){ .next = map_index(&accounts->first, quota->namespace),
                                           .is_listed = true };
        map_set_index(&accounts->first, quota->namespace, quota->id);
    }
    free(account->used);
    account->quota = exists ? quota : NULL;
    account->used = exists ? NEW(int64_t, quota_spec_of(quota)->limits.len) : NULL;
    for (size_t i = 0; exists && accounts->unseen && i < quota_spec_of(quota)->limits.len; i++)
        account->used[i] =
            map_get(accounts->unseen, key_pair(quota->id, quota_spec_of(quota)->limits.at[i].key));
    return account->used;
}

bool quota_accounts_count(struct quota_accounts *accounts, const struct catalog *catalog,
                          const struct shape *shape, int delta)
{
    bool covered = false;
    for (uint32_t id = map_index(&accounts->first, shape->namespace); id != NONE;
         id = accounts->all.at[id].next)
        if (accounts->all.at[id].quota)
            covered |=
                quota_count(catalog, accounts->all.at[id].quota, shape, delta, accounts->all.at[id].used);
    return covered;
}

const struct object *quota_accounts_refusing(const struct quota_accounts *accounts,
                                             const struct catalog *catalog, const struct shape *shape,
                                             struct text *why)
{
    for (uint32_t id = map_index(&accounts->first, shape->namespace); id != NONE;
         id = accounts->all.at[id].next) {
        const struct quota_account *account = &accounts->all.at[id];
        if (account->quota && quota_refuses(catalog, account->quota, account->used, shape, why))
            return account->quota;
    }
    return NULL;
}

void quota_accounts_release(struct quota_accounts *accounts)
{
    EACH (account, accounts->all)
        free(account->used);
    vec_release(accounts->all);
    map_release(&accounts->first);
}
