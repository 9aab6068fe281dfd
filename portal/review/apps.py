from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "portal.review"

    def ready(self) -> None:
        from portal.review.deciding import refresh_assignee
        from portal.teams.members import judging_changed

        judging_changed.connect(refresh_assignee)
