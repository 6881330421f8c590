/* Explaining a race: why nothing orders the two accesses, and the usual cure. */
#include "check/races.h"

#include "check/describe.h"
#include "check/report.h"

static FindingKind kind_of(const Race *race) {
    const Span *a = race->earlier.at.span, *b = race->later.at.span;
    if (span_is_host_code(a) || span_is_host_code(b)) return FINDING_HOST_RACE;
    if (a != b) return FINDING_STREAM_RACE;
    return race->area->kind == AREA_SHARED ? FINDING_SHARED_RACE : FINDING_GLOBAL_RACE;
}

static bool are_both_strong(const Race *race) {
    return site_access(race->earlier.site).is_strong && site_access(race->later.site).is_strong;
}

static bool peeks_at(Party reader, Party updater) {
    SiteAccess read = site_access(reader.site);
    return read.action == CHECK_READ && !read.is_strong &&
           site_access(updater.site).action >= CHECK_ATOMIC;
}

/* Likely `x += ...` by both. */
static bool is_one_update(const Race *race) {
    SourceLine a = site_line(race->earlier.site), b = site_line(race->later.site);
    return a.file == b.file && a.line == b.line;
}

static const char *atomic_advice(const Race *race) {
    return is_one_update(race) ? " If several threads update one place, use an atomic." : "";
}

/* Later races on the same lines fold into this one, and may be between blocks. */
static const char *wider_advice(const Race *race) {
    return race->area->kind == AREA_SHARED ? ""
                                           : " If other blocks take part, split the kernel in two.";
}

static void explain_within_block(Finding *finding, const Race *race) {
    Moment a = race->earlier.at, b = race->later.at;
    if (site_access(race->earlier.site).is_async || site_access(race->later.site).is_async) {
        finding_say(finding, "why",
                    "An asynchronous copy may write at any time from its start "
                    "until its own thread has waited for it.");
        finding_say(finding, "cure",
                    "Wait for the copy, and then pass a barrier, before using its "
                    "bytes; pass one before reusing them too.");
    } else if (a.thread / WARP_LANES == b.thread / WARP_LANES) {
        finding_say(finding, "why",
                    "Both threads are in one warp, and no barrier lies between the accesses. "
                    "Relying on a warp's lockstep was safe on old GPUs; since Volta it is not.");
        finding_say(finding, "cure",
                    "Put __syncwarp() between the accesses, or __syncthreads() if other warps take "
                    "part.%s%s",
                    wider_advice(race), atomic_advice(race));
    } else {
        finding_say(finding, "why",
                    "No barrier lies between the accesses, and the warps of a block "
                    "run in any order. A fence is not a barrier.");
        finding_say(finding, "cure", "Put __syncthreads() between the accesses.%s%s",
                    wider_advice(race), atomic_advice(race));
    }
}

static void explain_between_blocks(Finding *finding, const Race *race) {
    finding_say(finding, "why",
                "Blocks run in any order, and __syncthreads() does not order them. "
                "No fence of the whole device, followed by a flag, does so here.");
    finding_say(finding, "cure",
                "Split the kernel in two, or give each block its own output. To hand data over, "
                "write it, __threadfence(), and set a flag; read the flag, __threadfence(), and "
                "read the data.%s",
                atomic_advice(race));
}

static void explain_between_streams(Finding *finding, const Span *first, const Span *second) {
    Phrase from = describe_stream(first), to = describe_stream(second);
    if (first->stream == second->stream) {
        finding_say(finding, "why", "No edge of a graph and no event orders the two.");
        finding_say(finding, "cure", "Make the one depend on the other.");
        return;
    }
    const StreamLabel *named = first->stream ? first->stream : second->stream;
    bool involves_default = !first->stream || !second->stream;
    finding_say(finding, "why", "Nothing makes %s wait for this work in %s.%s", to.text, from.text,
                involves_default && !named->is_blocking
                    ? " The default stream does not synchronise with non-blocking streams."
                    : "");
    finding_say(finding, "cure", "Make %s wait for an event recorded in %s after %s.", to.text,
                from.text, describe_line(first->queued_at).text);
}

