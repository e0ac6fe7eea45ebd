"""The `longtake` command."""

import os
import signal
import sys
from importlib.metadata import version

from django.conf import settings
from django.core.management import execute_from_command_line
from django.db import DatabaseError

from annotation.core.errors import LongtakeError

USAGE = """\
usage: longtake COMMAND [--help]

  serve [FOLDER] [--demo]     start the web server, the workers and the scheduler
  adduser NAME --role ROLE    print a sign-in link or an API token
  ingest PATH...              add videos from files and folders
  consensus MARKS             compute a consensus for each line of a marks file
  export mev FOLDER           write the final boundaries as MEV JSON

LONGTAKE_DATA names the data folder, and LONGTAKE_URL the address that colleagues use."""


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.config.settings"
    if sys.argv[1:] in ([], ["help"], ["-h"], ["--help"]):
        print(USAGE)
        return
    if sys.argv[1:] == ["--version"]:
        print(version("longtake"))
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up as after Ctrl+C
    try:
        execute_from_command_line(["longtake", *sys.argv[1:]])
    except BrokenPipeError:  # as in `longtake ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except LongtakeError as error:
        sys.exit(f"longtake: {error}")
    except DatabaseError as error:
        sys.exit(f"longtake: The database in {settings.DATA_DIR} cannot be used: {error}.")
    except OSError as error:
        sys.exit(f"longtake: {error.filename}: {error.strerror}." if error.filename else f"longtake: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
