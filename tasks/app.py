"""Import this after Django has started."""

from celery import Celery

from portal.jobs.broker import TASK, celery_config
from portal.jobs.runner import Runner


def create_app(runner: Runner) -> Celery:
    app = Celery("xvad", fixups=[], config_source=celery_config())

    @app.task(name=TASK)
    def run_job(job_id: int) -> None:
        runner.run()

    return app
