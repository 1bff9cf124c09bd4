/* bundled.h - the files of policies/, compiled in so that they are found from any folder */
#ifndef POLICY_BUNDLED_H
#define POLICY_BUNDLED_H

struct bundled_policy {
    const char *name;
    const unsigned char *text; /* its first line is a comment that sums it up */
};

/* A NULL name ends the list. */
extern const struct bundled_policy bundled_policies[];

#endif
