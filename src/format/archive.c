#include "format/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include "format/bounds.h"

#define ZIP_MARK "PK\3\4"
#define EMPTY_ZIP_MARK "PK\5\6"
#define TAR_MARK "ustar"

enum { TAR_MARK_OFFSET = 257, BLOCK_BYTES = 64 * 1024 };

struct reading {
    struct archive *archive;
    struct stream *stream;
    struct unpacking *unpacking;
    int64_t supplied; /* the bytes of the archive itself that libarchive has been given */
    int64_t unread;   /* of the size that the member's header states */
    bool failed;
    struct error fault;
};

static bool starts_zip(const char *bytes)
{
    return starts_with(bytes, ZIP_MARK) || starts_with(bytes, EMPTY_ZIP_MARK);
}

bool starts_archive(const char *bytes, size_t size)
{
    return starts_zip(bytes) || (size > TAR_MARK_OFFSET && starts_with(bytes + TAR_MARK_OFFSET, TAR_MARK) &&
                                 memchr(bytes, '\0', TAR_MARK_OFFSET));
}

static void fail_as_damaged(struct reading *reading, const char *cause)
{
    if (!reading->failed)
        error_format(&reading->fault, "the archive is damaged or cut off (%s); copy it again",
                     cause ? cause : "unexpected end of file");
    reading->failed = true;
}

static void fail_at_limit(struct reading *reading)
{
    reading->failed = reading->unpacking->is_past_limit = true;
    error_format(
        &reading->fault,
        "the archive is past podsim's limit of %d files, and of %d GiB or %d times the part read so far when "
        "unpacked, up to %d GiB; unpack the part with the cluster's objects, and give that folder",
        MOST_ARCHIVE_MEMBERS, ALWAYS_UNPACKED_GIB, MOST_UNPACKED_RATIO, LARGEST_UNPACKED_GIB);
}

static bool is_past_limit(int64_t unpacked, int64_t packed)
{
    return unpacked > (int64_t)LARGEST_UNPACKED_GIB << 30 ||
           (unpacked > (int64_t)ALWAYS_UNPACKED_GIB << 30 && unpacked / MOST_UNPACKED_RATIO > packed);
}

/* The ratio is to what has been read so far.  A ratio to the whole file would let a large archive of many
 * small members run for minutes before its refusal. */
static void check_size(struct reading *reading, int64_t unpacked)
{
    const struct unpacking *unpacking = reading->unpacking;
    if (is_past_limit(unpacked, MAX(stream_file_offset(unpacking->outermost), unpacking->zip_offset)))
        fail_at_limit(reading);
}

/* A header's size allows a refusal before anything is unpacked.  For a pipe, only the fixed limit is known
 * yet. */
static void check_header(struct reading *reading, struct archive_entry *entry)
{
    int64_t stated = archive_entry_size(entry);
    int64_t packed = stream_file_size(reading->unpacking->outermost);
    reading->unread = archive_entry_size_is_set(entry) ? stated : INT64_MAX;
    if (++reading->unpacking->members > MOST_ARCHIVE_MEMBERS ||
        stated > (int64_t)LARGEST_UNPACKED_GIB << 30 ||
        (packed && is_past_limit(reading->unpacking->bytes + stated, packed)))
        fail_at_limit(reading);
    if (!reading->failed && archive_entry_is_encrypted(entry)) {
        reading->failed = true;
        error_format(&reading->fault,
                     "the archive is encrypted; unpack it with `unzip`, and give the folder");
    }
}

static la_ssize_t supply_archive(struct archive *archive, void *context, const void **bytes)
{
    struct reading *reading = context;
    size_t size;
    (void)archive;
    stream_window(reading->stream, &size);
    if (!reading->failed && size == 0)
        reading->failed = stream_fill(reading->stream, &reading->fault) < 0;
    *bytes = stream_window(reading->stream, &size);
    stream_consume(reading->stream, size);
    check_size(reading, reading->supplied += (int64_t)size);
    return reading->failed ? ARCHIVE_FATAL : (la_ssize_t)size;
}

static ssize_t supply_member(void *context, void *bytes, size_t size)
{
    struct reading *reading = context;
    la_ssize_t supplied = reading->failed ? 0 : archive_read_data(reading->archive, bytes, size);
    if (supplied < 0)
        fail_as_damaged(reading, archive_error_string(reading->archive));
    else if ((reading->unread -= supplied) < 0) /* libarchive would say so only at the member's end */
        fail_as_damaged(reading, "a member is larger than its header says");
    if (!reading->supplied)
        reading->unpacking->zip_offset = archive_filter_bytes(reading->archive, -1);
    return MAX(supplied, 0);
}

