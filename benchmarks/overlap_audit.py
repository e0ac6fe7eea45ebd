"""Measure which copies the overlap audit finds, which different videos it joins, and what a search costs.

Usage: .venv-ml/bin/python -m benchmarks.overlap_audit SAMPLES [--cache FOLDER] [--development]
           [--only accuracy|cost]
"""

import time
import tracemalloc
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from annotation.core.videos import near_duplicates, overlap, reframing
from annotation.core.videos.near_duplicates import MIN_SHARE, pack
from benchmarks import near_duplicates as fingerprints
from benchmarks.overlap_samples import KINDS, Sample, copied, sample_of, series, sources
from segmentation_model.pretrained.features import RATE
from tests.support.takes import acted, scene

METHODS = "Fingerprint | The paper's test | Fingerprint and audit"
STRETCHES_S = (3, 5)
SIZES, SEARCHES, SIMULATED_S = (700, 70_000), 5, 16


def by_fingerprint(stored: Sample, new: Sample) -> bool:
    return fingerprints.found(stored.fingerprint, new.fingerprint)


def by_paper(*pair: Sample) -> bool:
    shorter, longer = sorted((sample.summaries for sample in pair), key=len)
    return overlap.is_flagged(overlap.paper_share(shorter[::RATE], len(shorter[::RATE]), longer))


def by_audit(stored: Sample, new: Sample) -> bool:
    own, other = (overlap.appearance(sample.summaries, RATE) for sample in (new, stored))
    nears = (candidate.near for candidate in overlap.shortlist(own, [("", other)]))
    return any(reframing.share(stored.fingerprint, new.fingerprint, near) >= MIN_SHARE for near in nears)


def judged(one: Sample, other: Sample) -> tuple[bool, bool, bool]:
    plain = by_fingerprint(one, other)
    return plain, by_paper(one, other), plain or by_audit(one, other)


def print_row(title: str, outcomes: list[tuple[bool, ...]]) -> None:
    counts = np.sum(outcomes, axis=0)
    low, high = binomtest(int(counts[-1]), len(outcomes)).proportion_ci(method="wilson")
    print(f"| {title} | {len(outcomes):,} | {' | '.join(map(str, counts))} ({low:.1%} to {high:.1%}) |")


def part(sample: Sample, start_s: int, end_s: int) -> Sample:
    rate = near_duplicates.RATE
    return Sample(
        sample.fingerprint[start_s * rate : end_s * rate], sample.summaries[start_s * RATE : end_s * RATE]
    )


def print_accuracy(files: list[Path], cache: Path) -> None:
    originals = {file: sample_of(file, None, cache) for file in files}
    print(f"| Copy | Pairs | {METHODS} |\n|---|---|---|---|---|")
    for kind in KINDS:
        pairs = [(originals[file], sample_of(file, kind, cache)) for file in copied(files)]
        print_row(kind, [tuple(map(min, judged(a, b), judged(b, a))) for a, b in pairs])

    print(f"\n| Different footage | Pairs | {METHODS} |\n|---|---|---|---|---|")
    different = [(a, b) for a, b in combinations(files, 2) if {a.stem, b.stem} != fingerprints.SAME]
    takes = [(a, b) for a, b in different if series(a) == series(b)]
    for title, chosen in {"Takes in one room": takes, "Other videos": set(different) - set(takes)}.items():
        print_row(title, [judged(originals[a], originals[b]) for a, b in chosen])
    for length_s in STRETCHES_S:
        outcomes = []
        for file, whole in originals.items():
            others = [originals[a if b == file else b] for a, b in takes if file in (a, b)]
            total_s = len(whole.fingerprint) // near_duplicates.RATE
            for start_s in range(0, total_s - length_s + 1, length_s):
                rest = [part(whole, 0, start_s), part(whole, start_s + length_s, total_s), *others]
                stretch = part(whole, start_s, start_s + length_s)
                outcomes += [judged(one, stretch) for one in rest if len(one.summaries) >= length_s * RATE]
        print_row(f"Stretches of {length_s} s", outcomes)


def print_cost() -> None:
    """All the simulated videos show one room, so that every shortlist is full."""
    from annotation.actions.videos.overlap_audit import reframed
    from annotation.models import Appearance, Fingerprint, Media
    from annotation.queries.videos.near_duplicates import appearances_apart_from

    def search(media: Media) -> None:
        reframed(media, overlap.shortlist(bytes(media.appearance.packed), appearances_apart_from(media)))

    print("\n| Videos | Search, processor time | Peak memory |\n|---|---|---|")
    takes = [pack(acted(seed, end_s=SIMULATED_S)) for seed in range(100)]
    looks = [overlap.appearance(scene(0, SIMULATED_S, 1), 1) for _ in range(101)]
    for before, size in zip((0, *SIZES), SIZES, strict=False):
        hashes = {number: f"{number:064}" for number in range(before, size)}
        Media.objects.bulk_create(
            Media(sha256=h, held_out=False, **fingerprints.MEDIA) for h in hashes.values()
        )
        Fingerprint.objects.bulk_create(
            Fingerprint(media_id=h, packed=takes[n % 100]) for n, h in hashes.items()
        )
        Appearance.objects.bulk_create(
            Appearance(media_id=h, packed=looks[n % 101]) for n, h in hashes.items()
        )
        new, started = list(Media.objects.all()[:SEARCHES]), time.process_time()
        for media in new:
            search(media)
        cost_s = (time.process_time() - started) / SEARCHES
        tracemalloc.start()
        search(new[0])
        print(f"| {size:,} | {cost_s:.2f} s | {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB |")
        tracemalloc.stop()


def main() -> None:
    fingerprints.run(
        __doc__, lambda samples, tuning, cache: print_accuracy(sources(samples, tuning), cache), print_cost
    )


if __name__ == "__main__":
    main()
