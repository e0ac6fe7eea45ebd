"""Makes the files that a known video lacks, or that are missing or altered, from the same bytes."""

import logging
from dataclasses import asdict, replace
from pathlib import Path

from annotation.actions.jobs.queueing import OnProgress
from annotation.actions.videos import originals
from annotation.adapters.backups.check_files import Inspection, files_under
from annotation.adapters.ffmpeg import analysis, probe, proxy
from annotation.adapters.storage import media_files
from annotation.adapters.storage.video_parts import FREED, ORIGINAL_AND_PROXY, RENDERED, Holding, playable
from annotation.core.errors import ToolFailure
from annotation.models import Media
from annotation.queries.videos.video_list import frame_table

logger = logging.getLogger(__name__)


def repair_files(
    media: Media, folder: Path, on_progress: OnProgress, wanted: Holding = ORIGINAL_AND_PROXY
) -> None:
    """Repairs the files that it should have, and adds the `wanted` ones.

    `folder` has its bytes as `media_files.ORIGINAL`. The caller holds the video's content lock.
    """
    own, held = media_files.media_name(media.pk, ""), Holding.of(media)
    parts = _damaged_parts(media)
    lacking = set(held.with_(wanted).parts) - set(held.parts)
    try:
        if remade := sorted((parts | lacking).intersection(RENDERED)):
            _render_again(media, folder, remade, on_progress)
    finally:
        if media_files.ORIGINAL in parts | lacking:
            media_files.keep(folder / media_files.ORIGINAL, own + media_files.ORIGINAL)
    if lacking:
        Media.objects.filter(pk=media.pk).update(**asdict(held.with_(wanted)))
        media.refresh_from_db()
        media_files.discard(own + FREED)
    for part in parts - {media_files.ORIGINAL, *RENDERED}:  # these are made again when they are needed
        media_files.discard(own + part)
    if parts:
        logger.warning("Repaired %s in %s", ", ".join(sorted(parts)), own)


def repair_takes(parent: Media, on_progress: OnProgress) -> None:
    """Repairs the files of its takes from its own, which must be intact. The caller holds no content lock."""
    for take in list(parent.takes.filter(erased=False)):
        with media_files.content_lock(take.pk):
            take.refresh_from_db()
            if not take.erased and (parts := _damaged_parts(take)):
                _repair_take(take, parts, on_progress)


def _repair_take(take: Media, parts: set[str], on_progress: OnProgress) -> None:
    parent, frames, own = take.file, take.frames_in_file, media_files.media_name(take.pk, "")
    with media_files.work_folder("repair") as folder:
        if parts.intersection(proxy.PREVIEW_RENDITION):
            pictures = media_files.fetch(
                media_files.media_name(parent.pk, playable(parent, small=True)), folder
            )
            table, size = frame_table(parent.pk), (take.width, take.height)
            analysis.analyse_take(pictures, table, frames.start, frames.stop, size, folder)
        if proxy.PROXY in parts:
            originals.make_take_proxy(take, folder, on_progress)
        for part in parts:
            if part in RENDERED:
                media_files.replace(folder / part, own + part)
            else:
                media_files.discard(own + part)
    logger.warning("Repaired %s in %s", ", ".join(sorted(parts)), own)


def _damaged_parts(media: Media) -> set[str]:
    own = media_files.media_name(media.pk, "")
    damaged = Inspection(files_under(own)).video(media.pk, Holding.of(media)).damaged
    return {name.removeprefix(own).removesuffix(media_files.CHECKSUMS) for name in damaged}


def _render_again(media: Media, folder: Path, parts: list[str], on_progress: OnProgress) -> None:
    source = probe.reread_source(folder, media_files.ORIGINAL)
    # Version 0.1.0 left the joins between recordings to ffmpeg, so that way is tried too.
    for tried in (source, replace(source, recordings=())) if source.recordings else (source,):
        if parts == [proxy.PROXY]:
            frames, filmstrip = proxy.make_proxy(tried, on_progress), media.filmstrip
        else:
            if proxy.PROXY in parts and proxy.PREVIEW in parts:  # one pass makes only one of the two
                analysis.analyse(tried, on_progress)
            made = analysis.analyse(tried, on_progress, with_proxy=proxy.PROXY in parts)
            frames, filmstrip = made.frames, made.filmstrip
        if frames.lengths_us() == frame_table(media.pk).lengths_us():
            break
    else:
        raise ToolFailure(
            "This ffmpeg finds other frames in it than were labelled. Take its files from a backup."
        )
    for part in parts:
        media_files.replace(folder / part, media_files.media_name(media.pk, part))
    if proxy.FILMSTRIP in parts:
        Media.objects.filter(pk=media.pk).update(filmstrip=filmstrip)
