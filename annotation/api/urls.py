from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from annotation.api import exports, people, projects, uploads, videos, work

app_name = "api"

in_project = [
    path("", projects.detail, name="project"),
    path("guidelines/", projects.guidelines, name="guidelines"),
    path("progress/", projects.progress, name="progress"),
    path("blocked/", projects.blocked, name="blocked"),
    path("retry/", projects.retry, name="retry"),
    path("queues/<str:kind>/", work.size, name="queue"),
    path("work/", work.mine, name="my-work"),
    path("videos/", videos.search, name="videos"),
    path("uploads/", uploads.collection, name="uploads"),
    path("members/", people.collection, name="members"),
    path("members/<int:member_id>/", people.change, name="member"),
    path("members/<int:member_id>/link/", people.link, name="link"),
    path("exports/", exports.collection, name="exports"),
    path("exports/<uuid:uuid>/<str:part>", exports.file, name="export-file"),
]
urlpatterns = [
    path("queues/<str:kind>/claim/", work.claim, name="claim"),
    path("assignments/<int:assignment_id>/", work.detail, name="assignment"),
    path("assignments/<int:assignment_id>/submit/", work.submit, name="submit"),
    path("assignments/<int:assignment_id>/draft/", work.draft, name="draft"),
    path("assignments/<int:assignment_id>/renew/", work.renew, name="renew"),
    path("assignments/<int:assignment_id>/skip/", work.skip, name="skip"),
    path("videos/<uuid:uuid>/", videos.detail, name="video"),
    path("videos/<uuid:uuid>/frames/", videos.frames, name="frames"),
    path("videos/<uuid:uuid>/report/", videos.report, name="report"),
    path("videos/<uuid:uuid>/restore/", videos.restore, name="restore"),
    path("videos/<uuid:uuid>/remove/", videos.remove, name="remove"),
    path("videos/<uuid:uuid>/reopen/", videos.reopen, name="reopen"),
    path("videos/<uuid:uuid>/files/<str:part>", videos.file, name="video-file"),
    path("uploads/<int:intake_id>/", uploads.piece, name="upload"),
    path("projects/", projects.collection, name="projects"),
    path("projects/<str:slug>/", include(in_project)),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
]
