"""The paragraphs of a dataset card that say how the videos were chosen, split and labelled."""

from collections import Counter
from collections.abc import Iterator

from annotation.core.statistics.release_counts import SPLITS
from annotation.core.text import counted
from annotation.formats.exports.card_facts import CardTotals, ReleaseFacts
from annotation.formats.exports.card_text import plain
from annotation.formats.exports.mev import SPLIT_BY_DRAW, SPLIT_BY_NEAR_DUPLICATE, SPLIT_BY_SOURCE


def train_and_test(totals: CardTotals) -> list[str]:
    imported, own = totals.imported_splits, totals.videos.total() - totals.origins.total()
    sentences = [
        (
            own,
            "For {}, Longtake drew the split at random, with one video in five for the test split. Takes of "
            "one video stay on one side, and so do videos that were given the same `group`.",
        ),
        (imported[SPLIT_BY_SOURCE], "For {}, the split is that of the imported release."),
        (
            imported[SPLIT_BY_DRAW],
            "**For {}, the split is not the source's own.** None was imported with them, so Longtake drew "
            "one at random. Scores on it cannot be compared with those published for the source, and a "
            "model that was trained on the source may have seen these test videos.",
        ),
        (
            imported[SPLIT_BY_NEAR_DUPLICATE],
            "**For {}, the split differs from the imported release's**, to keep near-duplicates on one side.",
        ),
    ]
    return [
        *(sentence.format(_videos(count)) for count, sentence in sentences if count),
        "`split_by` in the table of videos says which is which." if imported else "",
        *(
            f"**The {split} split is empty**, so `datasets.load_dataset` gives only the other."
            for split in SPLITS
            if not totals.videos[split]
        ),
    ]


def near_duplicates(totals: CardTotals) -> str:
    compared = totals.videos.total() - totals.uncompared
    checked = (
        f"The pictures of {_videos(compared)} were searched for near-duplicates, in which 80% of the shorter "
        "video matches the longer. Those that were found share a split, and `metadata/copies.csv` lists "
        f"their groups ({totals.near_duplicate_groups:,}). The search misses "
        f"{'' if totals.audited else 'cropped, mirrored, '}retimed, very short and nearly still "
        "near-duplicates, and does not look for other recordings of one scene, so those may be on both "
        "sides. "
        f"{_overlap_audit(totals, compared) if totals.audited else ''}"
    )
    unchecked = f"**Not searched for near-duplicates, for want of footage: {_videos(totals.uncompared)}.**"
    return ((checked if compared else "") + (unchecked if totals.uncompared else "")).strip()


def _overlap_audit(totals: CardTotals, compared: int) -> str:
    audited = (
        f"An overlap audit with DINOv2 searched {_videos(totals.audited)} for cropped and mirrored "
        "near-duplicates too. It misses some, most of all after a heavy crop. It also applied the test of "
        "MEV's paper (80% of the shorter video's frames have ordered matches with a cosine of 0.95 or more). "
        f"Pairs across the split that pass it without moving alike: {totals.look_alikes:,}"
        f"{', listed in `metadata/look_alikes.csv`' if totals.look_alikes else ''}. "
    )
    left = compared - totals.audited
    return audited + (
        f"**Not searched for cropped or mirrored copies: {_videos(left)}.** " if left > 0 else ""
    )


def triage(facts: ReleaseFacts) -> list[str]:
    if not facts.triage_losses:
        return []
    return [
        "### Triage",
        "In triage, people watched a preview, and kept the video or rejected it. One keep sent it on to the "
        "timeline, and a rejection needed everyone who was asked. Held-out videos went to as many as three "
        "people. `annotators` in `annotations/verdicts.csv` gives the number behind each rejection.",
        f"**{facts.triage_losses}**",
        "A good video is one that ends multi-event, and a range is a 95% interval. Good videos that everyone "
        "rejected are never seen, so any estimate is somewhat low.",
    ]


def labelling(facts: ReleaseFacts, totals: CardTotals) -> Iterator[str]:
    if facts.simulated:
        yield "**Some of this project's annotators are simulated, and are not people.**"
    if totals.marked_by:
        yield (
            f"People who marked the boundaries: {_by_people(totals.marked_by)}. Longtake showed nobody "
            "another's marks while a round was open, and a boundary needed a majority of them or a reviewer."
        )
    if totals.assisted_by:
        yield (
            f"For {_videos(totals.assisted_by.total())}, people were shown boundaries suggested by "
            f"{plain(', '.join(totals.assisted_by))}, which counted only once accepted. `suggested_by` in "
            "the table of videos says which."
        )
    if totals.model_first or totals.rejected:
        yield (
            f"**Some batches were model-first.** A model kept {_videos(totals.model_first)} of this release "
            f"for one person to verify, and rejected {_videos(totals.rejected)} that nobody marked."
        )
    if totals.marks_imported:
        yield (
            f"For {_videos(totals.marks_imported)}, marks were made in another tool and imported, so it is "
            "not known whether they were made blind."
        )
    if totals.answered_by:
        yield (
            f"People who answered the questions: {_by_people(totals.answered_by)}. More than half of them "
            "had to agree, or else a reviewer decided."
        )
    if (totals.marked_by or totals.answered_by) and facts.skipped_settled:
        yield "Outside the test split, the last person was not always asked what the others had settled."
    if totals.captions_unreviewed:
        yield (
            "One person wrote each caption, and reviewers checked a random share of each person's work. "
            f"**For {_videos(totals.captions_unreviewed)}, no reviewer read some or all of the captions.** "
            "`captions_reviewed` in the table of videos says which."
        )
    elif totals.videos.total() > totals.origins.total():
        yield "One person wrote each caption, and a reviewer edited it, or approved it alone or in bulk."
    if totals.camera_descriptions:
        yield (
            "A camera description may have begun as a plain sentence that Longtake drafts by rule from the "
            "settled moves, and that counts only once a person accepts it. Descriptions that are this "
            f"sentence, word for word: {totals.drafted_descriptions:,} of the {totals.camera_descriptions:,} "
            "made here."
        )
    if totals.self_reviewed:
        yield f"**For {_videos(totals.self_reviewed)}, a reviewer reviewed their own work.**"
    if facts.models:
        yield (
            f"People were shown suggestions by {plain(', '.join(facts.models))}, which counted only once "
            "accepted. Suggested answers are never shown for held-out videos."
        )
    for name, count in totals.origins.items():
        yield (
            f"Imported from {plain(name)}: {_videos(count)}. `boundaries_by` and `labels_by` in the "
            "table of videos say which were worked on here."
        )
    if totals.incomplete:
        yield f"**Not fully labelled: {_videos(totals.incomplete)}.** What is lacking is null."


def _by_people(counts: Counter[int]) -> str:
    most_first = sorted(counts.items(), reverse=True)
    return ", ".join(f"{people} for {_videos(count)}" for people, count in most_first)


def _videos(count: int) -> str:
    return counted(count, "video")
