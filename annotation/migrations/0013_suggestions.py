import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0012_pool"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="breaks_tie",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="filterset",
            name="blank_by_default",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="fingerprint",
            name="failed_on",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="segmenter",
            name="revision",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="suggestion",
            name="details",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="video",
            name="pooled",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="ImportedPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("of_files", models.BooleanField(default=False)),
                ("rows", models.JSONField(default=dict)),
                ("infos", models.JSONField(default=dict)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.project"
                    ),
                ),
            ],
        ),
    ]
