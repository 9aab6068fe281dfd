import os
from pathlib import Path

import pytest
from hypothesis import settings

import xvad_engine
from tests.support.commands import xvad
from tests.support.footage import SMALL, Street
from tests.support.once import made_once
from xvad_engine.demo.clips import TEST, TRAINING

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.neural", "tests.support.worlds"]
os.environ["XVAD_DEVICE"] = "cpu"  # so that `auto` means the same everywhere; GPU tests name their device

TESTS = Path(__file__).parent
# Slow, and other tests take the same paths through Postgres and Redis.
ONE_SETUP = {
    "test_sea_raft_through_celery_gives_the_command_lines_scores",
    "test_a_newcomer_goes_from_the_printed_link_to_a_demo_alarm",
    "test_labels_arrive_on_the_alarm_page_and_for_any_frame_on_request",
    "test_one_clip_dropped_on_the_first_page_gives_its_oddest_moment",
    "test_looking_at_a_cell_and_sharing_the_link",
    "test_teaching",
    "test_a_scan_can_be_taught_and_zoned",
    "test_one_training_video_two_alarms_at_once_and_a_new_sensitivity",
    "test_measuring_and_sharing",
    "test_the_bin_the_audit_log_webhooks_and_two_factor",
    "test_a_released_reference_finds_the_demos_runner",
    "test_from_sign_in_to_a_comment_that_a_second_user_reads",
    "test_cancel_frees_even_a_hung_worker_and_retry_finishes",
    "test_nothing_outlives_a_killed_server",
    "test_a_misconfiguration_is_one_line",
    "test_ctrl_c_stops_everything_and_the_job_resumes_at_the_next_start",
    "test_deciding_together",
    "test_every_cells_scores_make_up_the_frames",
    "test_an_alarm_as_a_page_a_figure_and_a_clip",
    "test_figures_and_studies_equal_the_command_lines",
    "test_a_hung_decoder_is_killed_and_fails_only_its_video",
    "test_each_kind_of_email_arrives_once_over_tls",
    "test_the_releases_backup_is_encrypted_and_moves_on_to_a_machine_with_no_key",
    "test_features_of_the_first_release_serve_while_their_footage_is_gone",
    "test_each_of_the_alarms_at_once_in_ped2_shows_its_own_subject",
    "test_the_weaker_of_two_alarms_at_once_has_its_own_cell_and_trace",
    "test_on_a_phone_a_tap_shows_its_answer_with_the_picture",
    "test_no_annotation_is_lost_to_another",
    "test_hurrying.py",
    "test_alignment.py",
    "test_uploading.py",
    "test_storage.py",
}
ONLY_ON_SERVICES = {
    "test_ped2_by_browser_and_api_gives_the_command_lines_scores",
    "test_no_call_crashes_or_departs_from_the_schema",  # Postgres refuses more than SQLite does
    "test_recorder.py",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent in (TESTS / "portal", TESTS / "system"):
            if (
                {item.name, item.path.name} & ONLY_ON_SERVICES
                and os.environ.get("CI")
                and not os.environ["DATABASE_URL"]
            ):
                item.add_marker(pytest.mark.skip(reason="it runs on Postgres and Redis"))
            if not {item.name, item.originalname, item.path.name} & ONE_SETUP:
                item.add_marker("both_setups")
            # Those that need a slow fixture of the engine's tests run beside them, so that it is made once.
            if not {"ped2", "on_sea_raft", "town"} & set(item.fixturenames):
                item.add_marker("portal")


@pytest.fixture(scope="session")
def shared():
    folder = TESTS.parent.parent / "shared"
    if not (folder / "footage").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the benchmark footage is not in ../shared")
    return folder


@pytest.fixture(scope="session")
def street():
    """The demo's footage, at a quarter of the pixels."""
    train = made_once("train", lambda folder: [clip.write(folder, SMALL) for clip in TRAINING[:3]])
    test = made_once("test", lambda folder: TEST.write(folder, SMALL))
    return Street(sorted(train.iterdir()), test / TEST.name)


@pytest.fixture(scope="session")
def reference(street):
    return xvad_engine.fit(street.train, method="paper", flow="dis")


@pytest.fixture(scope="session")
def reference_file(reference, tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "street.xvad"
    reference.save(path)
    return path


@pytest.fixture(scope="session")
def result(reference, street):
    return reference.score(street.test)


@pytest.fixture(scope="session")
def ped2(shared):
    """The folder of Ped2's scores, from the command line."""

    def score(folder):
        footage, reference = shared / "footage" / "ped2", folder / "ped2.xvad"
        xvad("fit", footage / "train", "-o", reference, "--method", "paper", "--flow", "dis", check=True)
        xvad("score", reference, footage / "test", "-o", folder / "out", "--no-reports", check=True)

    return made_once("ped2", score) / "out"
