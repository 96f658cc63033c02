"""A task's page: its progress, and then its result."""

from fastapi import APIRouter
from starlette.responses import Response

from hrmatch.web.pages.page import AnyPage

router = APIRouter()


@router.get("/tasks/{id}")
def task_page(page: AnyPage, id: str) -> Response:
    task = page.service.tasks.find(id)
    return task.show(page, task) if task.is_done and task.show else page.render("task.html", task=task)


@router.get("/tasks/{id}/progress")
def task_progress(page: AnyPage, id: str) -> Response:
    """Empty once the task is done."""
    task = page.service.tasks.find(id)
    return Response(status_code=204) if task.is_done else page.render("progress.html", task=task)


@router.post("/tasks/{id}/stop")
def stop_task(page: AnyPage, id: str) -> Response:
    page.service.tasks.find(id).stopping = True
    return page.redirect(f"/tasks/{id}")
