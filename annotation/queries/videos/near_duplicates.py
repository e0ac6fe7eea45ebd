"""Groups of near-duplicates. A group may be linked through a file that only another project holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.core.videos.near_duplicates import Pictures, connected, unpack
from annotation.core.videos.takes import overlap
from annotation.models import Media, Project, Video
from annotation.models.near_duplicates import Appearance, Fingerprint, NearDuplicate

Links = list[tuple[str, str]]


def fingerprint_of(sha256: str) -> Pictures:
    stored = Fingerprint.objects.filter(media=sha256).values_list("packed", flat=True).first()
    return unpack(bytes(stored or b""))


def family_of(media: Media) -> set[str]:
    """The file, and its parent and takes. A take is no copy of its parent, or of its parent's other takes."""
    return set(Media.objects.filter(Q(pk=media.file.pk) | Q(parent=media.file)).values_list("pk", flat=True))


def unaudited() -> QuerySet[Video]:
    """The videos that the overlap audit has yet to see. A pool's video waits until it has been prepared.

    An imported one waits until it has left its hidden project, which cannot be deleted once it has a job.
    """
    done = Appearance.objects.filter(media=OuterRef("media"), pending=False)
    return Video.objects.filter(
        ~Exists(done),
        hold="",
        project__staging=False,
        media__has_proxy=True,
        media__fingerprint__pending=False,
    )


def appearances_apart_from(media: Media) -> Iterator[tuple[str, bytes]]:
    """Those of every file outside its family, in any project, read in short queries."""
    family, last = family_of(media), ""
    while rows := list(
        Appearance.objects.filter(pk__gt=last).order_by("pk").values_list("pk", "packed")[:1000]
    ):
        yield from ((sha256, bytes(packed)) for sha256, packed in rows if sha256 not in family)
        last = rows[-1][0]


def look_alikes_in(project: Project) -> dict[str, list[str]]:
    """For each of the project's files that the overlap audit has seen, the earlier ones that look alike."""
    audited = Appearance.objects.filter(media__videos__project=project, pending=False)
    return dict(audited.values_list("pk", "look_alikes"))


def group_of(hashes: Iterable[str]) -> set[str]:
    """The hashes of the files that show the same footage as these.

    Those are their near-duplicates, the near-duplicates of those, and so on, and then every parent or take
    that shares a frame with one of them.
    """
    return {sha256 for group in groups_of(hashes) for sha256 in group}


def groups_of(hashes: Iterable[str]) -> list[set[str]]:
    """The same hashes as `group_of`, as one set for each group."""
    links = _walk(set(hashes), NearDuplicate.objects.all())
    return connected([*links, *_sharing_frames({sha256 for link in links for sha256 in link})])


def near_duplicates_of(video: Video) -> list[Video]:
    if not video.media_id:
        return []
    others = {sha256 for link in _walk({video.media_id}, _pairs(video.project_id)) for sha256 in link}
    videos = Video.objects.filter(project=video.project_id, media__in=others - {video.media_id})
    found = videos.select_related("media").order_by("id")
    return [other for other in found if (other.parent_id or other.pk) != (video.parent_id or video.pk)]


def groups(project: Project) -> list[list[Video]]:
    """The project's groups of two or more videos, each with its oldest video first."""
    paired = NearDuplicate.objects.filter(Q(media=OuterRef("media")) | Q(other=OuterRef("media")))
    videos = list(project.videos.filter(Exists(paired)).select_related("media").order_by("id"))
    # Read after the videos, so that it has every pair that they were chosen for.
    linked = connected(_pairs(project.pk).values_list("media", "other"))
    numbers: dict[str | None, int] = {sha256: n for n, group in enumerate(linked) for sha256 in group}
    found = defaultdict(list)
    for video in videos:
        if video.media_id in numbers:
            found[numbers[video.media_id]].append(video)
    return [group for group in found.values() if len(group) > 1]


def _pairs(project_id: int) -> QuerySet[NearDuplicate]:
    """Leaves out the project's parents and replaced takes, which would link takes of different shots."""

    def is_superseded(end: str) -> Exists:
        videos = Video.objects.filter(project=project_id, media=OuterRef(end))
        return Exists(videos.filter(hold__in=[Video.Hold.SPLIT, Video.Hold.REPLACED]))

    return NearDuplicate.objects.filter(~is_superseded("media"), ~is_superseded("other"))


def _walk(edge: set[str], pairs: QuerySet[NearDuplicate]) -> Links:
    found, links = set[str](), [(sha256, sha256) for sha256 in edge]
    while edge:
        found |= edge
        touching = list(pairs.filter(Q(media__in=edge) | Q(other__in=edge)).values_list("media", "other"))
        links += touching
        edge = {sha256 for pair in touching for sha256 in pair} - found
    return links


def _sharing_frames(hashes: set[str]) -> Links:
    """Links each of these to its parent, its takes, and the other takes of its parent that overlap it."""
    if not hashes:
        return []
    parents = Media.objects.filter(pk__in=hashes).values("parent")
    takes = Media.objects.filter(Q(parent__in=hashes) | Q(parent__in=parents))
    families: dict[str, dict[str, range]] = defaultdict(dict)
    for sha256, parent, start, count in takes.values_list("pk", "parent", "start_frame", "frame_count"):
        families[parent][sha256] = range(start, start + count)
    links = []
    for parent, family in families.items():
        links += [(parent, take) for take in family if parent in hashes or take in hashes]
        for own in hashes.intersection(family):
            links += [(own, take) for take, frames in family.items() if overlap(frames, family[own])]
    return links
