"""Making projects and changing their settings."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.text import slugify

from annotation.actions import audit, long_writes
from annotation.actions.jobs import queueing
from annotation.actions.labels import taxonomy
from annotation.actions.segmenters import prelabels
from annotation.actions.steering import batches
from annotation.actions.work import last_answers, slots
from annotation.core.errors import Forbidden, InvalidInput, LongtakeError
from annotation.core.limits import MAX_NAME_CHARACTERS
from annotation.core.text import printable
from annotation.models import AuditEntry, Item, Job, Membership, Project, Role, User, work_kinds
from annotation.queries.accounts import current_guidelines, may_create_projects

DEFAULT_PROJECT = "default"


def slug_of(name: str) -> str:
    slug = slugify(name, allow_unicode=True)
    if not slug or max(len(slug), len(name)) > MAX_NAME_CHARACTERS:
        raise InvalidInput(
            "A project's name needs a letter or a digit, "
            f"and can be at most {MAX_NAME_CHARACTERS} characters long."
        )
    return slug


@transaction.atomic
def ensure_project(name: str, **fields: Any) -> Project:
    """Gets or creates the project. It checks no permission, so is only for commands."""
    return Project.objects.filter(slug=slug_of(name)).first() or _create(None, name, **fields)


def existing_project(name: str) -> Project:
    """Finds a project by its name. A mistyped name is an error, and does not make a new project."""
    if project := Project.objects.filter(slug=slug_of(name)).first():
        return project
    others = list(Project.objects.order_by("slug").values_list("slug", flat=True))
    if name == DEFAULT_PROJECT and len(others) <= 1:
        return Project.objects.first() or ensure_project(name)
    raise LongtakeError(f"There is no project called {name}. Use --project with one of: {', '.join(others)}")


@transaction.atomic
def create_project(founder: User, name: str, annotators: int) -> Project:
    if not may_create_projects(founder):
        raise Forbidden("Only someone who is an admin of a project can create another.")
    if Project.objects.filter(slug=slug_of(name)).exists():
        raise InvalidInput(f"There is already a project called {name}. Choose another name.")
    project = _create(founder, name, annotators=annotators, team_size_known=True)
    project.memberships.create(user=founder, role=Role.ADMIN)
    return project


def change_settings(admin: Membership, **values: Any) -> Project:
    """A new number of annotators applies to every unfinished video, and other settings to later results."""
    project, job = admin.project, None
    with transaction.atomic():
        project.refresh_from_db()
        before = _queue_settings(project)
        changes = {field: value for field, value in values.items() if getattr(project, field) != value}
        for field, value in changes.items():
            setattr(project, field, value)
        project.team_size_known |= "annotators" in values
        project.save()
        if changes:
            moved = [name for name in before if getattr(project, name) != before[name]]
            entry = audit.record(admin.user, "changed-settings", project, **changes, to_apply=moved)
            job = queueing.renew(Job.Kind.SETTINGS, project.pk, entry.pk) if moved else None
    if job:
        long_writes.begin(job, apply_settings)
    return project


def apply_settings(entry_id: int, on_progress: queueing.OnProgress) -> None:
    """Brings waiting work into line with the settings that a change named, as they stand at each step."""
    entry = AuditEntry.objects.get(pk=entry_id)
    project, names = Project.objects.get(pk=entry.project_id or 0), entry.detail["to_apply"]
    for index, name in enumerate(names):
        advance = long_writes.part(on_progress, index, len(names))
        if name == "hold_flagged":
            batches.rerank_flagged(project, advance)
        elif name == "uncertain_first":
            prelabels.reorder(project, advance)
        else:
            _resize(project, name, advance)


@transaction.atomic
def change_guidelines(admin: Membership, text: str) -> None:
    project = admin.project
    project.refresh_from_db()
    text = text.replace("\r\n", "\n").strip()
    if text != current_guidelines(project).text:
        project.guidelines_version += 1
        project.save(update_fields=["guidelines_version"])
        project.guidelines.create(version=project.guidelines_version, text=text, author=admin.user)
        note_guidelines_seen(admin, project.guidelines_version)
        audit.record(admin.user, "changed-guidelines", project, version=project.guidelines_version)


def note_guidelines_seen(member: Membership, version: int) -> None:
    version = min(version, member.project.guidelines_version)
    Membership.objects.filter(pk=member.pk, guidelines_seen__lt=version).update(guidelines_seen=version)


def _queue_settings(project: Project) -> dict[str, object]:
    sizes = [kind.people_setting for kind in work_kinds().values() if kind.people_setting]
    return {
        name: getattr(project, name) for name in (*sizes, "skip_settled", "hold_flagged", "uncertain_first")
    }


def _resize(project: Project, setting: str, on_progress: queueing.OnProgress) -> None:
    kinds = [
        kind
        for kind in work_kinds().values()
        if kind.people_setting == setting or (kind.can_settle_early and setting == "skip_settled")
    ]
    for index, kind in enumerate(kinds):
        _resize_kind(project, kind.name, long_writes.part(on_progress, index, len(kinds)))


def _resize_kind(project: Project, name: str, on_progress: queueing.OnProgress) -> None:
    """Resizes the items nearest completion first, before anyone can finish them with the old number."""
    kind = work_kinds()[name]

    def resize(pks: list[int]) -> None:
        project.refresh_from_db()
        if kind.can_settle_early and project.skip_settled:
            last_answers.fit(project.pk, name, pks)
        else:
            slots.resize(project.pk, name, pks, getattr(project, kind.people_setting))

    unfinished = project.items.filter(kind=name, state__in=Item.QUEUED).exclude(kind.never_resized)
    if not (kind.can_settle_early and project.skip_settled):
        unfinished = unfinished.exclude(slots=getattr(project, kind.people_setting))
    long_writes.over_rows(unfinished.order_by("rank", "missing", "-doubt", "id"), resize, on_progress)


def _create(founder: User | None, name: str, **fields: Any) -> Project:
    title = name.capitalize() if name == DEFAULT_PROJECT else printable(name.strip())
    project = Project.objects.create(slug=slug_of(name), name=title, **fields)
    text = (settings.FIXTURES_DIR / "guidelines.md").read_text(encoding="utf-8").strip()
    project.guidelines.create(version=1, text=text)
    taxonomy.add_defaults(project)
    audit.record(founder, "created-project", project)
    return project
