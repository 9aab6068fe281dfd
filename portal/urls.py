from allauth.account import views as allauth
from django.urls import path

from portal.api.routes import api
from portal.health import healthz
from portal.jobs import views as jobs
from portal.review import object_views
from portal.review import views as review
from portal.scenes.views import footage, home, media, scene, video
from portal.teams.views import account, join, team

urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("api/v1/", api.urls),
    # Accounts and teams
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/password/", allauth.password_change, name="account_change_password"),
    path("account", account.account, name="account"),
    path("account/tokens", account.create_token, name="create_token"),
    path("account/tokens/<int:pk>/revoke", account.revoke_token, name="revoke_token"),
    path("join/<str:secret>", join.join, name="join"),
    path("teams", team.create, name="create_team"),
    path("teams/<int:pk>", team.team, name="team"),
    path("teams/<int:pk>/rename", team.rename, name="rename_team"),
    path("teams/<int:pk>/invite", team.invite, name="invite"),
    path("teams/<int:pk>/scenes", home.create_scene, name="create_scene"),
    path("teams/<int:pk>/demo", home.create_demo, name="create_demo"),
    path("teams/<int:pk>/scan", footage.scan_clip, name="scan_clip"),
    path("invitations/<int:pk>/revoke", team.revoke, name="revoke_invitation"),
    path("members/<int:pk>/role", team.change_role, name="change_role"),
    path("members/<int:pk>/remove", team.remove, name="remove_member"),
    # Scenes and footage
    path("scenes/<int:pk>", review.alarms, name="scene"),
    path("scenes/<int:pk>/footage", footage.footage, name="footage"),
    path("scenes/<int:pk>/upload", footage.upload, name="upload"),
    path("scenes/<int:pk>/history", scene.history, name="history"),
    path("scenes/<int:pk>/settings", scene.settings, name="settings"),
    path("scenes/<int:pk>/settings/save", scene.save_settings, name="save_settings"),
    path("scenes/<int:pk>/delete", scene.delete, name="delete_scene"),
    path("videos/<int:pk>", video.video, name="video"),
    path("videos/<int:pk>/purpose", footage.change_purpose, name="change_purpose"),
    path("videos/<int:pk>/delete", footage.delete, name="delete_video"),
    path("videos/<int:pk>/player", video.player, name="player"),
    path("videos/<int:pk>/play", media.play, name="play"),
    path("videos/<int:pk>/clips/<int:frame>.mp4", media.clip, name="clip"),
    path("videos/<int:pk>/frames/<int:frame>.jpg", media.still, name="still"),
    path("videos/<int:pk>/original", media.original, name="original"),
    path("results/<int:pk>/scores.csv", media.scores, name="scores"),
    path("results/<int:pk>/trace.json", media.trace, name="trace"),
    # Jobs
    path("workers", jobs.list_workers, name="workers"),
    path("scenes/<int:pk>/status", jobs.status, name="status"),
    path("scenes/<int:pk>/fit", jobs.fit, name="fit"),
    path("scenes/<int:pk>/score", jobs.score, name="score"),
    path("scenes/<int:pk>/scan", jobs.scan, name="scan"),
    path("jobs/<int:pk>/cancel", jobs.cancel, name="cancel_job"),
    path("jobs/<int:pk>/retry", jobs.retry, name="retry_job"),
    # Review
    path("videos/<int:pk>/objects", object_views.label_frame, name="label_frame"),
    path("videos/<int:pk>/frames/<int:frame>/objects", object_views.frame_objects, name="frame_objects"),
    path("alarms/<int:pk>", review.alarm, name="alarm"),
    path("alarms/<int:pk>/comments", review.comment, name="comment"),
    path("alarms/<int:pk>/verdict", review.verdict, name="verdict"),
]
handler404 = "portal.api.routes.not_found"
