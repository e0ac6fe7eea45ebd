from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from annotation.views import accounts, attention, exports, people, projects, videos, work

in_project = [
    path("", projects.overview, name="overview"),
    path("annotate/", work.annotate, name="annotate"),
    path("review/", work.review, name="review"),
    path("my-work/", work.mine, name="my-work"),
    path("videos/", videos.index, name="videos"),
    path("add/", videos.add, name="add"),
    path("guidelines/", projects.guidelines, name="guidelines"),
    path("settings/", projects.configure, name="settings"),
    path("people/", people.index, name="people"),
    path("people/<int:member_id>/", people.change, name="member"),
    path("people/<int:member_id>/link/", people.link, name="link"),
    path("attention/", attention.index, name="attention"),
    path("attention/retry/", attention.retry, name="retry"),
    path("export/", exports.index, name="exports"),
]
urlpatterns = [
    path("", projects.home, name="home"),
    path("healthz", projects.healthz, name="healthz"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign-out"),
    path("join/<str:secret>/", accounts.join, name="join"),
    path("account/", accounts.account, name="account"),
    path("projects/", projects.index, name="projects"),
    path("p/<str:slug>/", include(in_project)),
    path("videos/<uuid:uuid>/", videos.detail, name="video"),
    path("videos/<uuid:uuid>/reopen/", videos.reopen, name="reopen"),
    path("videos/<uuid:uuid>/hold/", videos.hold, name="hold"),
]
