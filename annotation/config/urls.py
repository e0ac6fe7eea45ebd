from django.urls import include, path

urlpatterns = [
    path("api/", include("annotation.api.urls")),
    path("", include("annotation.views.urls")),
]
handler400 = "annotation.views.errors.bad_request"
handler404 = "annotation.views.errors.not_found"
handler500 = "annotation.views.errors.server_error"
