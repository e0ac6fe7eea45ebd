from django.db import models
from django.db.models import Q

from annotation.core.boundaries.consensus import DEFAULT_TOLERANCE_MS, USUAL_ANNOTATORS, ReviewPolicy
from annotation.core.limits import MAX_ANNOTATORS, MAX_NAME_CHARACTERS

REVIEW_POLICIES = [
    (ReviewPolicy.CONTESTED.value, "Contested results"),
    (ReviewPolicy.ALL.value, "Every result"),
    (ReviewPolicy.NONE.value, "None"),
]


class _WithoutStaging(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(staging=False)


class Project(models.Model):
    slug = models.SlugField(unique=True, max_length=MAX_NAME_CHARACTERS, allow_unicode=True)
    name = models.CharField(max_length=MAX_NAME_CHARACTERS)
    annotators = models.PositiveSmallIntegerField(default=USUAL_ANNOTATORS)
    triage_annotators = models.PositiveSmallIntegerField(default=1)  # a held-out video always gets three
    question_annotators = models.PositiveSmallIntegerField(null=True)  # none: as many as for boundaries
    voters = models.PositiveSmallIntegerField(null=True)  # per benchmark item or model output; likewise
    tolerance_ms = models.PositiveIntegerField(default=DEFAULT_TOLERANCE_MS)
    review_policy = models.CharField(max_length=16, choices=REVIEW_POLICIES, default="contested")
    show_results = models.BooleanField(default=False)
    team_size_known = models.BooleanField(default=False)
    guidelines_version = models.PositiveIntegerField(default=1)
    stop_early = models.BooleanField(default=False)  # once a majority has rejected a video
    skip_settled = models.BooleanField(default=False)  # nobody is asked what a majority has settled
    caption_review_percent = models.PositiveSmallIntegerField(default=100)  # the least, for each captioner
    hold_flagged = models.BooleanField(default=False)  # until an admin has looked
    gold_percent = models.PositiveSmallIntegerField(default=0)  # hidden checks, in triage and boundaries
    suggest = models.BooleanField(default=True)  # people see the segmenter's boundaries and camera moves
    uncertain_first = models.BooleanField(default=False)
    retrain_hour = models.PositiveSmallIntegerField(null=True, default=2)  # in UTC; none for never
    # What a release says of itself.
    description = models.TextField(blank=True)
    licence = models.TextField(blank=True)  # of the annotations
    credit = models.TextField(blank=True)
    # A large import fills a project of its own in short transactions, and then moves its videos at once.
    staging = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = _WithoutStaging()
    with_staging = models.Manager["Project"]()

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="project_annotators", condition=Q(annotators__range=(1, MAX_ANNOTATORS))
            )
        ]

    @property
    def is_demo(self) -> bool:
        return self.slug == "demo-with-simulated-annotators"

    @property
    def question_slots(self) -> int:
        return self.question_annotators or self.annotators

    @property
    def voter_slots(self) -> int:
        return self.voters or self.annotators


class Guidelines(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    author = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="guidelines_version", fields=["project", "version"])]
