"""Reads the .info.json that yt-dlp writes beside a video, and recognises its other text files."""

import re
from typing import Any

from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_INFO_BYTES, MAX_SOURCE_CHARACTERS
from annotation.core.videos.metadata import Metadata, Value, as_text, key_of
from annotation.formats import json_input
from annotation.formats.csv_input import decode
from annotation.formats.metadata import ADDRESS, kept
from annotation.formats.videos import WEB_ADDRESS, Description, stored

# These describe the download and not the video. Objects, and lists of them, are left out whatever their key.
TECHNICAL = re.compile(
    r"_.*|(format|fragment|manifest|hls|http|rtmp|downloader|requested|stretched|thumbnail)(_.*)?"
    r"|.*(file_?name|file_?path|_dir|_folder|_path|_preference|codec|_ext)|filesize(_approx)?|[atv]br|asr"
    r"|path|url|ext|protocol|container|preference|quality|width|height|resolution|aspect_ratio|fps|rows|columns"
    r"|dynamic_range|audio_channels|has_drm|direct|epoch|impersonate|available_at|no_resume|request_data"
    r"|extra_param_.*|is_from_start|is_dash_periods|page_url|play_path|app|flash_version|extractor_key"
    r"|display_id|fulltitle|duration_string|webpage_url_basename|playable_in_embed|playlist_autonumber|n_entries"
)
# Any other address may lead to the stream itself, and may be signed in a way that cannot be recognised.
PAGES = ("webpage_url", "uploader_url", "channel_url", "playlist_webpage_url", "licence", "licence_url")
SOURCE_KEYS = {
    "source": ("title",),
    "url": ("webpage_url",),
    "licence": ("licence",),
    "credit": ("uploader", "channel", "creators", "creator"),
}
LISTS = ("playlist", "multi_video")
# A line of --download-archive, which is a site and an id, or of --batch-file.
LIST_LINE = re.compile(rb"[a-z0-9:_]+ [\w.:@=/-]*[0-9A-Z_-][\w.:@=/-]*|https?://\S+|[#;].*")
COOKIE_FILE = re.compile(rb"# (Netscape )?HTTP Cookie File")


def read_info(data: bytes) -> Description | None:
    """Returns None for the file of a playlist or a channel, which describes no one video."""
    with json_input.within_depth():
        values = json_input.read_values(decode(data, MAX_INFO_BYTES))
    if len(values) != 1 or not isinstance(info := values[0], dict):
        raise InvalidInput("It must hold one JSON object, as yt-dlp writes it.")
    if info.get("_type") in LISTS:
        return None
    if isinstance(chapters := info.get("chapters"), list):
        info["chapters"] = [chapter.get("title") for chapter in chapters if isinstance(chapter, dict)]
    given: Metadata = {}
    for name, value in info.items():
        key = key_of(name)
        if key and not (name.startswith("_") or TECHNICAL.fullmatch(key)):
            given[key] = _plain(value, key in PAGES)
    metadata, _ = kept(given)
    return Description(_source_fields(metadata), metadata)


def is_download_list(data: bytes) -> bool:
    """Whether it is yt-dlp's archive of what it has downloaded, a list of addresses, or its cookies."""
    lines = [line.strip() for line in data[:10_000].removeprefix(b"\xef\xbb\xbf").splitlines()[:50]]
    if lines and COOKIE_FILE.match(lines[0]):
        return True
    entries = [line for line in lines if line and not line.startswith((b"#", b";"))]
    return bool(entries) and all(len(line) < 500 and LIST_LINE.fullmatch(line) for line in entries)


def _plain(value: Any, may_be_address: bool) -> Value:
    def is_kept(one: Any) -> bool:
        if isinstance(one, str):
            return may_be_address or not ADDRESS.fullmatch(one.strip())
        return isinstance(one, int | float)

    if isinstance(value, list):
        return list(filter(is_kept, value))
    return value if is_kept(value) else []


def _source_fields(metadata: Metadata) -> dict[str, str]:
    fields = {}
    for field, keys in SOURCE_KEYS.items():
        text = next((as_text(metadata[key]) for key in keys if key in metadata), "")
        if field == "url" and (len(text) > MAX_SOURCE_CHARACTERS or not WEB_ADDRESS.fullmatch(text)):
            continue
        if text:
            fields[field] = stored(field, text[:MAX_SOURCE_CHARACTERS])
    return fields
