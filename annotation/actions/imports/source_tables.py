"""The `sources` import format: tables and .info.json files that say what is known of videos."""

from pathlib import Path

from annotation.actions.imports.import_format import ImportFormat, ImportRequest
from annotation.actions.videos.sources import SUFFIXES
from annotation.actions.videos.table_imports import import_tables
from annotation.core.errors import InvalidInput
from annotation.core.format_options import Option
from annotation.core.imports import ImportSummary
from annotation.core.limits import MAX_TABLE_BYTES
from annotation.core.videos.downloads import is_info_json
from annotation.formats.videos import is_sources_table

ENCODING = Option(
    "encoding", "Encoding", "The default is UTF-8. A plain CSV from a Western Excel is windows-1252.", str
)


def run(request: ImportRequest, encoding: str) -> ImportSummary:
    """Reads every file that was named or uploaded, and from folders only tables and .info.json files."""
    for path in request.paths:
        if path.is_file() and path.suffix.lower() not in SUFFIXES and not is_info_json(path.name):
            raise InvalidInput(f"{path} is not a CSV, TSV or .info.json file. Save a spreadsheet as CSV.")
    named = set(map(Path.absolute, request.paths))

    def is_wanted(name: str, data: bytes) -> bool:
        if name.lower().endswith(".json"):
            return is_info_json(name)
        return Path(name) in named or is_sources_table(data)

    files = request.files((*SUFFIXES, ".json"), MAX_TABLE_BYTES)
    tables = request.uploads or (file for file in files if is_wanted(*file))
    wait = request.admin is None  # only the command may take minutes
    return import_tables(request.actor, request.project(), tables, encoding, request.on_progress, wait)


FORMAT = ImportFormat(
    name="sources",
    label="Licences and metadata",
    description="A table with a name column and any others, such as source, url, licence, credit and group. "
    "Or yt-dlp's .info.json files.",
    options=[ENCODING],
    run=run,
    blank_file_url="api:sources",
)
