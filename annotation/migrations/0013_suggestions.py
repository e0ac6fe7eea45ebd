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
            model_name="video",
            name="pooled",
            field=models.BooleanField(default=False),
        ),
    ]
