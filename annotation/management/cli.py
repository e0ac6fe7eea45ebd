"""The `longtake` command."""

import gc
import os
import signal
import sys
from importlib.metadata import version

from django.core.management import execute_from_command_line
from django.db import DatabaseError

from annotation.core.errors import LongtakeError, ToolFailure

USAGE = """\
usage: longtake COMMAND [--help]

  serve [FOLDER] [--demo]     start the web server, the workers and the scheduler
  worker [ROLE...]            run workers or the scheduler apart from the web server
  adduser NAME --role ROLE    print a sign-in link or an API token
  ingest PATH...              add videos from files and folders
  consensus MARKS             compute a consensus for each line of a marks file
  agreement [MARKS] [--json]  show how far the annotators agree
  segment VIDEO...            suggest boundaries with the active model
  models [on|off|download]    switch the pretrained models on or off, or download their weights
  retrain [--force]           train a better model now, as happens every night
  score REFERENCE PREDICTED   compare two files of segmentations
  draft PRODUCT               generate futurebench or twiff items, or v1-33k training records
  evaluate [ANSWERS]          score a model on the FutureBench items
  ratings twiff|mev-eval      show each method's scores from people and from a judge model
  tune STRATEGY EXPORT OUT    train Qwen3-VL on a V1-33K export
  import FORMAT PATH...       read a dataset, a benchmark or another tool's files; --help lists the formats
  export FORMAT FOLDER        write a dataset, a benchmark or another tool's files; --help lists the formats
  backup FILE                 write the database and the media to one file, while people work
  restore FILE                fill an empty installation from a backup
  verify                      find missing, altered and orphaned files
  health                      say whether the database, the broker and the media can be reached

LONGTAKE_DATA names the data folder, and LONGTAKE_URL the address that colleagues use.
DATABASE_URL, REDIS_URL and LONGTAKE_MEDIA switch to PostgreSQL, Redis, and a shared folder or S3."""


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.config.settings"
    if sys.argv[1:] in ([], ["help"], ["-h"], ["--help"]):
        print(USAGE)
        return
    if sys.argv[1:] == ["--version"]:
        print(version("longtake"))
        return
    gc.set_threshold(50_000)  # starting and migrating make many objects, and nearly all of them stay
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up as after Ctrl+C
    try:
        execute_from_command_line(["longtake", *sys.argv[1:]])
    except BrokenPipeError:  # as in `longtake ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (LongtakeError, ToolFailure) as error:
        sys.exit(f"longtake: {error}")
    except DatabaseError as error:
        from annotation.adapters.schema import database_name

        cause = str(error).partition("\n")[0].rstrip(".")
        sys.exit(f"longtake: {database_name()} cannot be used: {cause}.")
    except OSError as error:
        sys.exit(f"longtake: {error.filename}: {error.strerror}." if error.filename else f"longtake: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
