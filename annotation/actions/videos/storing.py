"""Turns a file's bytes into a `Media`. It stores the files first, and commits last."""

from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from annotation.actions.jobs.queueing import OnProgress
from annotation.actions.videos import erasures, near_duplicates, repair
from annotation.adapters.ffmpeg import analysis, probe
from annotation.adapters.ffmpeg.process import require_ffmpeg
from annotation.adapters.storage import media_files
from annotation.adapters.storage.video_parts import ORIGINAL_AND_PROXY, Holding
from annotation.adapters.user_files import reading
from annotation.core.errors import InvalidInput
from annotation.core.videos import shots
from annotation.core.videos.split import is_held_out
from annotation.models import FrameTimes, Media, Project

CHANGED = "It changed while it was being read. Add it again once it is fully written."


def prepare_media(
    source: Path,
    label: str,
    on_progress: OnProgress,
    project: Project | None = None,
    held_out: bool | None = None,
    wanted: Holding = ORIGINAL_AND_PROXY,
) -> Media:
    """Stores the `wanted` files of a video. If its bytes are known, it adds only those that are lacking.

    `held_out` is given for footage that an imported release has already put on one side of the split.
    """
    require_ffmpeg()
    reading.check_readable(source)
    with media_files.work_folder(label) as folder:
        # Probed before it is copied, so that a large file of the wrong kind is refused at once.
        (folder / "offered").symlink_to(source)
        before = reading.state(source)
        streams = probe.read_streams(folder, "offered")
        if wanted.has_original:
            sha256 = media_files.copy_and_hash(source, folder / media_files.ORIGINAL)
        else:
            sha256 = media_files.sha256_of(source)
            (folder / media_files.ORIGINAL).symlink_to(source)
        _refuse_if_changed(source, before)
        with media_files.content_lock(sha256):
            if project and erasures.is_erased(project, sha256):
                raise InvalidInput("An admin erased this very video from the project.")
            known = Media.objects.filter(sha256=sha256).first()
            if known and not known.erased:
                if held_out and not known.held_out:
                    near_duplicates.hold_out(known)
                if wanted.has_original:  # a linked file could change under ffmpeg
                    repair.repair_files(known, folder, on_progress, wanted)
                return known
            original = probe.read_source(folder, media_files.ORIGINAL, streams)
            found = analysis.analyse(original, on_progress, with_proxy=wanted.has_proxy)
            margins = probe.read_margins(original)
            if not wanted.has_original:  # or the preview could be of other bytes than the hash
                _refuse_if_changed(source, before)
            for part in wanted.parts:
                media_files.keep(folder / part, media_files.media_name(sha256, part))
            side = is_held_out(sha256) if held_out is None else held_out
            media = Media(
                sha256=sha256,
                size_bytes=before.size_bytes,
                width=streams.display_size[0],
                height=streams.display_size[1],
                frame_count=len(found.frames),
                duration_us=found.frames.duration_us,
                lead_us=margins.lead_us,
                tail_us=margins.tail_us,
                filmstrip=found.filmstrip,
                shot_changes=shots.pack(found.shot_changes),
                **asdict(found.quality),
                **asdict(wanted),
                held_out=known.held_out or bool(held_out) if known else side,
            )
            packed = found.frames.pack()
            with transaction.atomic():
                media.save()
                FrameTimes(media=media, packed=packed, readings=found.readings).save()
            near_duplicates.record(media, found.fingerprint, new=held_out is None and not known)
            return media


def restore_preview(media: Media, source: Path, label: str, on_progress: OnProgress) -> None:
    """Makes a freed video's preview again from a linked file, and leaves the file where it is."""
    with media_files.work_folder(label) as folder:
        # From a copy, because the linked file could change under ffmpeg.
        if media_files.copy_and_hash(source, folder / media_files.ORIGINAL) != media.pk:
            raise InvalidInput(CHANGED)
        with media_files.content_lock(media.pk):
            media.refresh_from_db()
            if not media.erased:
                repair.repair_files(media, folder, on_progress, Holding(has_preview=True))


def _refuse_if_changed(source: Path, before: reading.State) -> None:
    if reading.state(source) != before:
        raise InvalidInput(CHANGED)
