/* bounds.h - the limits on input, as podsim-input(7) states them
 *
 * Each lies well above what a real cluster produces, and is there so that a mistaken or hostile file is
 * refused at once and does not use up the machine. */
#ifndef FORMAT_BOUNDS_H
#define FORMAT_BOUNDS_H

enum {
    LARGEST_RECORD_MIB = 128, /* a line, a document, or an item of a list */
    LARGEST_RECORD = LARGEST_RECORD_MIB << 20,
    LARGEST_TABLE_MIB = 1024,
    DEEPEST_NESTING = 200,
    DEEPEST_FOLDER = 16,
    MOST_RESOURCES = 1000,        /* distinct names */
    MOST_COPIES = 5000000,        /* that podsim/count and CronJobs make in all */
    MOST_RECORDED_PODS = 2000000, /* of a batch trace, for its recorded starts to be kept */
    MOST_LISTED_HOSTS = 5000000,  /* in all of its jobs, for their nodes to be known by name */
    MOST_MADE_NODES = 1000000,    /* for a batch trace */
};

#endif
