from allauth.account.urls import urlpatterns as allauth_patterns
from django.urls import include, path

from apps.web import jobs, match_list, matches, media, reels, setup, teams, tus, uploads

# Addresses are not verified, so allauth's pages for changing them would let anyone claim any.
_ACCOUNT_PAGES = ("login", "logout", "signup", "inactive", "change_password", "set_password", "reset_password")
_account_patterns = [
    pattern for pattern in allauth_patterns if pattern.name.removeprefix("account_").startswith(_ACCOUNT_PAGES)
]

urlpatterns = [
    path("", teams.home, name="home"),
    path("healthz", setup.health, name="health"),
    path("setup/<str:token>/", setup.setup, name="setup"),
    path("accounts/", include(_account_patterns)),
    path("new-team/", teams.new_team, name="new_team"),
    path("teams/<slug:slug>/", match_list.match_list, name="matches"),
    path("teams/<slug:slug>/demo/", teams.demo, name="demo"),
    path("teams/<slug:slug>/upload/", uploads.upload_page, name="upload"),
    path("teams/<slug:slug>/uploads/", tus.create, name="tus_create"),
    path("uploads/<uuid:upload_id>", tus.transfer, name="tus_upload"),
    path("uploads/<uuid:upload_id>/details", uploads.upload_details, name="upload_details"),
    path("matches/<uuid:match_id>/", matches.match_page, name="match"),
    path("matches/<uuid:match_id>/edit/", matches.edit_match, name="edit_match"),
    path("matches/<uuid:match_id>/delete/", matches.remove_match, name="delete_match"),
    path("matches/<uuid:match_id>/thumbnail", media.thumbnail, name="thumbnail"),
    path("matches/<uuid:match_id>/reels/", reels.reel_list, name="reels"),
    path("matches/<uuid:match_id>/reels/new/", reels.make_reel, name="make_reel"),
    path("parts/<uuid:part_id>/playback", media.playback, name="playback"),
    path("parts/<uuid:part_id>/tiles/<int:level>/<int:index>", media.tile, name="tile"),
    path("reels/<uuid:reel_id>/file", reels.reel_file, name="reel_file"),
    path("reels/<uuid:reel_id>/delete/", reels.delete_reel, name="delete_reel"),
    path("jobs/<uuid:job_id>/", jobs.job_box, name="job"),
    path("jobs/<uuid:job_id>/cancel/", jobs.change_job, {"action": "cancel"}, name="cancel_job"),
    path("jobs/<uuid:job_id>/retry/", jobs.change_job, {"action": "retry"}, name="retry_job"),
]
