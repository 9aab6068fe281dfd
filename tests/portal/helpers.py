import base64
import json
import re

from django.conf import settings
from django.test import Client

from portal.jobs import lifecycle
from portal.jobs.models import Job
from portal.jobs.work import perform
from portal.scenes.adding import add_video
from portal.scenes.models import Purpose
from portal.teams.accounts import add_user, issue_token
from portal.watch.looking import look
from portal.watch.models import Folder
from portal.watch.scoring import score_new
from portal.watch.taking import take_due
from tests.support.server import PASSWORD
from xvad_engine.video.footage import Footage

TUS = {"Tus-Resumable": "1.0.0"}


class Person:
    def __init__(self, email, team, role):
        self.user, _ = add_user(email, PASSWORD, team.name, role)
        self.browser = Client()
        self.browser.force_login(self.user)
        self.token = issue_token(self.user, "tests")
        self.api = Client(headers={"Authorization": f"Bearer {self.token}"})

    def page(self, path):
        response = self.browser.get(path, follow=True)
        assert response.status_code == 200
        return response.text

    def submit(self, path, **data):
        """The page that a form leads to."""
        response = self.browser.post(path, data, follow=True)
        assert response.status_code == 200
        return response.text

    def send(self, path, **fields):
        """As a page's script does. Lists go as JSON."""
        return self.browser.post(
            path, {k: json.dumps(v) if isinstance(v, list) else v for k, v in fields.items()}
        )

    def judge(self, alarm, verdict, was=""):
        """The conflicts."""
        return self.send(
            "/alarms/verdicts", verdicts=[{"id": alarm.pk, "verdict": verdict, "was": was}]
        ).json()["conflicts"]

    def get(self, path, **params):
        return self.api.get(f"/api/v1{path}", params)

    def post(self, path, **body):
        return self.api.post(f"/api/v1{path}", body, content_type="application/json")

    def patch(self, path, **body):
        return self.api.patch(f"/api/v1{path}", body, content_type="application/json")

    def begin(self, path, name, length, purpose="test", **more):
        """A tus upload, as a page starts it."""
        pairs = {"filename": name, "purpose": purpose, **more}
        metadata = ",".join(
            f"{key} {base64.b64encode(str(value).encode()).decode()}" for key, value in pairs.items()
        )
        return self.browser.post(
            path, headers=TUS | {"Upload-Length": str(length), "Upload-Metadata": metadata}
        )

    def append(self, url, offset, data, **more):
        headers = TUS | {"Upload-Offset": str(offset)}
        return self.browser.patch(url, data, "application/offset+octet-stream", headers=headers, **more)

    def drop(self, path, file, purpose="test", **more):
        """The whole of a file. Gives the upload's address, and what became of it."""
        url = self.begin(path, file.name, file.stat().st_size, purpose, **more)["Location"]
        self.append(url, 0, file.read_bytes())
        return url, self.browser.get(url).json()

    def upload(self, scene, path, purpose, **more):
        with path.open("rb") as file:
            return self.api.post(
                f"/api/v1/scenes/{scene.pk}/videos", {"file": file, "purpose": purpose, **more}
            )


def add(scene, path, purpose, name=None):
    return add_video(scene, None, Footage(name or path.name, str(path)), Purpose(purpose))[0]


def run_next(**lookup):
    """Do what a worker would with the next ready job, in this process. Labelling has to be asked for."""
    ready = Job.objects.ready() if "kind" in lookup else Job.objects.ready().exclude(kind="label")
    job = ready.filter(**lookup).in_turn().first()
    if job is not None:
        perform(lifecycle.claim(job.pk), lambda fraction: None)
        job.refresh_from_db()
    return job


def run_jobs(**lookup):
    for _ in range(200):
        if run_next(**lookup) is None:
            return
    raise AssertionError("the jobs never end")


def do_rounds():
    """What a worker does about watched folders, short of running the jobs."""
    for folder in Folder.objects.filter(scene__binned_at=None):
        look(folder)
    take_due()
    score_new()


def stored_files():
    return {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


def listed(page):
    """The ids of the alarms on a page, in order."""
    return [int(pk) for pk in re.findall(r'class="alarm" data-id="(\d+)"', page)]