static int count_unpacked(void *context, size_t size, struct error *err)
{
    struct reading *reading = context;
    check_size(reading, reading->unpacking->bytes += (int64_t)size);
    if (reading->failed)
        *err = reading->fault;
    return reading->failed ? -1 : 0;
}

/* A zip member's checksum is tested at its end.  Without that, a damaged file could pass for an unrelated
 * one. */
static void finish_member(struct reading *reading)
{
    char rest[BLOCK_BYTES];
    struct error unused;
    for (ssize_t size; (size = supply_member(reading, rest, sizeof rest)) > 0;)
        count_unpacked(reading, (size_t)size, &unused);
}

static int visit_entry(struct reading *reading, struct archive_entry *entry, member_visitor *visit,
                       void *context, struct error *err)
{
    const char *name = archive_entry_pathname(entry);
    struct archive_member member = { name ? name : archive_entry_pathname_utf8(entry),
                                     archive_entry_hardlink(entry) ? archive_entry_hardlink(entry)
                                                                   : archive_entry_symlink(entry),
                                     NULL };
    member.name = member.name ? member.name : "(a name in an unknown encoding)";
    check_header(reading, entry);
    if (reading->failed || (!member.link && archive_entry_filetype(entry) != AE_IFREG))
        return 0;
    if (!member.link)
        member.stream = stream_of_supplier(&(struct supplier){ supply_member, count_unpacked, reading });
    int status = visit(context, &member, err);
    stream_close(member.stream);
    if (member.stream)
        finish_member(reading);
    return status;
}

/* Only a zip's index, at its end, tells links from files and shows that no member is missing. */
static void open_archive(struct reading *reading, const char *path, bool is_zip)
{
    struct archive *archive = reading->archive;
    if (!is_zip) {
        archive_read_support_format_tar(archive);
        /* Otherwise a block of zeros, or `cat a.tar b.tar`, would hide the rest in silence. */
        archive_read_set_options(archive, "tar:read_concatenated_archives");
    } else if (path) {
        archive_read_support_format_zip_seekable(archive);
    } else {
        archive_read_support_format_zip_streamable(archive);
    }
    if (is_zip && path ? archive_read_open_filename(archive, path, BLOCK_BYTES)
                       : archive_read_open(archive, reading, NULL, supply_archive, NULL))
        fail_as_damaged(reading, is_zip && path ? "its index is missing" : archive_error_string(archive));
}

/* libarchive accepts a tar that stops between two members, and leaves a zip's last bytes unread. */
static void check_end(struct reading *reading, bool is_zip)
{
    const void *rest;
    if (!is_zip && archive_read_header_position(reading->archive) >= reading->supplied)
        fail_as_damaged(reading, "it has no end mark");
    while (reading->supplied && supply_archive(reading->archive, reading, &rest) > 0)
        continue;
}

int archive_each_member(const char *name, struct stream *stream, struct unpacking *unpacking,
                        member_visitor *visit, void *context, struct error *err)
{
    if (unpacking->depth == DEEPEST_ARCHIVE)
        return error_set(err, "%s: archives nest over %d deep; unpack the outer ones", name, DEEPEST_ARCHIVE);
    if (unpacking->depth++ == 0)
        *unpacking = (struct unpacking){ .outermost = stream, .depth = 1 };
    size_t size;
    bool is_zip = starts_zip(stream_window(stream, &size));
    struct reading reading = { .archive = archive_read_new(), .stream = stream, .unpacking = unpacking };
    if (!reading.archive)
        mem_exhausted();
    open_archive(&reading, stream_path(stream), is_zip);
    int status = 0;
    while (status == 0 && !reading.failed) {
        struct archive_entry *entry;
        int found = archive_read_next_header(reading.archive, &entry);
        if (found == ARCHIVE_EOF) {
            check_end(&reading, is_zip);
            break;
        }
        /* A name that the locale cannot show gives a warning. */
        if (found == ARCHIVE_OK || found == ARCHIVE_WARN)
            status = visit_entry(&reading, entry, visit, context, err);
        else
            fail_as_damaged(&reading, archive_error_string(reading.archive));
    }
    archive_read_free(reading.archive);
    unpacking->depth--;
    return reading.failed ? error_set(err, "%s: %s", name, reading.fault.message) : status;
}
