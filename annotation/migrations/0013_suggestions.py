import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0012_pool"),
    ]

    operations = [
        migrations.CreateModel(
            name="Appearance",
            fields=[
                (
                    "media",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="appearance",
                        serialize=False,
                        to="annotation.media",
                    ),
                ),
                ("pending", models.BooleanField(default=True)),
                ("look_alikes", models.JSONField(default=list)),
                ("packed", models.BinaryField()),
            ],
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
            ],
        ),
        migrations.CreateModel(
            name="KeepScore",
            fields=[
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="keep_score",
                        serialize=False,
                        to="annotation.video",
                    ),
                ),
                ("number", models.PositiveIntegerField(null=True)),
                ("trust", models.FloatField(default=1)),
                ("lean", models.FloatField(default=0)),
                ("description", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Rejection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=60)),
                ("start_us", models.BigIntegerField()),
                ("end_us", models.BigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="StoredHead",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=60)),
                ("number", models.PositiveIntegerField(default=0)),
                ("outcome", models.TextField(blank=True)),
                ("learnt_from", models.JSONField(default=list)),
                ("weights", models.JSONField(null=True)),
                ("phrases", models.JSONField(null=True)),
                ("wording", models.JSONField(null=True)),
                ("tried", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="TrackRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=60)),
                ("model", models.TextField()),
                ("is_local", models.BooleanField(default=True)),
                ("status", models.CharField(default="unproven", max_length=16)),
                ("leads", models.BooleanField(default=False)),
                ("trial", models.JSONField(null=True)),
                ("contest", models.JSONField(null=True)),
                ("awaited", models.PositiveIntegerField(default=0)),
                ("uptake", models.JSONField(default=dict)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="suggestion",
            name="one_suggestion",
        ),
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
            model_name="suggestion",
            name="edition",
            field=models.CharField(blank=True, default="", max_length=16),
        ),
        migrations.AddField(
            model_name="suggestion",
            name="is_copy",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="video",
            name="pooled",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="suggestion",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="suggestions",
                related_query_name="suggestion",
                to="annotation.item",
            ),
        ),
        migrations.AddConstraint(
            model_name="suggestion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_copy", False)), fields=("item", "model"), name="one_suggestion"
            ),
        ),
        migrations.AddField(
            model_name="importedpart",
            name="author",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="importedpart",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.project"
            ),
        ),
        migrations.AddField(
            model_name="keepscore",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="keep_scores",
                to="annotation.project",
            ),
        ),
        migrations.AddField(
            model_name="rejection",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="rejection",
            name="video",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotation.video",
            ),
        ),
        migrations.AddField(
            model_name="storedhead",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="heads",
                to="annotation.project",
            ),
        ),
        migrations.AddField(
            model_name="trackrecord",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="track_records",
                to="annotation.project",
            ),
        ),
        migrations.AddIndex(
            model_name="keepscore",
            index=models.Index(fields=["project", "number", "video", "trust", "lean"], name="keep_scores"),
        ),
        migrations.AddConstraint(
            model_name="rejection",
            constraint=models.UniqueConstraint(
                fields=("video", "user", "key", "start_us", "end_us"), name="one_rejection"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedhead",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_head"),
        ),
        migrations.AddConstraint(
            model_name="trackrecord",
            constraint=models.UniqueConstraint(fields=("project", "key", "model"), name="one_track_record"),
        ),
    ]
