import pytest
from django.urls import reverse

from apps.accounts.models import Role, Team
from apps.annotations.review import review_queue
from apps.detection.activation import active_model
from apps.detection.models import Prediction, TrainedModel
from apps.detection.services import count_moments, load_detection, usual_detector
from apps.highlights.editing import quick_reel
from apps.jobs.models import Job
from apps.training.datasets import set_sharing
from apps.training.models import Dataset, Run
from workers.runner import run_in_foreground


def finish_all():
    for job in Job.objects.unfinished():
        run_in_foreground(job)


def post(client, name, *arguments, **data):
    return client.post(reverse(name, args=arguments), data, follow=True).content.decode()


def test_too_few_matches_are_named_and_nothing_is_stored(team, admin, label_matches):
    label_matches(team, 2)
    assert "annotate or import labels for one more" in post(admin, "train", team.slug)
    assert "Epochs: Ensure this value is less" in post(admin, "train", team.slug, epochs=9999)
    assert not Dataset.objects.exists()


def test_the_papers_four_share_one_dataset_and_a_second_click_adds_nothing(team, admin, label_matches):
    label_matches(team, 3)
    for _ in range(2):
        post(admin, "train", team.slug, paper="", window_seconds=20)
    assert [run.settings.kind for run in Dataset.objects.get().runs.all()] == [
        "resnet50",
        "vgg19",
        "densenet121",
        "efficientnetb7",
    ]


def test_without_weights_the_job_fails_and_says_how_to_supply_them(team, label_matches, train, monkeypatch, tmp_path):
    label_matches(team, 3)
    (tmp_path / "vgg19").mkdir()
    monkeypatch.setenv("SADC_WEIGHTS_DIR", str(tmp_path))
    job = train(team, "vgg19").job
    assert (job.status, job.attempt, TrainedModel.objects.count()) == ("failed", 1, 0)
    assert "into a folder named vgg19, set SADC_WEIGHTS_DIR" in job.error


def test_only_an_admin_can_cancel_and_a_cancelled_run_leaves_no_model(team, admin, sign_in, label_matches):
    label_matches(team, 3)
    post(admin, "train", team.slug, window_seconds=10, epochs=500, kind="resnet50")
    job, url = Run.objects.get().job, reverse("cancel_job", args=[Run.objects.get().job_id])
    assert sign_in(team, Role.ANALYST).post(url).status_code == 404
    run_in_foreground(job, lambda _: len(Run.objects.get().history) == 2 and admin.post(url))
    assert (job.status, TrainedModel.objects.count()) == ("cancelled", 0)
    assert len(Run.objects.get().history) == 2


def test_the_active_model_hears_new_uploads_and_there_is_a_way_back(
    team, admin, label_matches, train, add_match, match_video
):
    old, *_ = label_matches(team, 3)
    first, second = train(team).model, train(team, "resnet50", window_seconds=20, epochs=10).model
    for model in (first, second):
        page = post(admin, "activate", team.slug, model=model.id)
    assert "Go back to Spotter #1" in page
    assert "It has not heard 3 earlier matches" in page

    new = add_match(team, match_video)
    assert usual_detector(new) == "excitement"
    finish_all()
    detection = load_detection(new, second.detector)
    assert (usual_detector(new), usual_detector(old)) == (second.detector, "excitement")
    assert count_moments([new])[new.id] == len(detection.listed())
    assert {moment.end - moment.start for moment in detection.moments} == {20}
    assert (
        quick_reel(new, length_seconds=14, min_score=0, by=admin.user).clips.first().time == detection.moments[0].time
    )

    post(admin, "run_on_all", team.slug, first.id)
    finish_all()
    assert Prediction.objects.filter(detector=first.detector).count() == 4
    beside = admin.get(new.get_absolute_url(), {"beside": [first.detector, "excitement", "x"]}).context["page_data"][
        "beside"
    ]
    assert [each["name"] for each in beside] == ["Excitement", "Spotter #1"]

    post(admin, "delete_model", team.slug, second.id)
    assert (active_model(team), usual_detector(new)) == (first, first.detector)
    assert not Prediction.objects.filter(detector=second.detector).exists()
    post(admin, "activate", team.slug, model="")
    assert usual_detector(new) == "excitement"


