"""SigLIP 2's attributes on labelled clips, from the wording and learnt, beside the commonest answer.

Each line of a labels file has a `video`, and lists the questions' keys under `yes` and perhaps `unsure`.
Clips that belong together may share a `source`. attribute_labels.jsonl is model-labelled, from three frames
of each clip. It names the `repository` on GitHub of each clip that is not among the test data.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from annotation.adapters.segmenters import siglip
from annotation.core.heads.fitting import Examples, fit, from_wording
from annotation.core.heads.wording import Phrases, phrases_for
from annotation.core.labels.questions import Asked, Form
from annotation.core.statistics.agreement.pooling import wilson
from benchmarks.segmenter_clips import prepared
from segmentation_model.pretrained.embeddings import descriptions

TAXONOMY = json.loads((Path(__file__).parents[1] / "fixtures" / "taxonomy.json").read_text())
FOLDS = 5
COLUMNS = "Question", "Clips", "Yes", "Commonest", "Wording", "Found", "False alarms", "Learnt", "As if added"


def described(video: Path, work: Path) -> np.ndarray:
    footage = prepared(video, work / video.parent.name / video.name)
    (found,) = descriptions(footage, [(0, footage.frames.duration_us)], lambda share: None)
    assert found is not None
    return found


def learnt(examples: Examples) -> np.ndarray:
    """Each clip's answer from a head that was fitted, and regularised, without the clip's source."""
    answers, folds = np.zeros(len(examples.answers), int), examples.groups % FOLDS
    for fold in np.unique(folds):
        head, new = fit(examples.only(folds != fold))[0], examples.only(folds == fold)
        answers[folds == fold] = head.scores(new.descriptions, new.guesses).argmax(axis=1)
    return answers


def share(right: np.ndarray) -> str:
    low, high = wilson(int(right.sum()), len(right)) or (0, 1)
    return f"{right.mean():.0%} ({100 * low:.0f}–{100 * high:.0f})"


def wordings(question: dict[str, Any]) -> list[Phrases]:
    """The question's own phrases, and those that it would get if a project added it."""
    asked = (
        Asked(key, question["label"], question["help"], Form.YES_NO) for key in (question["key"], "added")
    )
    return list(filter(None, (phrases_for(one, TAXONOMY) for one in asked)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("folder", type=Path, help="which the names of the videos start from")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the embeddings for next time")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.labels.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        seen = np.array(
            [described(options.folder / row["video"], options.work or Path(scratch)) for row in rows]
        )
    sources = np.unique([row.get("source", row["video"]) for row in rows], return_inverse=True)[1]
    questions = [one for one in TAXONOMY["questions"] if one["key"] in TAXONOMY["phrases"]]
    texts = {text for one in questions for phrases in wordings(one) for group in phrases for text in group}
    embedded = siglip.embed(sorted(texts))
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for question in questions:
        known = [index for index, row in enumerate(rows) if question["key"] not in row.get("unsure", ())]
        true = np.array([question["key"] in rows[index]["yes"] for index in known], int)
        own, plain = (
            from_wording([np.array([embedded[text] for text in group]) for group in phrases]).scores(
                seen[known]
            )
            for phrases in wordings(question)
        )
        said, examples = own.argmax(axis=1), Examples(seen[known], own, true, np.array(known), sources[known])
        cells = [
            question["label"],
            len(true),
            true.sum(),
            share(true == (true.mean() > 0.5)),
            share(said == true),
        ]
        cells += [(said & true).sum(), (said > true).sum(), share(learnt(examples) == true)]
        print(f"| {' | '.join(map(str, cells))} | {share(plain.argmax(axis=1) == true)} |")


if __name__ == "__main__":
    main()
