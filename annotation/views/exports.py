from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.actions.exports import request_export
from annotation.core.answers import Verdict
from annotation.models import Job, Membership, Role
from annotation.queries.exports import LEFT_OUT, exports
from annotation.queries.jobs import unfinished_jobs
from annotation.queries.progress import count_by_status
from annotation.views.common import page_of, project_view, show


@project_view(Role.ADMIN, "GET POST")
def index(request: HttpRequest, admin: Membership) -> HttpResponse:
    if request.method == "POST":
        request_export(admin, partial=True)
        return redirect("exports", admin.project.slug)
    counts = count_by_status(admin.project)
    return show(
        request,
        admin,
        "exports/index.html",
        ready=counts[Verdict.MULTI],
        final=sum(counts[verdict] for verdict in Verdict),
        left_out=[(status, reason, counts[status]) for status, reason in LEFT_OUT.items() if counts[status]],
        working=unfinished_jobs(admin.project, Job.Kind.EXPORT).exists(),
        page=page_of(request, exports(admin)),
    )