def test_quick_review_starts_with_what_the_active_model_is_least_sure_of(team, admin, label_matches, train, open_match):
    label_matches(team, 3)
    before, model = set(review_queue(open_match, admin.user)), train(team).model
    post(admin, "activate", team.slug, model=model.id)
    post(admin, "run_on_match", open_match.id, model=model.id)
    finish_all()
    queue = review_queue(open_match, admin.user)
    least_sure = min(load_detection(open_match, model.detector).moments, key=lambda moment: abs(moment.score - 0.5))
    doubted = [span for clip, span in queue.items() if clip.doubted_by == model.detector]
    assert doubted == list(queue.values())[: len(doubted)]
    assert any(start <= least_sure.time <= end for start, end in doubted)
    assert before <= set(queue) == set(review_queue(open_match, admin.user))


@pytest.fixture
def shared(team, label_matches, train):
    """A model trained under our team on the matches of another, which shares. A third does not."""
    rivals, private = (Team.objects.create(slug=slug, name=f"Secret {slug}") for slug in ("rivals", "private"))
    label_matches(rivals, 3, title="Secret")
    label_matches(private, 1, skip=3, title="Private")
    set_sharing(rivals, True)
    return train(team, is_shared=True)


def test_a_shared_model_is_hidden_until_offered_and_then_shows_only_overall_figures(shared, team, admin, sign_in):
    site_admin, report = sign_in(None, None, is_superuser=True), shared.job.report
    here, row = [team.slug, report.id], report.rows.get()
    assert [member.title for member in shared.dataset.members.all()] == ["Secret 1", "Secret 2", "Secret 3"]
    assert "Shared Spotter" not in admin.get(reverse("models", args=[team.slug])).content.decode()
    assert admin.get(reverse("report", args=here)).status_code == 404
    assert admin.post(reverse("activate", args=[team.slug]), {"model": shared.model_id}).status_code == 404
    assert b"Secret 2" in site_admin.get(reverse("report", args=here)).content

    post(site_admin, "offer_model", team.slug, shared.model_id)
    pages = [admin.get(reverse("report", args=here), {"match": row.id, "cell": "tp"})]
    pages += [admin.get(reverse(name, args=[team.slug])) for name in ("models", "compare", "datasets")]
    pages += [admin.get(reverse("model_file", args=[team.slug, shared.model_id]))]
    assert b"Predicted event" in pages[0].content
    for page in pages:
        content = page.getvalue()
        assert page.status_code == 200
        assert not [
            word for word in ("Secret", "round-", str(row.id), str(row.member.match_id)) if word.encode() in content
        ]
    closed = [admin.get(reverse("window_table", args=here)), admin.get(reverse("dataset", args=[shared.dataset_id]))]
    closed += [admin.post(reverse("delete_model", args=[team.slug, shared.model_id]))]
    closed += [admin.post(reverse("correct_label", args=here), {"row": str(row.id), "window": 0}, "application/json")]
    closed += [admin.get(reverse("comparison_table", args=[team.slug]), {"report": report.id})]
    assert {each.status_code for each in closed} == {404}
    for source in ("shared", shared.dataset_id):
        assert "Select a valid choice" in post(admin, "train", team.slug, source=source)

    post(admin, "activate", team.slug, model=shared.model_id)
    assert active_model(team) == shared.model
    post(site_admin, "offer_model", team.slug, shared.model_id, withdraw="")
    assert active_model(team) is None


def test_a_teams_own_model_cannot_be_offered_and_opting_out_holds_for_old_datasets(shared, team, sign_in, train):
    site_admin, rivals = sign_in(None, None, is_superuser=True), Team.objects.get(slug="rivals")
    own = train(rivals).model
    assert "Only a model that was trained on shared matches" in post(site_admin, "offer_model", rivals.slug, own.id)
    set_sharing(rivals, False)
    assert "None is labelled so far" in post(site_admin, "train", team.slug, source=shared.dataset_id)
