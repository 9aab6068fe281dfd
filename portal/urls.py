from django.urls import include, path

from portal.api.routes import api
from portal.clock import views as clock
from portal.hooks import views as hooks
from portal.jobs import views as jobs
from portal.keeping import views as keeping
from portal.measure import views as measure
from portal.morning import views as morning
from portal.review.views import actions, alarm, exports, inbox, news, objects, player
from portal.scenes.views import footage, home, media, scene, video
from portal.teach import views as teach
from portal.teams.views import account, audit, join, team
from portal.uploads import views as uploads

urlpatterns = [
    path("", home.home, name="home"),
    path("api/v1/", api.urls),
    # Accounts and teams
    path("accounts/", include("portal.teams.urls")),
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
    path("teams/<int:pk>/scan", uploads.begin_scan, name="scan_clip"),
    path("invitations/<int:pk>/revoke", team.revoke, name="revoke_invitation"),
    path("members/<int:pk>/role", team.change_role, name="change_role"),
    path("members/<int:pk>/remove", team.remove, name="remove_member"),
    path("teams/<int:pk>/audit", audit.log, name="audit"),
    path("teams/<int:pk>/audit.csv", audit.export, name="export_audit"),
    path("teams/<int:pk>/webhooks", hooks.webhooks, name="webhooks"),
    path("teams/<int:pk>/webhooks/add", hooks.add, name="add_webhook"),
    path("webhooks/<int:pk>", hooks.deliveries, name="webhook"),
    path("webhooks/<int:pk>/test", hooks.test, name="test_webhook"),
    path("webhooks/<int:pk>/resume", hooks.resume, name="resume_webhook"),
    path("webhooks/<int:pk>/delete", hooks.delete, name="delete_webhook"),
    path("deliveries/<int:pk>/resend", hooks.resend, name="resend"),
    # Keeping and deleting
    path("scenes/<int:pk>/delete", keeping.delete, {"kind": "scene"}, name="delete_scene"),
    path("videos/<int:pk>/delete", keeping.delete, {"kind": "video"}, name="delete_video"),
    path("scenes/<int:pk>/retention", keeping.set_retention, name="set_retention"),
    path("teams/<int:pk>/bin", keeping.show_bin, name="bin"),
    path("teams/<int:pk>/bin/empty", keeping.empty, name="empty_bin"),
    path("bin/<slug:kind>/<int:pk>/restore", keeping.restore, name="restore_from_bin"),
    path("bin/<slug:kind>/<int:pk>/delete", keeping.erase, name="erase"),
    # Scenes and footage
    path("scenes/<int:pk>", inbox.scene_alarms, name="scene"),
    path("scenes/<int:pk>/footage", footage.footage, name="footage"),
    path("scenes/<int:pk>/uploads", uploads.begin, name="begin_upload"),
    path("uploads/<int:pk>", uploads.upload, name="upload"),
    path("scenes/<int:pk>/history", scene.history, name="history"),
    path("scenes/<int:pk>/settings", scene.settings, name="settings"),
    path("scenes/<int:pk>/settings/save", scene.save_settings, name="save_settings"),
    path("videos/<int:pk>", video.video, name="video"),
    path("videos/<int:pk>/purpose", footage.change_purpose, name="change_purpose"),
    path("videos/<int:pk>/player", video.player, name="player"),
    path("videos/<int:pk>/play", media.play, name="play"),
    path("videos/<int:pk>/clips/<int:frame>.mp4", media.clip, name="clip"),
    path("videos/<int:pk>/frames/<int:frame>.jpg", media.still, name="still"),
    path("videos/<int:pk>/original", media.original, name="original"),
    path("videos/<int:pk>/frames/<int:frame>/loop.json", media.loop, name="loop"),
    path("results/<int:pk>/scores.<slug:form>", media.scores, name="scores"),
    # By the clock
    path("scenes/<int:pk>/clock", clock.clock, name="clock"),
    path("scenes/<int:pk>/clock/preview", clock.preview_starts, name="preview_starts"),
    path("scenes/<int:pk>/clock/save", clock.save, name="save_clock"),
    path("scenes/<int:pk>/clock/retry", clock.retry_files, name="retry_files"),
    path("videos/<int:pk>/start", clock.set_start, name="set_start"),
    path("morning", morning.mine, name="my_morning"),
    path("teams/<int:pk>/morning", morning.morning, name="morning"),
    path("teams/<int:pk>/morning/email", morning.subscribe, name="subscribe"),
    # Jobs
    path("workers", jobs.list_workers, name="workers"),
    path("scenes/<int:pk>/status", jobs.status, name="status"),
    path("scenes/<int:pk>/fit", jobs.fit, name="fit"),
    path("scenes/<int:pk>/score", jobs.score, name="score"),
    path("scenes/<int:pk>/scan", jobs.scan, name="scan"),
    path("jobs/<int:pk>/cancel", jobs.cancel, name="cancel_job"),
    path("jobs/<int:pk>/retry", jobs.retry, name="retry_job"),
    # Looking
    path("videos/<int:pk>/timeline.json", player.timeline, name="timeline"),
    path("results/<int:pk>/trace.json", player.trace, name="trace"),
    path("results/<int:pk>/overlays/<int:chunk>.json", player.overlay, name="overlay"),
    path("results/<int:pk>/frames/<int:frame>/cells/<int:cell>", player.cell, name="cell"),
    path("videos/<int:pk>/objects", objects.label_frame, name="label_frame"),
    path("videos/<int:pk>/frames/<int:frame>/objects", objects.frame_objects, name="frame_objects"),
    # Deciding
    path("inbox", inbox.inbox, name="inbox"),
    path("alarms/<int:pk>", alarm.alarm, name="alarm"),
    path("alarms/verdicts", actions.judge, name="judge"),
    path("alarms/assignments", actions.assign, name="assign"),
    path("alarms/<int:pk>/comments", actions.comment_on_alarm, name="comment"),
    path("videos/<int:pk>/comments", actions.comment_on_video, name="comment_on_video"),
    path("comments/<int:pk>/edit", actions.edit_comment, name="edit_comment"),
    path("comments/<int:pk>/resolve", actions.resolve_comment, name="resolve_comment"),
    path("comments/<int:pk>/delete", actions.delete_comment, name="delete_comment"),
    path("videos/<int:pk>/annotations", actions.annotate, name="annotate"),
    path("videos/<int:pk>/watched", actions.mark_watched, name="mark_watched"),
    path("annotations/<int:pk>/edit", actions.edit_annotation, name="edit_annotation"),
    path("annotations/<int:pk>/delete", actions.delete_annotation, name="delete_annotation"),
    path("pulse", news.pulse, name="pulse"),
    path("notifications", news.notifications, name="notifications"),
    path("notifications/read", news.read_all, name="read_notifications"),
    path("notifications/<int:pk>", news.open_notification, name="open_notification"),
    # Teaching
    path("scenes/<int:pk>/teach", teach.overview, name="teach"),
    path("scenes/<int:pk>/import", teach.import_file, name="import_reference"),
    path("alarms/lessons", teach.teach, name="teach_alarms"),
    path("references/<int:pk>/forget", teach.forget, name="forget"),
    path("references/<int:pk>/exclude", teach.exclude, name="exclude"),
    path("references/<int:pk>/restore", teach.restore, name="restore"),
    path("references/<int:pk>/zones", teach.zones, name="zones"),
    path("references/<int:pk>/sensitivity", teach.sensitivity, name="sensitivity"),
    path("references/<int:pk>/current", teach.make_current, name="make_current"),
    path("references/<int:pk>/scene.xvad", teach.export_file, name="export_reference"),
    path("drafts/<int:pk>", teach.preview, name="preview"),
    path("drafts/<int:pk>/apply", teach.apply, name="apply"),
    path("drafts/<int:pk>/try", teach.try_again, name="try_again"),
    path("drafts/<int:pk>/discard", teach.discard, name="discard"),
    # Measuring and sharing
    path("scenes/<int:pk>/measure", measure.measure, name="measure"),
    path("scenes/<int:pk>/measure/score", measure.score_missing, name="score_missing"),
    path("scenes/<int:pk>/labels", measure.upload_labels, name="upload_labels"),
    path("labels/<int:pk>", measure.preview_labels, name="preview_labels"),
    path("labels/<int:pk>/apply", measure.apply_labels, name="apply_labels"),
    path("labels/<int:pk>/discard", measure.discard_labels, name="discard_labels"),
    path("scenes/<int:pk>/studies", measure.run_studies, name="run_studies"),
    path("videos/<int:pk>/labels/remove", measure.remove_labels, name="remove_labels"),
    path("alarms/<int:pk>/export.<slug:form>", exports.alarm, name="export_alarm"),
    path("alarms.<slug:form>", exports.alarms, name="export_alarms"),
    path("scenes/<int:pk>/annotations.<slug:form>", exports.annotations, name="export_annotations"),
]
handler404 = "portal.api.routes.not_found"
handler500 = "portal.health.server_error"
