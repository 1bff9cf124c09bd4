/* bounds.h - the limits on input, as podsim-input(7) states them
 *
 * Each limit is well above what a real cluster produces.  The limits make podsim refuse a wrong or hostile
 * file at once, before it exhausts the machine's memory. */
#ifndef FORMAT_BOUNDS_H
#define FORMAT_BOUNDS_H

enum {
    LARGEST_RECORD_MIB = 128, /* a line, a document, or an item of a list */
    LARGEST_RECORD = LARGEST_RECORD_MIB << 20,
    LARGEST_TABLE_MIB = 1024,
    DEEPEST_NESTING = 200,
    DEEPEST_FOLDER = 16,
    DEEPEST_ARCHIVE = 4, /* archives within archives */
    MOST_ARCHIVE_MEMBERS = 500000,
    LARGEST_UNPACKED_GIB = 256,
    /* An archive may unpack to this many times the part read, or to ALWAYS_UNPACKED_GIB if that is more. */
    MOST_UNPACKED_RATIO = 200,
    ALWAYS_UNPACKED_GIB = 2,
    MOST_DESCRIBED_PODS = 2000,   /* on one node of `kubectl describe nodes` */
    MOST_RESOURCES = 1000,        /* distinct resource names */
    MOST_COPIES = 5000000,        /* each: copies by podsim/count, Jobs of CronJobs, pods of operators */
    MOST_RECORDED_PODS = 2000000, /* a batch trace with more pods loses its recorded start times */
    /* Host names in all jobs of a batch trace; above this, the names are not used. */
    MOST_LISTED_HOSTS = 5000000,
    MOST_EXPRESSION_STEPS = 5000000, /* to work out the pods of one operator's object */
    MOST_ROLES = 1000,               /* pod templates in one operator's object */
    MOST_MADE_NODES = 1000000,       /* nodes that podsim creates for a batch trace */
};

#endif
