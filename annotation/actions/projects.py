"""Making projects and changing their settings."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.text import slugify

from annotation.actions import audit, slots
from annotation.core.errors import Forbidden, InvalidInput
from annotation.core.text import printable
from annotation.models import Item, Kind, Membership, Project, Role, User
from annotation.queries.people import current_guidelines, may_create_projects

DEFAULT_PROJECT = "default"
BATCH = 5000


def slug_of(name: str) -> str:
    slug = slugify(name, allow_unicode=True)
    if not slug or max(len(slug), len(name)) > 80:
        raise InvalidInput(
            "A project's name needs a letter or a digit, and can be at most 80 characters long."
        )
    return slug


@transaction.atomic
def ensure_project(name: str, **fields: Any) -> Project:
    """For the terminal, whose user may do anything."""
    return Project.objects.filter(slug=slug_of(name)).first() or _create(None, name, **fields)


@transaction.atomic
def create_project(founder: User, name: str, annotators: int) -> Project:
    if not may_create_projects(founder):
        raise Forbidden("Only someone who is an admin of a project can create another.")
    if Project.objects.filter(slug=slug_of(name)).exists():
        raise InvalidInput(f"There is already a project called {name}. Choose another name.")
    project = _create(founder, name, annotators=annotators, team_size_known=True)
    project.memberships.create(user=founder, role=Role.ADMIN)
    return project


@transaction.atomic
def change_settings(admin: Membership, **values: Any) -> Project:
    """The number of annotators applies to every unfinished video; other settings to results to come."""
    project = admin.project
    project.refresh_from_db()
    changes = {field: value for field, value in values.items() if getattr(project, field) != value}
    for field, value in changes.items():
        setattr(project, field, value)
    project.team_size_known |= "annotators" in values
    project.save()
    if "annotators" in changes:
        unfinished = project.items.filter(kind=Kind.BOUNDARIES).exclude(state=Item.State.COMPLETE)
        pks = list(unfinished.select_for_update().values_list("pk", flat=True))
        for start in range(0, len(pks), BATCH):
            slots.resize(project.pk, pks[start : start + BATCH], project.annotators)
    if changes:
        audit.record(admin.user, "changed-settings", project, **changes)
    return project


@transaction.atomic
def change_guidelines(admin: Membership, text: str) -> None:
    project = admin.project
    project.refresh_from_db()
    text = text.replace("\r\n", "\n").strip()
    if text != current_guidelines(project).text:
        project.guidelines_version += 1
        project.save(update_fields=["guidelines_version"])
        project.guidelines.create(version=project.guidelines_version, text=text, author=admin.user)
        audit.record(admin.user, "changed-guidelines", project, version=project.guidelines_version)


def _create(founder: User | None, name: str, **fields: Any) -> Project:
    title = name.capitalize() if name == DEFAULT_PROJECT else printable(name.strip())
    project = Project.objects.create(slug=slug_of(name), name=title, **fields)
    text = (settings.FIXTURES_DIR / "guidelines.md").read_text(encoding="utf-8").strip()
    project.guidelines.create(version=1, text=text)
    audit.record(founder, "created-project", project)
    return project
