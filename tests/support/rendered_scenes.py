"""Films flat, textured layers at several depths through a camera whose path is known.

Axes are those of the first frame: x right, y down and z forward, in depths of the scene. Each layer is
painted as the first frame sees it, and moved by the homography of its plane, so parallax is exact.
"""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

SUBJECTS = ("none", "swaying", "crossing", "followed")
SUBJECT_DEPTH = 0.6
NEGATIVE = ("left", "up", "out", "ccw")  # the directions that run against their axis


@dataclass(frozen=True)
class Shot:
    moves: tuple[str, ...] = ()  # none for a static camera
    seed: int = 0
    travel: float = 0.15  # about the share of the picture's width by which each move shifts it
    focal: float = 0.9  # in widths of the picture
    subject: str = "none"
    subject_width: float = 0.35  # in widths of the picture
    distant: bool = False  # everything is about equally far away, so there is next to no parallax
    blur: float = 0.0  # of the background, in pixels, as with a shallow depth of field
    wobble: float = 0.0  # of a hand-held camera, in widths of the picture
    seconds: float = 3.0
    fps: int = 15
    size: tuple[int, int] = (480, 270)

    def amount(self, axis):
        directions = [move.split("-")[1] for move in self.moves if move.startswith(axis)]
        return sum(-self.travel if direction in NEGATIVE else self.travel for direction in directions)

    def lens(self, zoom=1.0):
        (width, height), focal = self.size, self.focal * self.size[0] * zoom
        return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])

    def pose(self, share):
        """The camera's place, its rotation and its zoom, when `share` of the move is made."""
        across = {
            axis: share * self.amount(axis) / self.focal for axis in ("truck", "pedestal", "pan", "tilt")
        }
        orbit = 1.5 * share * self.amount("arc") / self.focal
        place = np.array([across["truck"], across["pedestal"], share * self.amount("dolly")])
        place += SUBJECT_DEPTH * np.array([np.sin(orbit), 0, 1 - np.cos(orbit)])
        rotation = (
            turn(y=across["pan"] - orbit) @ turn(x=-across["tilt"]) @ turn(z=share * self.amount("roll"))
        )
        return place, rotation, np.exp(1.3 * share * self.amount("zoom"))


@dataclass(frozen=True)
class Layer:
    picture: np.ndarray  # blue, green, red and opacity
    corner: tuple[float, float]  # where the first frame has its top left
    plane: tuple[float, float, float]  # its points are those whose product with this is 1


def turn(x=0.0, y=0.0, z=0.0):
    return cv2.Rodrigues(np.array([x, y, z], float))[0]


def texture(random, width, height, photos):
    """A mirrored tiling of one of the photos, or else overlapping blots of many sizes."""
    if photos:
        photo = np.roll(photos[random.integers(len(photos))], random.integers(1000), axis=1)
        return cv2.copyMakeBorder(photo, 0, height, 0, width, cv2.BORDER_REFLECT)[:height, :width]
    picture = cv2.resize(random.integers(40, 215, (4, 6, 3), np.uint8), (width, height))
    count = width * height // 250
    places, colours = random.integers((width, height), size=(count, 2)), random.integers(20, 235, (count, 3))
    sizes = np.sort(2 + random.exponential(5, (count, 2)).astype(int), axis=0)[::-1]
    for place, size, colour in zip(places, sizes, colours.tolist(), strict=True):
        cv2.rectangle(picture, (place - size).tolist(), (place + size).tolist(), colour, -1)
    return cv2.GaussianBlur(picture, (0, 0), 0.8)


def layer(picture, corner, plane, opacity=255, blur=0.0):
    picture = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
    picture[..., 3] = opacity
    return Layer(cv2.GaussianBlur(picture, (0, 0), blur) if blur else picture, corner, plane)


def scenery(shot, random, photos):
    """From far to near: a wall, the ground that runs up to it, and things that stand before it."""
    width, height = shot.size
    far = 1.05 if shot.distant else random.uniform(1.4, 3.0)
    wall = texture(random, 3 * width, 3 * height, photos)
    layers = [layer(wall, (-width, -height), (0, 0, 1 / far), blur=shot.blur)]
    near = 0.95 if shot.distant else random.uniform(0.55, 0.8)
    foot = random.uniform(0.1, 0.3) * height  # of the wall, below the picture's middle
    slope = (1 / near - 1 / far) / (height / 2 - foot)
    if "pedestal-down" in shot.moves:
        slope = min(slope, 0.5 / (width * shot.travel))  # so that the camera stays well above the ground
    plane = (0, slope * shot.focal * width, 1 / far - slope * foot)
    ground = texture(random, 3 * width, height, photos)
    layers.append(layer(ground, (-width, height / 2 + foot), plane, blur=shot.blur / 2))
    for depth in [] if shot.distant else sorted(random.uniform(0.7, 1.3, 4), reverse=True):
        size = (random.uniform((0.08, 0.3), (0.22, 0.9)) * shot.size).astype(int)
        corner = (random.uniform(-0.15, 1.0) * width, random.uniform(0.8, 1.0) * height - size[1])
        thing = texture(random, *size, photos)
        layers.append(layer(thing, corner, (0, 0, 1 / depth), blur=shot.blur * (depth - SUBJECT_DEPTH)))
    return layers