static void explain_with_host(Finding *finding, Party host, const Span *command) {
    Phrase stream = describe_stream(command), queued = describe_line(command->queued_at);
    if (host.at.span->queue_number < command->queue_number &&
        host.at.span->host_thread != command->host_thread) {
        finding_say(finding, "why",
                    "Nothing orders this host thread with the one that queued the "
                    "work at %s.",
                    queued.text);
        finding_say(finding, "cure", "Join the thread, or hand over through a lock or an atomic.");
        return;
    }
    if (host.at.span->queue_number < command->queue_number) {
        finding_say(finding, "why", "The transfer at %s goes on until it has been waited for.",
                    describe_line(host.site).text);
        finding_say(finding, "cure", "Wait for it before %s.", queued.text);
        return;
    }
    finding_say(finding, "why",
                "The call at %s returns before its work is done, and the host has "
                "not waited for it.",
                queued.text);
    finding_say(finding, "cure",
                "Before %s, synchronise with %s, or with an event recorded there "
                "after %s.",
                describe_line(host.site).text, stream.text, queued.text);
}

/* The parties are in the order of the program's calls. */
static void explain(Finding *finding, const Race *race, Party first, Party second) {
    const Span *a = first.at.span, *b = second.at.span;
    if (are_both_strong(race)) {
        finding_say(finding, "why",
                    "An atomic is atomic only among the threads of its scope, and "
                    "one of these has a scope that leaves the other out.");
        finding_say(finding, "cure",
                    a->device == b->device ? "Use the atomic without _block."
                                           : "Use the _system form of the atomic.");
    } else if (a == b && !race->lacks_acquire &&
               (peeks_at(first, second) || peeks_at(second, first))) {
        finding_say(finding, "why", "A plain read races with an atomic, as with any other write.");
        finding_say(finding, "cure",
                    "If any recent value will do, as at the start of a loop around atomicCAS, read "
                    "through a volatile pointer. Else read after a barrier, or in a later kernel.");
    } else if (race->lacks_acquire) {
        finding_say(finding, "why",
                    "The second thread has read a flag that the first set after its "
                    "access, but has had no fence of a wide enough scope since.");
        finding_say(finding, "cure", "Put a fence between reading the flag and using the data.");
    } else if (a == b && first.at.block == second.at.block) {
        explain_within_block(finding, race);
    } else if (a == b) {
        explain_between_blocks(finding, race);
    } else if (a->kind == SPAN_HOST || b->kind == SPAN_HOST) {
        explain_with_host(finding, a->kind == SPAN_HOST ? first : second,
                          a->kind == SPAN_HOST ? b : a);
    } else {
        explain_between_streams(finding, a, b);
    }
}

void report_race(const Race *race) {
    if (site_access(race->later.site).action == ACTION_FREE) {
        report_freed(race->area, (int64_t)race->offset, race->earlier, true);
        return;
    }
    FindingKind kind = kind_of(race);
    Finding *finding = report_begin(kind, race->earlier.site, race->later.site);
    if (!finding) return;
    bool is_one_kernel = kind == FINDING_SHARED_RACE || kind == FINDING_GLOBAL_RACE;
    finding_headline(finding, is_one_kernel ? race->later.at.span : NULL, "data race %s",
                     kind == FINDING_HOST_RACE     ? "with the host"
                     : kind == FINDING_STREAM_RACE ? "between streams"
                     : kind == FINDING_SHARED_RACE ? "on shared memory"
                                                   : "on global memory");
    Party first = race->earlier, second = race->later;
    if (first.at.span->queue_number > second.at.span->queue_number)
        first = race->later, second = race->earlier;
    describe_party(finding, first, !is_one_kernel);
    describe_party(finding, second, !is_one_kernel);
    describe_memory(finding, race->area, (int64_t)race->offset);
    explain(finding, race, first, second);
    report_end(finding);
}

void judge_by_facts(Accessor *accessor, const Suspicion *suspicion) {
    Party mine = {{.span = accessor->span}, cell_site(suspicion->mine)};
    if (!suspicion->other) {
        report_freed(suspicion->area, (int64_t)suspicion->offset, mine, false);
        return;
    }
    Race race = {suspicion->area, suspicion->offset, party_in(suspicion->other), mine, false};
    SiteAccess a = site_access(mine.site), b = site_access(race.earlier.site);
    if (a.is_strong && b.is_strong && !span_is_host_code(accessor->span)) return;
    if (!knows_moment(accessor->facts, race.earlier.at)) report_race(&race);
}
