"""The suggested camera moves on labelled clips, source by source, beside the commonest set of moves.

Each line of a labels.jsonl has a `video` and its `camera`, a list of moves. A move that is listed under
`uncertain` counts neither way.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from annotation.core.labels.camera import STATIC
from annotation.core.labels.camera_evidence import CameraEvidence
from annotation.core.statistics.agreement.pooling import wilson
from benchmarks.segmenter_clips import prepared
from segmentation_model.camera.measurements import measurements_of
from segmentation_model.camera.moves import camera_moves

Moves = frozenset[str]  # empty for a static camera
# Labels from poses never say arc, and MEV's often spell it out too.
ARCS = {"arc-left": ("truck-left", "pan-right"), "arc-right": ("truck-right", "pan-left")}


def spelt_out(moves: Moves) -> Moves:
    return frozenset(part for move in moves for part in ARCS.get(move, [move]))


@dataclass(frozen=True)
class Result:
    source: str
    video: str
    true: Moves
    uncertain: Moves
    evidence: CameraEvidence

    @property
    def given(self) -> Moves:
        return frozenset(["unknown"] if self.evidence.unknown else self.evidence.moves) - {STATIC}

    def accepts(self, moves: Moves) -> bool:
        return moves - self.uncertain == self.true - self.uncertain

    def accepts_spelt_out(self, moves: Moves) -> bool:
        unsure = spelt_out(self.uncertain)
        return self.accepts(moves) or spelt_out(moves) - unsure == spelt_out(self.true) - unsure

    def readings(self) -> Iterator[Moves]:
        """Every set that an annotator can reach by choosing between the offered moves."""
        pairs = self.evidence.alternatives
        settled = self.given - {move for move, _ in pairs}
        return ((settled | set(chosen)) - {STATIC} for chosen in product(*pairs))


def results_of(labels: Path, work: Path) -> Iterator[Result]:
    source = labels.parent.name
    for row in map(json.loads, labels.read_text().splitlines()):
        # A video with boundaries lists one move for each event, and is scored by benchmarks.segmenter.
        if "camera" in row and not row.get("boundaries"):
            footage = prepared(
                labels.parent / row["video"], work / "read" / source / row["video"], measure=measurements_of
            )
            true, uncertain = frozenset(row["camera"]) - {STATIC}, frozenset(row.get("uncertain", ()))
            yield Result(source, row["video"], true, uncertain, camera_moves(footage, [])[0])


def share(outcomes: Sequence[bool]) -> str:
    """With its 95% Wilson interval, which takes the clips of one recording as independent."""
    if not (interval := wilson(sum(outcomes), len(outcomes))):
        return "no clips"
    right, (low, high) = sum(outcomes), interval
    return f"{right} of {len(outcomes)}, {right / len(outcomes):.0%} ({low:.0%} to {high:.0%})"


def named(moves: Moves) -> str:
    return ", ".join(sorted(moves)) or STATIC


def print_row(name: str, results: Sequence[Result]) -> None:
    commonest = Counter(result.true for result in results).most_common(1)[0][0]
    cells = [
        share([result.accepts(result.given) for result in results]),
        sum(result.accepts_spelt_out(result.given) for result in results),
        sum(bool(result.evidence.alternatives) for result in results),
        sum(any(map(result.accepts_spelt_out, result.readings())) for result in results),
        f"{sum(result.accepts(commonest) for result in results)} ({named(commonest)})",
    ]
    print(f"| {name} |", " | ".join(map(str, cells)), "|")


def print_scores(results: Sequence[Result]) -> None:
    print("| Source | Whole set right | With an arc as truck and pan | Two readings offered |", end=" ")
    print("Right in either reading | Always the commonest set |\n|---|---|---|---|---|---|")
    for source in dict.fromkeys(result.source for result in results):
        print_row(source, [result for result in results if result.source == source])
    if moving := [result for result in results if result.true]:
        print_row("All with a moving camera", moving)
    print_row("All", results)
    fixed = [not result.given for result in results if not result.true and not result.uncertain]
    print(f"\nFixed cameras called static: {share(fixed)}")


def print_errors(results: Sequence[Result]) -> None:
    print("\n| Clip | Labelled | Uncertain | Suggested | Also offered |\n|---|---|---|---|---|")
    for result in results:
        if not result.accepts(result.given):
            others = [other for _, other in result.evidence.alternatives]
            cells = [named(result.true), ", ".join(sorted(result.uncertain)), named(result.given)]
            print(f"| {result.source}/{result.video} |", " | ".join([*cells, ", ".join(others)]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.camera", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="searched for labels.jsonl")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the measurements for next time")
    parser.add_argument("--errors", action="store_true", help="list the clips that were named wrongly")
    options = parser.parse_args()
    files = [file for folder in options.folders for file in sorted(folder.absolute().rglob("labels.jsonl"))]
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        work = (options.work or Path(scratch)).absolute()
        results = [result for file in files for result in results_of(file, work)]
    if not results:
        parser.error("none of these folders holds a labels.jsonl with camera moves")
    print_scores(results)
    if options.errors:
        print_errors(results)


if __name__ == "__main__":
    main()
