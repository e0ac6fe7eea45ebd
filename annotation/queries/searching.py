"""Finding videos by a part of their folder and name, or by the start of their UUID."""

import re
from uuid import UUID

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

UUID_START = re.compile(r"[0-9a-f]{1,32}")
SHORTEST_UUID = 8  # characters as typed
SHORTEST_INDEXED = 3


def matching(word: str) -> Q:
    """`word` is folded."""
    by_uuid, digits = len(word) >= SHORTEST_UUID, word.replace("-", "")
    ends = [digits.ljust(32, filler) for filler in "0f"] if by_uuid and UUID_START.fullmatch(digits) else []
    if connection.vendor == "sqlite" and len(word) >= SHORTEST_INDEXED:
        return Q(pk__in=_in_sqlites_index(word, by_uuid, ends))
    found = Q(search_text__contains=word)  # PostgreSQL finds its index by itself
    found |= Q(given_uuid__startswith=word) if by_uuid else Q()
    return found | Q(uuid__range=list(map(UUID, ends))) if ends else found


def _in_sqlites_index(word: str, by_uuid: bool, ends: list[str]) -> RawSQL:
    phrase = '"{}"'.format(word.replace('"', '""'))
    wanted = f"search_text: {phrase}" + f" OR given_uuid: ^{phrase}" * by_uuid
    named = "SELECT rowid FROM annotation_names WHERE annotation_names MATCH %s"
    own_uuid = " UNION ALL SELECT id FROM annotation_video WHERE uuid BETWEEN %s AND %s"
    return RawSQL(named + own_uuid * bool(ends), [wanted, *ends])