def figure(shot, random, photos):
    """A head and shoulders that reach below the picture."""
    width, height = int(shot.subject_width * shot.size[0]), int(1.3 * shot.size[1])
    outline = np.zeros((height, 3 * width // 2), np.uint8)
    middle = outline.shape[1] // 2
    cv2.ellipse(outline, (middle, height // 7), (width // 4, height // 7), 0, 0, 360, 255, -1)
    cv2.ellipse(outline, (middle, 2 * height // 3), (width // 2, 3 * height // 7), 0, 0, 360, 255, -1)
    corner = (random.uniform(0.42, 0.58) * shot.size[0] - middle, 0.08 * shot.size[1])
    picture = texture(random, outline.shape[1], height, photos)
    return layer(picture, corner, (0, 0, 1 / SUBJECT_DEPTH), outline)


def bent(subject, phase):
    """The subject leans, turns and bobs, so that it is not one rigid thing."""
    height, width = subject.picture.shape[:2]
    y, x = np.mgrid[:height, :width].astype(np.float32)
    lean = 0.1 * width * np.sin(phase) * (1 - y[:, :1] / height) ** 2
    twist = 0.03 * width * np.sin(0.7 * phase + 1) * np.sin(np.pi * x[:1] / width)
    bob = 0.01 * height * np.sin(2 * phase + 3 * x[:1] / width)
    maps = np.float32(x + lean + twist), np.float32(y + bob)
    return Layer(cv2.remap(subject.picture, *maps, cv2.INTER_LINEAR), subject.corner, subject.plane)


def paint(frame, shot, layer, place, rotation, zoom):
    shift = np.array([[1, 0, layer.corner[0]], [0, 1, layer.corner[1]], [0, 0, 1]])
    parallax = np.eye(3) - np.outer(place, layer.plane)
    homography = shot.lens(zoom) @ rotation.T @ parallax @ np.linalg.inv(shot.lens()) @ shift
    edge = cv2.BORDER_TRANSPARENT
    seen = cv2.warpPerspective(layer.picture, homography, shot.size, frame * 0, cv2.INTER_LINEAR, edge)
    cv2.copyTo(seen, cv2.compare(cv2.extractChannel(seen, 3), 127, cv2.CMP_GT), frame)


def frames(shot: Shot, photos: Sequence[np.ndarray] = ()) -> Iterator[np.ndarray]:
    random = np.random.default_rng(shot.seed)
    layers, subject = scenery(shot, random, photos), figure(shot, random, photos)
    easing, sway = random.uniform(0, 1), random.uniform(1.2, 3.0)
    crossing = np.array([random.choice([-1, 1]) * 0.4 * SUBJECT_DEPTH / shot.focal, 0, 0])
    rates, phases = random.uniform(2, 9, (3, 4)), random.uniform(0, 2 * np.pi, (3, 4))
    grain = random.normal(0, 1.5, (shot.size[1] + 32, shot.size[0], 3)).round().astype(np.int8)
    count, ahead = round(shot.seconds * shot.fps), np.array([0, 0, SUBJECT_DEPTH])
    for index in range(count):
        share, second = index / (count - 1), index / shot.fps
        place, rotation, zoom = shot.pose(share - easing * np.sin(2 * np.pi * share) / (2 * np.pi))
        walks = {"crossing": (share - 0.5) * crossing, "followed": place + rotation @ ahead - ahead}
        rotation = rotation @ turn(*shot.wobble / shot.focal * np.sin(rates * second + phases).mean(axis=1))
        frame = np.zeros((*shot.size[::-1], 4), np.uint8)
        for each in layers:
            paint(frame, shot, each, place, rotation, zoom)
        if shot.subject != "none":
            paint(
                frame, shot, bent(subject, sway * second), place - walks.get(shot.subject, 0), rotation, zoom
            )
        noise = grain[random.integers(32) :][: shot.size[1]]
        yield cv2.add(cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR), noise, dtype=cv2.CV_8U)


def film(path: Path, *shots: Shot, photos: Sequence[np.ndarray] = ()) -> Path:
    """Writes the shots one after another, as H.264 with the first one's size and rate."""
    (width, height), fps = shots[0].size, shots[0].fps
    options = (
        f"-v error -y -f rawvideo -pix_fmt bgr24 -s {width}x{height} -r {fps} -i - "
        "-c:v libx264 -preset veryfast -crf 21 -threads 1 -pix_fmt yuv420p"
    )
    pictures = b"".join(frame.tobytes() for shot in shots for frame in frames(shot, photos))
    subprocess.run(["ffmpeg", *options.split(), path], input=pictures, check=True)
    return path
