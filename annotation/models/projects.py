from django.db import models
from django.db.models import Q

from annotation.core.consensus import DEFAULT_TOLERANCE_MS, USUAL_ANNOTATORS, ReviewPolicy
from annotation.core.limits import MAX_ANNOTATORS

REVIEW_POLICIES = [
    (ReviewPolicy.CONTESTED.value, "Contested results"),
    (ReviewPolicy.ALL.value, "Every result"),
    (ReviewPolicy.NONE.value, "None"),
]


class Project(models.Model):
    slug = models.SlugField(unique=True, max_length=80, allow_unicode=True)
    name = models.CharField(max_length=80)
    annotators = models.PositiveSmallIntegerField(default=USUAL_ANNOTATORS)
    tolerance_ms = models.PositiveIntegerField(default=DEFAULT_TOLERANCE_MS)
    review_policy = models.CharField(max_length=16, choices=REVIEW_POLICIES, default="contested")
    show_results = models.BooleanField(default=False)
    team_size_known = models.BooleanField(default=False)
    guidelines_version = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="project_annotators", condition=Q(annotators__range=(1, MAX_ANNOTATORS))
            )
        ]


class Guidelines(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    author = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="guidelines_version", fields=["project", "version"])]
