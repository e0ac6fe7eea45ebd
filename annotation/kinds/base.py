"""What a kind of work declares, with defaults that suit a small one.

docs/develop/add-a-kind-of-work.md has a whole example.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import Model, Q
from rest_framework import serializers as s

from annotation.actions import audit
from annotation.actions.jobs import queueing
from annotation.api.base import read
from annotation.core.boundaries.consensus import bare_majority
from annotation.core.limits import MAX_NOTE_CHARACTERS
from annotation.models import Assignment, Decision, Item, Job, Membership, Milestone, Project, Role, Video
from annotation.queries.listing import total_of
from annotation.queries.pool.files import is_preparing
from annotation.queries.projects import Progress, QueueSize, arriving
from annotation.queries.videos.video_list import count_with_status
from annotation.queries.work.exposure import left_to_other_reviewers
from annotation.queries.work.work_queue import count_takeable, offered_counts

Content = dict[str, Any]  # an answer or a draft, as JSON
Action = Decision.Action


class WorkKind:
    # Every kind states these.
    name: str  # stored with its items, and its queue's name in the API
    body: type[s.Serializer]  # the fields of an answer
    template: str  # of its workspace
    script: str  # the JavaScript module that the workspace loads, as a static path
    verb: str  # completes "Nothing left for you to"
    start: str  # on the button that opens its workspace
    waiting: str  # follows the number of items on its card, as in "12 to rate"

    # Who does the work, and when.
    role = Role.ANNOTATOR
    people = 1  # for each item
    people_setting = ""  # an attribute of the project, which then gives the number in place of `people`
    never_resized = Q()  # the items that keep their size when that setting changes
    opens_at: Milestone | None = None  # without one, its feature opens the items with `slots.open_item`

    # How the pages show it.
    page = ""  # its workspace's address in a project, and that route's name; by default `name`
    title = ""  # of its workspace and its tab; by default `name` in words
    has_tab = True
    noun = "video"  # what people call one of its items
    comes = ""  # tells someone whose queue is empty when work arrives
    subject = ""  # names it among the reviews, and a benchmark's kind in My work
    feedback_page = ""  # the route that My work links to, for an assignment that is submitted
    claims_with_page = True  # the workspace arrives with its first assignment, and starts to load the video

    # What a claim's reply has besides the video: the value of `details`, serialized under this key.
    details_key = ""
    details_serializer: type[s.Serializer] | None = None

    # What few kinds need.
    is_review = False
    is_benchmark = False  # its items are about a benchmark item or a model output, and not the dataset
    is_personal = False  # each person gets their own item on a gold video, so none can stall
    has_queue = True  # people can ask for it by its name
    hidden_check = ""  # the kind that is sometimes handed out in place of this one
    locks_answer = False  # people answer a question before they may see the whole video
    max_leases = 2  # that one person holds: the item on the screen, and those that are loaded ahead
    nearest_completion_first = True  # otherwise only an item's rank, its doubt and its age order the queue
    can_settle_early = False  # with `skip_settled`, people beyond a majority are asked until `is_settled`
    can_take_back = False  # people may withdraw an answer, even once its item is complete
    voidable_in: type[Model] | None = None  # its table of answers, if a rework can void them

    def __init__(self) -> None:
        self.page = self.page or str(self.name)
        self.title = self.title or self.name.replace("-", " ").capitalize()

    # Opening items

    def people_for(self, video: Video) -> int:
        people = self._everyone(video.project)
        return bare_majority(people) if self.settles_early(video) else people

    def most_people(self, item: Item) -> int:
        """With `can_settle_early`: how many are asked if the item stays unsettled."""
        return self._everyone(item.video.project)

    def settles_early(self, video: Video) -> bool:
        """Held-out videos get every answer, so that agreement and models are measured on whole rounds."""
        return self.can_settle_early and video.project.skip_settled and not video.held_out

    def _everyone(self, project: Project) -> int:
        return int(getattr(project, self.people_setting)) if self.people_setting else self.people

    def enough_people(self, project: Project) -> int | None:
        """If an item closes by itself once everyone has answered, the fewest answers with which it does."""
        return None

    def wants(self, video: Video) -> bool:
        """Whether a video that has reached `opens_at` gets an item. A video can become final repeatedly."""
        return video.has_files and not video.items.filter(kind=self.name).exists()

    # Handing them out

    def kept_for_others(self, project_id: int, user_id: int) -> Q:
        """The items that this person is not offered. Use the ids only as values in filters."""
        return Q()

    def offered_last(self, user_id: int) -> Q:
        """The items that this person gets only when no other is left. Use the id only in filters."""
        return Q()

    def next_sent_back(self, member: Membership, passing: int) -> Item | None:
        """An item that this person should get before any that is new to them."""
        return None

    def begin(self, assignment: Assignment) -> None:
        """Runs on a new lease before it is saved, and may fill in its draft."""

    def details(self, assignment: Assignment) -> object:
        return None

    def disguise(self, item: Item) -> Content:
        """The values that replies give in place of the item's own."""
        return {}

    def disguise_video(self, video: Video) -> Content:
        """The same for its video."""
        return {}

    # Answering. The caller holds the transaction.

    def validated(self, assignment: Assignment, sent: Content, submitting: bool) -> Content:
        """A draft may lack fields that `body` requires."""
        content = read(self.body, sent, partial=not submitting)
        return self.check(assignment, content) if submitting else self.check_draft(assignment, content)

    def check_draft(self, assignment: Assignment, content: Content) -> Content:
        """Applies the rules that `body` cannot state. Gives what to store, or raises `InvalidInput`."""
        return content

    def check(self, assignment: Assignment, content: Content) -> Content:
        """The same for an answer that is submitted."""
        return self.check_draft(assignment, content)

    def record(self, assignment: Assignment, content: Content) -> None:
        """Writes the audit entry and any rows of its own. The answer then goes in `Assignment.submitted`."""
        audit.record(assignment.user, "worked", assignment.item.video, kind=self.name)

    def check_take_back(self, assignment: Assignment) -> None:
        """With `can_take_back`: raises `Conflict` if it is too late to withdraw this answer."""

    def take_back(self, assignment: Assignment) -> None:
        """With `can_take_back`: undoes what followed from an answer, whose slot is now a lease again."""

    def is_settled(self, item: Item) -> bool:
        """With `can_settle_early`: whether no further answer could change the item's result."""
        return False

    def proceed(self, item: Item) -> None:
        """Runs after an answer that leaves the item unfinished."""

    def complete(self, item: Item) -> None:
        """Runs once the item has all its answers. A job may run it a second time."""

    def complete_later(self, project_id: int, item_ids: Sequence[int]) -> None:
        """Queues `complete` for the items that an admin finished by asking for fewer answers."""
        queueing.enqueue(Job.Kind.MAJORITY, project_id, item_ids)

    # Pages

    @property
    def tag(self) -> str:
        """Tells its items from those of other kinds, in My work and in the list of stalled items."""
        return self.name.removesuffix("-review")

    def summary(self, content: Content) -> str:
        """An answer or a draft in a few words, for My work."""
        return ", ".join(f"{key}: {value}" for key, value in content.items()).capitalize()

    def setup(self, member: Membership) -> Content:
        """What its script needs to know, besides what every workspace is told."""
        return {}

    def redirects_to(self, member: Membership) -> "WorkKind | None":
        """The kind whose workspace opens instead, when this one has no work."""
        return None

    def available(self, member: Membership) -> int:
        """The number of items that this person holds or could take."""
        return count_takeable(member, self.name)

    def queue_size(self, member: Membership) -> QueueSize:
        mine, offered = self.available(member), total_of(offered_counts(member.project_id, self.name))
        coming = arriving(member.project) if self.opens_at in (Milestone.POOLED, Milestone.ADDED) else 0
        if self.opens_at == Milestone.ADDED and not mine and is_preparing(member.project):
            coming += count_with_status(member.project, Video.Stage.PREPARING)
        return QueueSize(mine, 0 if self.is_personal else max(offered - mine, 0), coming)

    def overview_card(self, member: Membership, progress: Progress) -> QueueSize | None:
        """By default the overview has a card for it while this person has some to do."""
        size = self.queue_size(member) if self.name in progress.answers_left else None
        return size if size and size.available else None


class DecisionSerializer(s.Serializer):
    decision = s.ChoiceField([*Action.values, "discard"], required=False, help_text="For a review or a vote.")
    note = s.CharField(required=False, allow_blank=True, max_length=MAX_NOTE_CHARACTERS)


class Review(WorkKind):
    """A reviewer's decision on other people's answers."""

    role = Role.REVIEWER
    is_review = True
    has_tab = False
    title = "Review"
    verb = "review"
    reviewed = "about"  # the path from its item to the item whose answers are reviewed

    def kept_for_others(self, project_id: int, user_id: int) -> Q:
        return left_to_other_reviewers(self.reviewed, project_id, user_id)
