"""Seeded edits of real takes, whose shot changes are known, and disturbances that are not shot changes."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.core.time import SECOND, FrameTable
from annotation.core.videos.shots import ShotChange, Transition
from benchmarks.shot_samples import HEIGHT, WIDTH, Clip, Pictures, compressed

BLACK, WHITE = (np.array([luma, 128, 128], np.float32).reshape(3, 1, 1) for luma in (16, 235))
# A jump cut in an empty room cannot be seen, so this share of the picture must change by this many levels.
VISIBLE_SHARE, VISIBLE_LEVELS = 0.02, 25
ACROSS = np.linspace(0, 1, WIDTH, dtype=np.float32)


def _mixed(under: Pictures, over: NDArray[np.generic], shares: NDArray[np.floating]) -> Pictures:
    """`shares` has a number for each frame, or for each of its pixels. Below 0, it moves away from `over`."""
    weights = shares.astype(np.float32).reshape(len(shares), 1, *(shares.shape[1:] or (1, 1)))
    return np.asarray(np.clip(under + weights * (over.astype(np.float32) - under) + 0.5, 16, 235), np.uint8)


def _lit(clip: Clip, gains: NDArray[np.floating]) -> Clip:
    return replace(clip, pictures=_mixed(clip.pictures, BLACK, 1 - gains))


def _rate(clip: Clip) -> float:
    return len(clip.frames) * SECOND / clip.frames.duration_us


def _joined(pieces: list[Clip], pictures: list[Pictures], changes: list[ShotChange]) -> Clip:
    """It plays at the rate of its first piece."""
    whole = np.concatenate(pictures)
    frames = FrameTable([round(SECOND / _rate(pieces[0]))] * len(whole))
    return Clip(" + ".join(piece.name for piece in pieces), whole, frames, changes)


def _spliced(*pieces: Clip) -> Clip:
    cuts = accumulate(len(piece.frames) for piece in pieces[:-1])
    changes = [ShotChange(Transition.HARD_CUT, frame, frame) for frame in cuts]
    return _joined(list(pieces), [piece.pictures for piece in pieces], changes)


def _panned(clip: Clip, speeds: NDArray[np.floating]) -> Clip:
    """Pans over the picture and its mirror images, at so many widths a frame, with motion blur."""
    pictures = []
    for picture, speed, place in zip(clip.pictures, speeds, np.cumsum(speeds), strict=True):
        around = np.roll(np.concatenate([picture, picture[:, :, ::-1]], axis=2), -round(place * WIDTH), 2)
        blurred = cv2.blur(around.reshape(3 * HEIGHT, -1), (1 + int(speed * WIDTH / 2), 1))
        pictures.append(blurred.reshape(3, HEIGHT, -1)[:, :, :WIDTH])
    return replace(clip, pictures=np.stack(pictures))


class Editor:
    def __init__(self, places: list[list[Clip]], seed: str) -> None:
        self.places, self.random = places, random.Random(seed)

    def piece(self, place: list[Clip], seconds: float = 1.2, count: int = 0) -> Clip:
        """A take that is too short plays back and forth."""
        take = self.random.choice(place)
        count, last = count or max(round(seconds * _rate(take)), 6), len(take.frames) - 1
        start = self.random.randint(0, max(last + 1 - count, 0))
        chosen = last - np.abs(np.arange(start, start + count) % (2 * last) - last)
        frames = FrameTable([round(SECOND / _rate(take))] * count)
        return Clip(f"{take.name}@{start}", take.pictures[chosen], frames)

    def two(self, seconds: float = 1.2) -> list[Clip]:
        return [self.piece(place, seconds) for place in self.random.sample(self.places, 2)]

    def one(self) -> tuple[Clip, NDArray[np.floating]]:
        """A piece, and each frame's time in seconds from its middle."""
        clip = self.piece(self.random.choice(self.places), 2.5)
        return clip, (np.arange(len(clip.frames)) - len(clip.frames) // 2) / _rate(clip)

    def cut(self) -> Clip:
        return _spliced(*self.two())

    def jump_cut(self) -> Clip:
        while True:
            place = self.random.choice(self.places)
            first, second = self.piece(place), self.piece(place)
            (take, start), (other, later) = (piece.name.split("@") for piece in (first, second))
            skipped_s = abs(int(later) - int(start) - len(first.frames)) / _rate(first)
            changed = cv2.absdiff(first.pictures[-1, 0], second.pictures[0, 0]) > VISIBLE_LEVELS
            if (take != other or skipped_s >= 1) and changed.mean() >= VISIBLE_SHARE:
                return _spliced(first, second)

    def cut_in_pans(self) -> Clip:
        speeds = [self.random.uniform(0.5, 2) for _ in range(2)]  # widths a second
        pans = zip(self.two(), speeds, strict=True)
        return _spliced(*(_panned(clip, np.full(len(clip.frames), speed / 30)) for clip, speed in pans))

    def dark_cut(self) -> Clip:
        clip = self.cut()
        return _lit(clip, np.full(len(clip.frames), self.random.uniform(0.1, 0.25)))

    def short_shots(self) -> Clip:
        first, *middle, last = self.random.sample(self.places, 4)
        short = [self.piece(place, count=self.random.randint(2, 10)) for place in middle]
        return _spliced(self.piece(first), *short, self.piece(last))

    def montage(self) -> Clip:
        places = self.random.sample(self.places, 9)
        return _spliced(*(self.piece(place, count=self.random.randint(3, 12)) for place in places))

    def flickering_cut(self) -> Clip:
        return _spliced(self.coloured_lights(), self.screen())

    def slow_cut(self) -> Clip:
        """Keeps 3 to 8 frames a second, unevenly."""
        pieces = []
        for clip in self.two(2):
            step = max(_rate(clip) / self.random.uniform(3, 8), 1)
            count = len(clip.frames)
            kept = [0, *sorted(self.random.sample(range(1, count), round((count - 1) / step)))]
            lengths = np.diff([*kept, count]) * SECOND / _rate(clip)
            pieces.append(Clip(clip.name, clip.pictures[kept], FrameTable(map(round, lengths))))
        frames = FrameTable(length for piece in pieces for length in piece.frames.lengths_us())
        return replace(_spliced(*pieces), frames=frames)

    def repeating_cut(self) -> Clip:
        return _spliced(*map(self._repeating, self.two()))

    def _repeating(self, clip: Clip) -> Clip:
        times = self.random.randint(2, 5)
        return replace(clip, pictures=clip.pictures[np.arange(len(clip.frames)) // times * times])

    def boxed_cut(self) -> Clip:
        clip = self.cut()
        width, height = self.random.choice([(WIDTH, 104), (82, HEIGHT), (192, 104)])
        left, top = (WIDTH - width) // 2, (HEIGHT - height) // 2
        boxed = np.broadcast_to(BLACK, clip.pictures.shape).astype(np.uint8, order="C")
        for target, picture in zip(boxed, clip.pictures, strict=True):
            planes = [cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA) for plane in picture]
            target[:, top : top + height, left : left + width] = planes
        return replace(clip, pictures=boxed)

    def _transition(self) -> tuple[Clip, Clip, int, NDArray[np.floating]]:
        """Two pieces, how many frames of each are left alone, and how far each other frame has come."""
        seconds = self.random.uniform(0.3, 2)
        place, other = self.random.sample(self.places, 2)
        first = self.piece(place, seconds + 1.2)
        count = max(round(seconds * _rate(first)), 2)
        second = self.piece(other, count=len(first.frames))
        return first, second, len(first.frames) - count, np.arange(1, count + 1) / (count + 1)

    def dissolve(self) -> Clip:
        first, second, alone, shares = self._transition()
        blend = _mixed(first.pictures[alone:], second.pictures[:-alone], shares)
        change = ShotChange(Transition.DISSOLVE, alone, len(first.frames))
        return _joined([first, second], [first.pictures[:alone], blend, second.pictures[-alone:]], [change])

    def fade(self) -> Clip:
        first, second, alone, shares = self._transition()
        blank, held = self.random.choice([BLACK, BLACK, WHITE]), self.random.choice([1, 1, 8])
        out = _mixed(first.pictures, blank, np.r_[np.zeros(alone), shares])
        back = _mixed(second.pictures, blank, np.r_[shares[::-1], np.zeros(alone)])
        between = np.broadcast_to(blank, (held, 3, HEIGHT, WIDTH)).astype(np.uint8)
        change = ShotChange(Transition.FADE, alone, len(out) + held + len(shares))
        return _joined([first, second], [out, between, back], [change])

    def end_fade(self) -> Clip:
        clip, _, alone, shares = self._transition()
        pictures, count = (
            _mixed(clip.pictures, BLACK, np.r_[np.zeros(alone), shares / shares[-1]]),
            len(shares),
        )
        if self.random.random() < 0.5:
            return _joined([clip], [pictures], [ShotChange(Transition.FADE, alone, alone + count)])
        return _joined([clip], [pictures[::-1]], [ShotChange(Transition.FADE, 0, count)])

    def flash(self) -> Clip:
        clip, times = self.one()
        decay = np.exp(-np.abs(times) / self.random.uniform(0.01, 0.08)) * (times >= 0)
        return _lit(clip, 1 + self.random.uniform(1, 8) * decay)

    def flicker(self) -> Clip:
        clip, times = self.one()
        return _lit(clip, np.array([self.random.uniform(0.6, 1.2) for _ in times]))

    def _beats(self) -> tuple[Clip, NDArray[np.integer]]:
        """A piece, and which beat each frame is in, at 2 to 15 beats a second."""
        clip, times = self.one()
        return clip, ((times - times[0]) * 2 * 7.5 ** self.random.random()).astype(int)

    def strobe(self) -> Clip:
        clip, beats = self._beats()
        return _lit(clip, np.where(beats % 2, self.random.uniform(0, 0.15), 1))

    def coloured_lights(self) -> Clip:
        clip, beats = self._beats()
        lights = [[self.random.uniform(16, 235) for _ in range(3)] for _ in range(beats[-1] + 1)]
        light = np.array(lights)[beats, :, None, None]
        return replace(clip, pictures=_mixed(clip.pictures, light, np.full(len(beats), 0.5)))

    def screen(self) -> Clip:
        """It fills a quarter to two thirds of the picture, and shows something else on each beat."""
        clip, beats = self._beats()
        scale, pictures = self.random.uniform(0.5, 0.8), clip.pictures.copy()
        width, height = round(scale * WIDTH), round(scale * HEIGHT)
        for beat in np.unique(beats):
            shown = self.piece(self.random.choice(self.places), count=1).pictures[0]
            planes = [cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA) for plane in shown]
            pictures[beats == beat, :, 10 : 10 + height, 20 : 20 + width] = planes
        return replace(clip, pictures=pictures)

    def counter(self) -> Clip:
        """Large digits on black."""
        clip, beats = self._beats()
        ink, start = np.zeros((len(beats), HEIGHT, WIDTH), np.uint8), self.random.randint(100, 900)
        for picture, beat in zip(ink, beats, strict=True):
            cv2.putText(picture, str(start + beat), (10, 115), cv2.FONT_HERSHEY_SIMPLEX, 4, (255,), 12)
        return replace(clip, pictures=_mixed(_lit(clip, np.zeros(len(beats))).pictures, WHITE, ink / 255))

    def lamp(self) -> Clip:
        """It lights one part of the picture more than the rest."""
        clip, times = self.one()
        unlit = self.random.uniform(0.15, 0.4) * (1 + 2 * (ACROSS - self.random.random()) ** 2)
        return _lit(clip, np.where(times[:, None, None] * self.random.choice([-1, 1]) > 0, 1, unlit))

    def exposure(self) -> Clip:
        clip, times = self.one()
        progress = np.clip(times / self.random.uniform(0.2, 1.5) + 0.5, 0, 1)
        return _lit(clip, self.random.choice([0.35, 0.5, 1.6, 2.2]) ** progress)

    def whip_pan(self) -> Clip:
        clip, times = self.one()
        speeds = np.exp(-((times / self.random.uniform(0.1, 0.4)) ** 2))
        return _panned(clip, speeds / speeds.sum() * self.random.uniform(0.7, 1.5))

    def passer(self) -> Clip:
        """A dim, blurred shape that is wider than the picture crosses it."""
        clip, times = self.one()
        cloth = self.piece(self.random.choice(self.places), count=1).pictures[0, :, 60:66, 120:128]
        shape = (np.stack([cv2.resize(plane, (WIDTH, HEIGHT)) for plane in cloth]) + 2 * BLACK) / 3
        middles = 0.5 + times[:, None, None] * self.random.uniform(2, 6)
        cover = np.clip((0.7 - np.abs(ACROSS - middles)) * 10, 0, 1)
        return replace(clip, pictures=_mixed(clip.pictures, shape, cover))

    def freeze(self) -> Clip:
        """The picture stands while time runs on, as in a video call."""
        clip, times = self.one()
        stands = np.abs(times) <= self.random.uniform(0.15, 0.6)
        return replace(clip, pictures=clip.pictures[np.where(stands, stands.argmax(), range(len(times)))])

    def subtitle(self) -> Clip:
        clip, times = self.one()
        ink = np.zeros((HEIGHT, WIDTH), np.uint8)
        for line, words in enumerate(["and then we add the flour,", "a little at a time"]):
            cv2.putText(ink, words, (40, 120 + 14 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.42, (255,))
        return replace(clip, pictures=_mixed(clip.pictures, WHITE, (times > 0)[:, None, None] * ink / 255))

    def repeats(self) -> Clip:
        return self._repeating(self.one()[0])

    def untouched(self) -> Clip:
        return self.one()[0]


Maker = Callable[[list[list[Clip]], str, int], list[Clip]]


def _make(
    edit: Callable[[Editor], Clip],
    crf: int,
    keyframe_every: int,
    places: list[list[Clip]],
    seed: str,
    count: int,
) -> list[Clip]:
    editor = Editor(places, f"{seed} {edit.__name__}")
    return compressed([edit(editor) for _ in range(count)], crf, keyframe_every)


def _maker(edit: Callable[[Editor], Clip], crf: int = 25, keyframe_every: int = 250) -> Maker:
    return partial(_make, edit, crf, keyframe_every)


EDITS = {
    "Hard cuts between two places": _maker(Editor.cut),
    "Jump cuts within one place": _maker(Editor.jump_cut),
    "Hard cuts in fast pans": _maker(Editor.cut_in_pans),
    "Hard cuts in the dark": _maker(Editor.dark_cut),
    "Hard cuts around shots of 2 to 10 frames": _maker(Editor.short_shots),
    "Hard cuts at 3 to 8 uneven frames a second": _maker(Editor.slow_cut),
    "Hard cuts among repeated frames": _maker(Editor.repeating_cut),
    "Hard cuts inside black bars": _maker(Editor.boxed_cut),
    "Hard cuts in a montage of shots of 3 to 12 frames": _maker(Editor.montage),
    "Hard cuts from coloured lights to a screen": _maker(Editor.flickering_cut),
    "Fades through black or white": _maker(Editor.fade),
    "Fades at the start or end": _maker(Editor.end_fade),
    "Dissolves": _maker(Editor.dissolve),
}
DISTURBANCES = {
    "A flash": _maker(Editor.flash),
    "Flicker": _maker(Editor.flicker),
    "A strobe": _maker(Editor.strobe),
    "Coloured lights": _maker(Editor.coloured_lights),
    "A screen that keeps changing": _maker(Editor.screen),
    "A counter": _maker(Editor.counter),
    "A lamp switched on or off": _maker(Editor.lamp),
    "A change of exposure": _maker(Editor.exposure),
    "A whip pan": _maker(Editor.whip_pan),
    "Something passing the lens": _maker(Editor.passer),
    "A frozen stretch": _maker(Editor.freeze),
    "A subtitle": _maker(Editor.subtitle),
    "Repeated frames": _maker(Editor.repeats),
    "Pulsing keyframes": _maker(Editor.untouched, crf=40, keyframe_every=24),
}
