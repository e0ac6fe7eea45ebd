"""The CPU segmenter, which suggests a boundary at each high peak of the head's score."""

from pathlib import Path

from annotation.core.boundaries.answers import Verdict
from segmentation_model.cpu.head import CPU, NO_PEAK, Head, frame_at, probability
from segmentation_model.interface import Footage, OnProgress, Prediction, Spec


class CpuSegmenter:
    design = CPU

    def __init__(self, folder: Path | None = None) -> None:
        """Loads the head from a folder that training wrote. Without a folder, it uses the built-in head."""
        self._head = Head.load(self.design, folder) if folder else Head.built_in(self.design)

    def segment(self, footage: Footage, on_progress: OnProgress = lambda share: None) -> Prediction:
        head, highest = self._head, NO_PEAK
        kept: dict[int, float] = {}  # by frame, since several peaks may fall on one long frame
        for row, score in head.peaks(footage, on_progress):
            if frame := frame_at(footage.frames, row):
                highest = max(highest, score)
                if score >= head.threshold:
                    kept[frame] = max(score, kept.get(frame, score))
        on_progress(1.0)
        confidences = [probability(head.confidence, score) for score in kept.values()]
        verdict = Verdict.MULTI if kept else Verdict.SINGLE
        return Prediction(verdict, list(kept), confidences, probability(head.multi, highest))


def load(spec: Spec) -> CpuSegmenter:
    return CpuSegmenter(Path(spec.source) if spec.source else None)
