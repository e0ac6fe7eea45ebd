"""Measure how well near-duplicates are recognised, and what a search costs as the collection grows.

Usage: python -m benchmarks.near_duplicates SAMPLES [--cache FOLDER] [--development] [--only accuracy|cost]
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection, transaction

from annotation.core.videos import near_duplicates
from annotation.core.videos.near_duplicates import RATE, Pictures, pack, unpack
from benchmarks.near_duplicate_samples import KINDS, fingerprint_of, sources
from benchmarks.peer import describe_hardware
from tests.support.takes import acted, noisy

SIZES, SEARCHES = (800, 80_000), 100
STRETCHES_S = (2, 3, 5)
MEDIA = {"size_bytes": 1, "width": 1, "height": 1, "frame_count": 1, "duration_us": 1, "filmstrip": {}}
# The sample data has this recording twice.
SAME = {"gmdcsa_walk_sit_eat", "s3_adl_18"}


def fingerprints(files: list[Path], kind: str | None, cache: Path) -> list[Pictures]:
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(lambda source: unpack(fingerprint_of(source, kind, cache)), files))


def found(stored: Pictures, new: Pictures) -> bool:
    """Through the keys, as an ingest would."""
    filed = near_duplicates.index_keys(stored)
    hits = [
        ("", filed[k] - at)
        for keys in near_duplicates.search_keys(new)
        for k, at in keys.items()
        if k in filed
    ]
    nears = near_duplicates.candidates(hits, len(new)).values()
    return any(near_duplicates.share(stored, new, near) >= near_duplicates.MIN_SHARE for near in nears)


def best_share(one: Pictures, other: Pictures) -> float:
    """At any alignment and without the keys, which would spare most such pairs a comparison."""
    nears = (
        range(-len(other), len(one), near_duplicates.SEARCHED)
        if len(one) + len(other) > near_duplicates.SEARCHED
        else [0]
    )
    return max(near_duplicates.share(one, other, near) for near in nears)


def stretches(originals: dict[str, Pictures], length: int) -> Iterator[tuple[Pictures, Pictures]]:
    """Each stretch with what comes before and after it, and with the other takes of its series."""
    for name, pictures in originals.items():
        series = [p for n, p in originals.items() if n != name and n[:3] == name[:3] and {n, name} != SAME]
        for start in range(0, len(pictures) - length + 1, length):
            others = [pictures[:start], pictures[start + length :], *series]
            yield from ((other, pictures[start : start + length]) for other in others if len(other) >= length)


def print_accuracy(files: list[Path], cache: Path) -> None:
    originals = dict(zip((file.stem for file in files), fingerprints(files, None, cache), strict=True))
    print("| Near-duplicate | Found, whichever came first | Missed |\n| --- | --- | --- |")
    for kind in KINDS:
        pairs = zip(originals.items(), fingerprints(files, kind, cache), strict=True)
        missed = [name for (name, a), b in pairs if not (found(a, b) and found(b, a))]
        print(f"| {kind} | {len(files) - len(missed)} of {len(files)} | {', '.join(missed)} |")
    others = {f"Stretches of {s} s": list(stretches(originals, s * RATE)) for s in STRETCHES_S}
    whole = [(originals[a], originals[b]) for a, b in combinations(originals, 2) if {a, b} != SAME]
    print("\n| Different footage | Pairs | Joined | Highest share |\n| --- | --- | --- | --- |")
    for name, unrelated in {"Whole videos": whole, **others}.items():
        shares = [best_share(*pair) for pair in unrelated]
        print(
            f"| {name} | {len(shares)} | "
            f"{sum(s >= near_duplicates.MIN_SHARE for s in shares)} | {max(shares):.2f} |"
        )


def fill(seeds: range, filed: Counter[int]) -> None:
    """Files simulated takes as `record` would, without searching for each."""
    from annotation.actions.videos.near_duplicates import MAX_VIDEOS_PER_KEY
    from annotation.models import Media
    from annotation.models.near_duplicates import Fingerprint, FingerprintKey

    insert = f'INSERT INTO {FingerprintKey._meta.db_table} (media_id, "key", position) VALUES (%s, %s, %s)'
    for start in range(0, len(seeds), 5000):
        takes = {f"{seed:064}": acted(seed) for seed in seeds[start : start + 5000]}
        rows = []
        for sha256, pictures in takes.items():
            keys = {
                key: at
                for key, at in near_duplicates.index_keys(pictures).items()
                if filed[key] < MAX_VIDEOS_PER_KEY
            }
            filed.update(keys.keys())
            rows += [(sha256, key, at) for key, at in keys.items()]
        with transaction.atomic(), connection.cursor() as cursor:
            Media.objects.bulk_create(Media(sha256=sha256, held_out=False, **MEDIA) for sha256 in takes)
            Fingerprint.objects.bulk_create(Fingerprint(media_id=s, packed=pack(p)) for s, p in takes.items())
            cursor.executemany(insert, rows)


def print_cost() -> None:
    from annotation.actions.videos.near_duplicates import find

    print("\n| Videos | Search, processor time | Ratio | New takes joined | Near-duplicates found |")
    print("| --- | --- | --- | --- | --- |")
    filed: Counter[int] = Counter()
    fresh = [pack(acted(SIZES[-1] + n)) for n in range(SEARCHES)]
    costs_ms = []
    for before, size in zip((0, *SIZES), SIZES, strict=False):
        fill(range(before, size), filed)
        started = time.process_time()
        joined = sum(bool(find(packed)) for packed in fresh)
        costs_ms.append((time.process_time() - started) / SEARCHES * 1000)
        latest = range(size - SEARCHES, size)
        recalled = sum(f"{n:064}" in find(pack(noisy(acted(n, start_s=1.3)))) for n in latest)
        cost = f"{costs_ms[-1]:.1f} ms | {costs_ms[-1] / costs_ms[0]:.1f}x"
        print(f"| {size:,} | {cost} | {joined} of {SEARCHES} | {recalled} of {SEARCHES} |")


def run(
    description: str | None,
    accuracy: Callable[[Path, bool, Path], None],
    cost: Callable[[], None],
) -> None:
    """The command line of this benchmark, and of the overlap audit's."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("samples", type=Path, help="the folder of sample videos")
    parser.add_argument("--cache", type=Path, help="keeps what is computed for the next run")
    parser.add_argument("--development", action="store_true", help="use the sources that set the thresholds")
    parser.add_argument("--only", choices=["accuracy", "cost"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "cost":
            cache = (options.cache or Path(folder)).absolute()
            cache.mkdir(exist_ok=True)
            accuracy(options.samples, options.development, cache)
        if options.only != "accuracy":
            os.environ.update(LONGTAKE_DATA=folder, DJANGO_SETTINGS_MODULE="annotation.config.settings")
            os.environ.pop("DATABASE_URL", None)
            django.setup()
            call_command("migrate", verbosity=0)
            cost()
    print(f"\n{describe_hardware()}.")


def main() -> None:
    run(__doc__, lambda samples, tuning, cache: print_accuracy(sources(samples, tuning), cache), print_cost)


if __name__ == "__main__":
    main()
